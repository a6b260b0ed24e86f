#include "data/recordings/timeline.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/interrupt.hpp"
#include "base/random.hpp"

namespace infodim {
namespace {

/// Across the gap. A weaker tail, as of a mild drift, hardly tells a held-out row's place in time.
constexpr double leaking_correlation = 0.3;

constexpr int fewest_trials = 10;
constexpr double most_series_values = 1e7;

using Series = Eigen::ArrayXXf;  ///< A standardised column for each of a view's, a row for each step.

/// Shuffling mends independent rows that were sorted, and ruins a time series, so the two must be told apart.
enum class Course { wanders, sorted, counts, rises_smoothly };

/// Of one column. All but the first only rise or only fall.
Course course_of(const Eigen::ArrayXf& column) {
  const Eigen::Index count = column.size() - 1;
  const Eigen::ArrayXf steps = column.tail(count) - column.head(count);
  if (count < 10 || ((steps < 0).any() && (steps > 0).any())) return Course::wanders;
  // The gaps between sorted values are as uneven as they are wide.
  const Eigen::ArrayXf inner = steps.segment(count / 20, count - count / 10);
  const double uneven = (inner.tail(inner.size() - 1) - inner.head(inner.size() - 1)).abs().mean();
  const double mean = inner.abs().mean();
  if (uneven >= 0.5 * mean) return Course::sorted;
  return (inner.abs() - mean).abs().mean() < 0.1 * mean ? Course::counts : Course::rises_smoothly;
}

/// How a column's mean changes across a place.
struct Contrast {
  explicit Contrast(const Eigen::ArrayXf& column) : sums(column.size() + 1) {
    for (Eigen::Index i = 0; i < column.size(); ++i) sums[i + 1] = sums[i] + column[i];
  }

  /// Of the rows from `near` to `far` after it, against those as far before.
  double at(int place, int near, int far) const {
    return (sums[place + far] - sums[place + near] - sums[place - near] + sums[place - far]) / (far - near);
  }

  std::vector<double> sums;
};

/// Whether the second view jumps where the first changes most, as both do from one class to the next. `memory` is the
/// lag over which rows stay alike.
bool jumps_with(const Series& first, const Series& second, int memory) {
  const int rows = static_cast<int>(first.rows()), near = std::clamp(memory / 8, 1, 50), far = 4 * near;
  if (rows < 3 * far) return false;
  std::vector<double> change(rows);
  for (const auto& column : first.colwise()) {
    const Contrast contrast(column);
    for (int place = far; place + far <= rows; ++place) change[place] += std::pow(contrast.at(place, 0, far), 2);
  }
  const int place = std::max<int>(std::ranges::max_element(change) - change.begin(), far);

  Eigen::ArrayXf along = Eigen::ArrayXf::Zero(rows);
  for (const auto& column : second.colwise())
    along += static_cast<float>(Contrast(column).at(place, near, far)) * column;
  // Of the change between the far rows, a jump shows all between the near ones, and a drift or a random walk a quarter.
  const Contrast contrast(along);
  const auto surplus = [&](int at) { return contrast.at(at, 0, near) - contrast.at(at, near, far) / 4; };
  std::vector<double> elsewhere;
  for (int at = far; at + far <= rows; ++at) elsewhere.push_back(std::abs(surplus(at)));
  const auto middle = elsewhere.begin() + std::ssize(elsewhere) / 2;
  std::ranges::nth_element(elsewhere, middle);
  constexpr double four_deviations = 4 * 1.48;  // In medians of the absolute value.
  return surplus(place) > std::max(four_deviations * *middle, 0.35 * contrast.at(place, near, far));
}

std::vector<int> first_samples(const Pairs& pairs) {
  std::vector<int> firsts;
  for (size_t i = 0; i < pairs.trials.size(); ++i) {
    if (i == 0 || pairs.trials[i] != pairs.trials[i - 1]) firsts.push_back(i);
  }
  if (firsts.size() < fewest_trials) {
    firsts.resize(pairs.size());
    for (int i = 0; i < pairs.size(); ++i) firsts[i] = i;
  }
  firsts.push_back(pairs.size());
  return firsts;
}

/// Each unit's mean, standardised, for as many columns as is quick.
Series series_of(const Side& side, const Pairs& pairs, const std::vector<int>& firsts) {
  const size_t units = firsts.size() - 1, all = side.columns.size();
  const size_t count = std::clamp<size_t>(most_series_values / pairs.size(), 1, all);
  Series series(units, count);
  for (size_t i = 0; i < count; ++i) {
    Eigen::ArrayXd means = Eigen::ArrayXd::Zero(units);
    for (size_t unit = 0; unit < units; ++unit) {
      for (int sample = firsts[unit]; sample < firsts[unit + 1]; ++sample) {
        means[unit] +=
            side.recording->at(pairs.starts[sample] + side.offset, side.columns[(2 * i + 1) * all / (2 * count)]);
      }
      means[unit] /= firsts[unit + 1] - firsts[unit];
    }
    means -= means.mean();
    series.col(i) = (means / std::max(std::sqrt(means.square().mean()), 1e-300)).cast<float>();
  }
  return series;
}

double correlation(const Series& series, int column, int lag) {
  const Eigen::Index count = series.rows() - lag;
  return count > 0 ? (series.col(column).head(count) * series.col(column).tail(count)).mean() : 0;
}

}  // namespace

Timeline::Timeline(const Pairs& pairs, bool independent) : firsts_(first_samples(pairs)) {
  const double noise = std::max(0.1, 4 / std::sqrt(units()));
  const int long_lag = std::max(units() / 100, 10);
  std::array<Series, 2> both;
  std::array<int, 2> memories = {1, 1};
  bool is_sorted_by_value = false, has_smooth_column = false;
  for (int side = 0; side < 2 && !independent; ++side) {
    const Series& series = both[side] = series_of(side == 0 ? pairs.x : pairs.y, pairs, firsts_);
    for (int column = 0; column < series.cols(); ++column) {
      throw_if_interrupted();
      int lag = 1;
      while (lag < units() / 2 && std::abs(correlation(series, column, lag)) > noise) lag += 1 + lag / 4;
      memories[side] = std::max(memories[side], lag);
      const Course course = lag > long_lag ? course_of(series.col(column)) : Course::wanders;
      is_sorted_by_value = is_sorted_by_value || course == Course::sorted;
      has_counter_ = has_counter_ || course == Course::counts;
      // Sorted rows are no more like their neighbours than like the tenth next.
      const bool is_smooth =
          lag > 10 && 1 - correlation(series, column, 10) > 1.5 * (1 - correlation(series, column, 1));
      has_smooth_column =
          has_smooth_column || course == Course::rises_smoothly || (is_smooth && course == Course::wanders);
    }
  }
  memory_ = std::max(memories[0], memories[1]);
  common_memory_ = std::min(memories[0], memories[1]);
  const int jumps = common_memory_ > 2
                        ? jumps_with(both[0], both[1], common_memory_) + jumps_with(both[1], both[0], common_memory_)
                        : 0;
  const bool may_be_sorted = has_smooth_column ? jumps == 2 : jumps > 0 || is_sorted_by_value;
  looks_sorted_ = may_be_sorted && common_memory_ > long_lag;
  looks_like_series_ = !may_be_sorted && (has_smooth_column || common_memory_ > 2);
  if (!has_trials()) memory_ += pairs.span() - 1;
  blocks_ = std::clamp(units() / (50 * memory_), 2, 8);
  gap_ = std::min(memory_ - 1, units() / (8 * blocks_));
  leaks_ = common_memory_ > gap_ + 1 && !looks_sorted_ && std::ranges::all_of(both, [&](const Series& series) {
             const auto stays = [&](int column) { return correlation(series, column, gap_ + 1) > leaking_correlation; };
             return std::ranges::any_of(std::views::iota(0, static_cast<int>(series.cols())), stays);
           });
}

Partition Timeline::blocks(double share, double phase) const {
  const double period = 1.0 * units() / blocks_, length = share * period;
  Partition parts;
  for (int unit = 0; unit < units(); ++unit) {
    const double place = std::fmod(unit + 0.5 + (1 - phase) * period, period);
    if (place >= length && (place < length + gap_ || place >= period - gap_)) continue;
    for (int sample = firsts_[unit]; sample < firsts_[unit + 1]; ++sample)
      (place < length ? parts.held_out : parts.training).push_back(sample);
  }
  return parts;
}

int Timeline::fewest_kept() const {
  int longest = 0;
  for (int unit = 0; unit < units(); ++unit) longest = std::max(longest, firsts_[unit + 1] - firsts_[unit]);
  // A block may end inside a trial, whose rest then trains nothing.
  return std::max(firsts_.back() - blocks_ * (2 * gap_ * longest + longest - 1), 1);
}

std::vector<int> Timeline::exactly(int held_out, double phase) const {
  enum Use : char { training, held, unused };
  const int all = firsts_.back(), origin = static_cast<int>(phase * units());
  std::vector<Use> uses(all, training);
  std::vector<int> held_samples;
  const auto mark = [&](int unit, size_t wanted) {
    unit = (unit % units() + units()) % units();
    for (int sample = firsts_[unit]; sample < firsts_[unit + 1]; ++sample) {
      if (uses[sample] == held) continue;
      uses[sample] = held_samples.size() < wanted ? held : unused;
      if (uses[sample] == held) held_samples.push_back(sample);
    }
  };
  for (int64_t block = 0; block < blocks_ && held_out > 0; ++block) {
    const size_t wanted = (block + 1) * held_out / blocks_;
    int unit = origin + block * units() / blocks_;
    for (int i = 1; i <= gap_; ++i) mark(unit - i, 0);
    while (held_samples.size() < wanted) mark(unit++, wanted);
    for (int i = 0; i < gap_; ++i) mark(unit + i, 0);
  }
  std::vector<int> samples;
  for (int sample = 0; sample < all; ++sample) {
    if (uses[sample] == training) samples.push_back(sample);
  }
  samples.resize(fewest_kept() - held_samples.size());
  std::ranges::copy(held_samples, std::back_inserter(samples));
  return samples;
}

std::vector<int> Timeline::shifted(int shift, int around) const {
  const int groups = around > 0 ? std::max(units() / around, 1) : 1;
  std::vector<int> partners;
  for (int unit = 0; unit < units(); ++unit) {
    const int group = groups == 1 ? 0 : std::min(unit / around, groups - 1), first = group * around;
    const int other = first + (unit - first + shift) % (group == groups - 1 ? units() - first : around);
    const int length = firsts_[other + 1] - firsts_[other];
    for (int i = 0; i < firsts_[unit + 1] - firsts_[unit]; ++i) partners.push_back(firsts_[other] + i % length);
  }
  return partners;
}

std::vector<int> Timeline::stretches(std::span<const int> samples) const {
  if (!has_trials() && memory_ == 1) return {};
  std::vector<int> found;
  for (const int sample : samples)
    found.push_back((std::ranges::upper_bound(firsts_, sample) - firsts_.begin() - 1) / memory_);
  return found;
}

void shuffle_units(Pairs& pairs, Key key) {
  const std::vector<int> firsts = first_samples(pairs);
  std::vector<int> order;
  for (const int unit : Random(key).permutation(firsts.size() - 1)) {
    for (int sample = firsts[unit]; sample < firsts[unit + 1]; ++sample) order.push_back(sample);
  }
  pairs.keep(order);
  if (firsts.size() > pairs.size()) pairs.trials.clear();
}

}  // namespace infodim
