// A parallel HDF5 library is not thread-safe, and a worker's threads read users' files while it writes the store.
#pragma once

#include <mutex>

namespace infodim {

/// Hold it for as long as any HDF5 call may be made.
inline std::unique_lock<std::recursive_mutex> lock_hdf5() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

}  // namespace infodim
