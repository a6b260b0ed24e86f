// Puts a file's name before the messages of a reader that leaves it out.
#pragma once

#include <string>

#include "base/error.hpp"

namespace infodim {

auto naming(const std::string& name, const auto& work) {
  try {
    return work();
  } catch (const BadInput& error) {
    throw BadInput(name + ": " + error.what());
  }
}

}  // namespace infodim
