// Puts users' text into shell commands as text.
#pragma once

#include <string>

namespace infodim::cli {

/// Quoted, unless it is plainly safe as it is.
inline std::string shell_word(const std::string& text) {
  constexpr const char* safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@";
  if (!text.empty() && text.find_first_not_of(safe) == std::string::npos) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace infodim::cli
