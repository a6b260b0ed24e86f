// The flag that every command has which reads delimited text, and the readers' notes.
#pragma once

#include <fmt/format.h>

#include "cli/parts/flags.hpp"
#include "files/array.hpp"

namespace infodim::cli {

inline void add_header_flag(po::options_description& options) {
  options.add_options()("header", takes("yes|no"),
                        "whether a text file's first row names its columns, where it could be data too");
}

inline Header header_flag(const Arguments& arguments) {
  return static_cast<Header>(choice_flag(arguments, "header", {"auto", "yes", "no"}));
}

inline void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "Warning: {}\n", note);
}

}  // namespace infodim::cli
