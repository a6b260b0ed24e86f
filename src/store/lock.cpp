#include "store/lock.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace infodim {
namespace {

namespace fs = std::filesystem;

constexpr double seconds_for_dying_job = 8;

fs::path lock_path(const fs::path& store) { return fs::weakly_canonical(fs::absolute(store)).string() + ".lock"; }

/// A lock on a file that its last holder has just removed would keep nobody out.
bool still_named(const Descriptor& file, const fs::path& path) {
  struct stat opened {
  }, named{};
  return fstat(file.number(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

StoreLock::StoreLock(const fs::path& store, Mode mode) : path_(lock_path(store)), mode_(mode) {
  for (const Stopwatch waited;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    try {
      if (fs::exists(store)) Descriptor(store, O_RDWR);
      file_.emplace(path_, O_RDWR | O_CREAT);
    } catch (const std::system_error& error) {
      throw BadInput(fmt::format("{}: cannot write there ({}); choose a writable folder that every node sees",
                                 store.string(), error.code().message()));
    }
    const auto lock = [&](int kind) { return flock(file_->number(), kind | LOCK_NB) == 0; };
    if ((mode == Mode::join || lock(LOCK_EX)) && lock(LOCK_SH)) {
      if (still_named(*file_, path_)) break;
    } else if (errno != EWOULDBLOCK) {
      if (mode == Mode::claim) {
        fmt::print(stderr,
                   "Warning: {} cannot be locked ({}), so nothing keeps a second campaign from corrupting it.\n",
                   store.string(), std::strerror(errno));
      }
      break;
    }
    if (waited.seconds() > seconds_for_dying_job) {
      throw BadInput(
          fmt::format("{}: another campaign is running on this store, and holds its lock. Wait for it, or "
                      "use another store and `infodim merge` them later",
                      store.string()));
    }
  }
  if (mode == Mode::claim) publish(-1);
}

void StoreLock::publish(double seconds_left) const {
  const std::string line = fmt::format("{:<20.0f}\n", seconds_left);
  std::ignore = pwrite(file_->number(), line.data(), line.size(), 0);  // An estimate is not worth failing over.
}

StoreLock::~StoreLock() {
  if (mode_ == Mode::claim) unlink(path_.c_str());
}

std::optional<RunningCampaign> campaign_on(const fs::path& store) {
  const fs::path path = lock_path(store);
  try {
    // NFS grants an exclusive lock only on a file open for writing.
    const Descriptor file(path, access(path.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY);
    if (flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
  double seconds_left = -1;
  const bool known = std::ifstream(path) >> seconds_left && seconds_left >= 0;
  return RunningCampaign{known ? std::optional(seconds_left) : std::nullopt};
}

}  // namespace infodim
