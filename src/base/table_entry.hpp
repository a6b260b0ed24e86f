// Lets a table list a source or a method in one line, without a header for each.
#pragma once

/// Declares `Type function()` in the enclosing namespace, and calls it.
#define INFODIM_DEFINED_IN_ITS_FILE(Type, function) \
  [] {                                              \
    extern Type function();                         \
    return function();                              \
  }()
