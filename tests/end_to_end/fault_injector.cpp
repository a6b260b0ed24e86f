// Preloaded into the program by the crash tests. FAULT="EVENT N" picks the Nth of one kind of call on the store.
// If FAULT_MARKER names a file, the process creates it there and waits to be killed, its write half done. Otherwise
// that call and all later ones fail as on a full disk. FAULT=no_locks is a file system without locks.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

bool strikes(const std::string& event) {
  static int seen = 0;
  const char* fault = std::getenv("FAULT");
  if (!fault || !std::string(fault).starts_with(event + " ")) return false;
  return ++seen >= std::strtol(fault + event.size(), nullptr, 10);
}

bool strikes(const std::string& call, int descriptor) {
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
  return (path.ends_with(".h5") && strikes(call)) || (path.ends_with(".building") && strikes("copy_" + call));
}

int fail() {
  if (const char* marker = std::getenv("FAULT_MARKER")) {
    close(creat(marker, 0600));
    while (true) pause();
  }
  errno = ENOSPC;
  return -1;
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
  const bool struck = strikes("write", descriptor);
  const ssize_t written = real<decltype(pwrite)>("pwrite")(descriptor, bytes, struck ? count / 2 : count, offset);
  return struck ? fail() : written;
}

ssize_t pwritev(int descriptor, const iovec* parts, int count, off_t offset) {
  return strikes("write", descriptor) ? fail() : real<decltype(pwritev)>("pwritev")(descriptor, parts, count, offset);
}

int fdatasync(int descriptor) {
  if (std::filesystem::is_directory("/proc/self/fd/" + std::to_string(descriptor)) && strikes("folder_sync")) {
    errno = EINVAL;
    return -1;
  }
  return strikes("sync", descriptor) ? fail() : real<int(int)>("fdatasync")(descriptor);
}

int flock(int descriptor, int operation) noexcept {
  const char* fault = std::getenv("FAULT");
  if (!fault || std::string_view(fault) != "no_locks") return real<int(int, int)>("flock")(descriptor, operation);
  errno = ENOLCK;
  return -1;
}

int rename(const char* from, const char* to) noexcept {
  const bool is_store = std::string_view(from).ends_with(".building");
  if (is_store && strikes("before_rename")) return fail();
  const int result = real<int(const char*, const char*)>("rename")(from, to);
  return is_store && strikes("after_rename") ? fail() : result;
}
}
