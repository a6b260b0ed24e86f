#include "campaign/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <indicators/progress_bar.hpp>
#include <iostream>

namespace infodim {

namespace option = indicators::option;

constexpr const char *erase_line = "\r\x1b[K", *wrapping_off = "\x1b[?7l", *wrapping_on = "\x1b[?7h";

Progress::Progress(size_t tasks, double planned_seconds) : tasks_(tasks), planned_(planned_seconds) {
  if (isatty(STDERR_FILENO) == 0) return;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{24}, option::ShowPercentage{true},
                                                   option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_) std::cerr << erase_line;
}

void Progress::add(double planned_seconds, bool failed) {
  ++ended_;
  failed_ += failed ? 1 : 0;
  planned_of_ended_ += planned_seconds;
  last_end_ = running_.seconds();
}

std::optional<double> Progress::seconds_left() const {
  if (planned_of_ended_ <= 0) return std::nullopt;
  return std::max(last_end_ * planned_ / planned_of_ended_ - running_.seconds(), 0.0);
}

std::string Progress::counts() const {
  return fmt::format("{} of {} tasks{}{}", ended_, tasks_, failed_ > 0 ? fmt::format(", {} failed", failed_) : "",
                     seconds_left() ? ", about " + readable_duration(*seconds_left()) + " left" : "");
}

bool Progress::show() {
  const double now = running_.seconds();
  if (now < next_draw_) return false;
  next_draw_ = now + 0.5;
  if (bar_) {
    bar_->set_option(option::PostfixText{counts()});
    std::cerr << erase_line << wrapping_off;  // A line that wrapped could not be drawn over.
    bar_->set_progress(std::min(static_cast<size_t>(100 * planned_of_ended_ / planned_), size_t{99}));
    std::cerr << wrapping_on;
  } else if (now >= next_line_) {
    next_line_ = now + std::clamp(now / 4, 10.0, 600.0);
    fmt::print(stderr, "[{}] {}\n", readable_duration(now), counts());
  }
  return true;
}

void Progress::say(const std::string& line) const { fmt::print(stderr, "{}{}\n", bar_ ? erase_line : "", line); }

}  // namespace infodim
