#include "base/clock.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/value.hpp"

namespace infodim {

std::string readable_duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 2 * 3600) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.1f} days", seconds / 86400);
}

std::optional<double> parse_duration(const std::string& text) {
  for (const auto& [unit, seconds] : {std::pair("", 1), {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}}) {
    if (!text.ends_with(unit)) continue;
    const auto count = parse_number(text.substr(0, text.size() - std::string_view(unit).size()));
    if (count && *count > 0) return *count * seconds;
  }
  unsigned d = 0, h = 0, m = 0, s = 0;
  const auto reads = [&](const char* format, auto*... parts) {
    char rest = 0;
    d = h = 0;
    return text.find_first_of("0123456789") == 0 &&
           std::sscanf(text.c_str(), format, parts..., &rest) == sizeof...(parts);
  };
  if (reads("%5u-%2u:%2u:%2u%c", &d, &h, &m, &s) || reads("%5u:%2u:%2u%c", &h, &m, &s) || reads("%5u:%2u%c", &m, &s)) {
    return 86400.0 * d + 3600.0 * h + 60.0 * m + s;
  }
  return std::nullopt;
}

std::string readable_size(double bytes) {
  if (bytes < 1e6) return fmt::format("{:.0f} kB", bytes / 1e3);
  if (bytes < 1e9) return fmt::format("{:.0f} MB", bytes / 1e6);
  return fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace infodim
