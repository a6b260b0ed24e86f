// An open file, for the calls that C++ streams lack. Failures throw std::system_error.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <span>
#include <system_error>

namespace infodim {

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    check(number_, path.c_str());
  }
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }

  void write(std::span<const char> bytes, size_t place) const {
    for (size_t done = 0; done < bytes.size();) {
      done += check(pwrite(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(place + done)), "write");
    }
  }

  /// What lies past the end of the file is left as it is.
  void read(std::span<char> bytes, size_t place) const {
    check(pread(number_, bytes.data(), bytes.size(), static_cast<off_t>(place)), "read");
  }

  void resize(size_t bytes) const { check(ftruncate(number_, static_cast<off_t>(bytes)), "resize"); }

  void sync() const { check(fdatasync(number_), "sync"); }

  ssize_t size() const { return check(lseek(number_, 0, SEEK_END), "seek"); }

  /// Whether the path still leads to this file, and not to another or to none.
  bool is_at(const std::filesystem::path& path) const {
    struct stat opened{}, named{};
    return fstat(number_, &opened) == 0 && stat(path.c_str(), &named) == 0 && named.st_ino == opened.st_ino;
  }

 private:
  static ssize_t check(ssize_t result, const char* what) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), what);
    return result;
  }

  int number_;
};

}  // namespace infodim
