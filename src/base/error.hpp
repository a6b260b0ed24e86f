// The exceptions that decide the program's exit status.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace infodim {

enum ExitStatus : int { exit_done = 0, exit_failure = 1, exit_bad_input = 2, exit_resumable = 75 };

/// The user's input is at fault. The message names the file, the place, the value and the remedy.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A setting does not suit the others of its task. Whoever read the settings adds where that one was given.
struct BadSetting : BadInput {
  BadSetting(std::string name, const std::string& message) : BadInput(message), setting(std::move(name)) {}
  std::string setting;
};

/// "did you mean 'batch'?" if a known name is close to the typed one, else "choose from a, b, c".
std::string suggest(std::string_view typed, std::span<const std::string> known);

}  // namespace infodim
