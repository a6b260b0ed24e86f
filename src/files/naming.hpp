// Puts a file's name before the messages of a reader that leaves it out.
#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"

namespace infodim {

auto naming(const std::string& name, const auto& work) {
  try {
    return work();
  } catch (const BadInput& error) {
    throw BadInput(name + ": " + error.what());
  }
}

/// Makes each a sentence.
inline void name_notes(const std::string& name, std::vector<std::string>& notes) {
  for (std::string& note : notes) note.insert(0, name + ": ").append(".");
}

}  // namespace infodim
