#include "data/recordings/timeline.hpp"

#include <cmath>
#include <ranges>

#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "data/recordings/order.hpp"

namespace infodim {
namespace {

/// Across the gap. A weaker tail, as of a mild drift, hardly tells a held-out row's place in time.
constexpr double leaking_correlation = 0.3;

constexpr int fewest_trials = 10;
constexpr double most_series_values = 1e7;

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
