// Runs another program, without a shell.
#pragma once

#include <string>
#include <vector>

namespace infodim {

struct Finished {
  int status = 0;      ///< 127 if the program could not be started.
  std::string output;  ///< Its standard output. Its standard error is ours.
};

/// The first word is looked up on PATH.
Finished run_program(const std::vector<std::string>& words);

}  // namespace infodim
