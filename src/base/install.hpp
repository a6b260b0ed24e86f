// Where the running program is installed, or was built.
#pragma once

#include <filesystem>

namespace infodim {

/// The folder that holds its bin/ and lib/.
inline std::filesystem::path install_prefix() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

}  // namespace infodim
