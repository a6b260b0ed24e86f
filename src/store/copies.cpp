#include "store/copies.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "store/descriptor.hpp"

namespace infodim {

namespace fs = std::filesystem;

fs::path keep_copy(const fs::path& from, const fs::path& store, const std::string& label) {
  for (int number = 1;; ++number) {
    fs::path copy = fs::path(store).replace_extension(fmt::format(".{}-{}.h5", label, number));
    if (fs::exists(copy)) continue;
    if (std::error_code error; !fs::copy_file(from, copy, error)) {
      fs::remove(copy);
      throw std::runtime_error(fmt::format("cannot keep a copy as {}: {}", copy.string(), error.message()));
    }
    Descriptor(copy, O_RDONLY).sync();
    return copy;
  }
}

void refuse_if_mostly_damaged(size_t damaged, size_t ended, const fs::path& store) {
  if (2 * damaged <= ended) return;
  throw BadInput(
      fmt::format("{}: {} of its {} ended rows are damaged, so the fault is probably in what they share, such as a "
                  "column's name, and their values may be sound. The file is left as it is. Restore a backup, or "
                  "move it aside to start anew",
                  store.string(), damaged, ended));
}

void keep_copy_if_damaged(size_t damaged_rows, const fs::path& store) {
  if (damaged_rows == 0) return;
  fmt::print(stderr, "Warning: {} damaged rows do not match their checksums. The store as it was is kept as {}.\n",
             damaged_rows, keep_copy(store, store, "damaged").string());
}

}  // namespace infodim
