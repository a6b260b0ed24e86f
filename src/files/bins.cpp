#include "files/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "files/recording.hpp"

namespace infodim {

Bins::Bins(std::span<const double> starts, std::span<const double> stops, double width) {
  if (!(width > 0)) throw BadInput("it holds spike times; pass --bin SECONDS, as in --bin 0.05, to count them");
  if (starts.size() != stops.size()) throw BadInput("its trials' start and stop times differ in number; save it again");
  for (size_t trial = 0; trial < starts.size(); ++trial) {
    const double count = std::floor((stops[trial] - starts[trial]) / width + 1e-6);
    if (!(count >= 1)) {
      throw BadInput(
          fmt::format("trial {} runs from {} to {} s, and holds no whole bin of {} s; choose a shorter bin, or pass "
                      "--ignore-trials",
                      trial + 1, starts[trial], stops[trial], width));
    }
    if (edges_.size() + count > most_recording_rows)
      throw BadInput(
          fmt::format("bins of {} s pass the limit of {} rows; choose longer ones", width, most_recording_rows));
    if (starts.size() > 1) trial_starts_.push_back(edges_.size());
    for (int bin = 0; bin < count; ++bin)
      edges_.emplace_back(starts[trial] + bin * width, starts[trial] + (bin + 1) * width);
  }
}

Bins Bins::covering(const std::vector<std::vector<double>>& spikes, double width) {
  double last = 0;
  for (const std::vector<double>& times : spikes) {
    for (const double time : times) last = std::fmax(last, time);
  }
  return {std::array{0.0}, std::array{(std::floor(last / width) + 1) * width}, width};
}

Array Bins::as_array(std::vector<double> values) const {
  const size_t columns = values.size() / edges_.size();
  Array array = array_of({edges_.size(), columns}, false, std::move(values));
  array.trial_starts = trial_starts_;
  array.is_binned = true;
  return array;
}

Array Bins::counts(std::vector<std::vector<double>> spikes) const {
  check_size("the counts", edges_.size(), spikes.size(), sizeof(double));
  for (std::vector<double>& times : spikes) {
    std::erase_if(times, [](double time) { return std::isnan(time); });
    std::ranges::sort(times);
  }
  std::vector<double> values;
  for (const auto& [start, stop] : edges_) {
    for (const std::vector<double>& times : spikes)
      values.push_back(std::ranges::lower_bound(times, stop) - std::ranges::lower_bound(times, start));
  }
  return as_array(std::move(values));
}

Array Bins::means(std::span<const double> times, std::span<const double> values) const {
  if (std::ranges::adjacent_find(times, [](double a, double b) { return !(a <= b); }) != times.end())
    throw BadInput("its timestamps do not rise; sort the series by time");
  const size_t width = values.size() / times.size();
  check_size("the binned series", edges_.size(), width, sizeof(double));
  std::vector<double> steps(times.size());
  std::adjacent_difference(times.begin(), times.end(), steps.begin());
  std::ranges::sort(steps);
  std::vector<double> found(edges_.size() * width);
  for (auto to = found.begin(); const auto& [start, stop] : edges_) {
    const size_t first = std::ranges::lower_bound(times, start) - times.begin();
    const size_t end = std::ranges::lower_bound(times, stop) - times.begin();
    const double gap = first > 0 && first < times.size() ? times[first] - times[first - 1] : NAN;
    for (size_t column = 0; column < width; ++column, ++to) {
      const auto at = [&](size_t sample) { return values[sample * width + column]; };
      for (size_t sample = first; sample < end; ++sample) *to += at(sample) / (end - first);
      if (first < end) continue;
      *to = gap <= 5 * steps[steps.size() / 2]
                ? std::lerp(at(first - 1), at(first), ((start + stop) / 2 - times[first - 1]) / gap)
                : NAN;
    }
  }
  return as_array(std::move(found));
}

}  // namespace infodim
