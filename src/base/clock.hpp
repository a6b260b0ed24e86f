// Elapsed time, and times and sizes as people read them.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace infodim {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// "45 s", "12 min", "3.5 h", "2.1 days".
std::string readable_duration(double seconds);

/// In seconds. Reads 90, 90s, 15m, 2h, and Slurm's MM:SS, HH:MM:SS and D-HH:MM:SS.
std::optional<double> parse_duration(const std::string& text);

/// "350 kB", "1.2 GB".
std::string readable_size(double bytes);

}  // namespace infodim
