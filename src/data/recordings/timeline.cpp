#include "data/recordings/timeline.hpp"

#include <Eigen/Core>
#include <cmath>

#include "base/interrupt.hpp"
#include "base/random.hpp"

namespace infodim {
namespace {

using Series = Eigen::ArrayXXf;  ///< A column for each of the side's, a row for each unit.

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
  for (const Side* side : {&pairs.x, &pairs.y}) {
    const Series series = independent ? Series() : series_of(*side, pairs, firsts_);
    for (int column = 0; column < series.cols(); ++column) {
      throw_if_interrupted();
      int lag = 1;
      while (lag < units() / 2 && std::abs(correlation(series, column, lag)) > noise) lag += 1 + lag / 4;
      memory_ = std::max(memory_, lag);
      // Rows sorted by a value only rise or only fall. Rows sorted by class are no more like their neighbours than
      // like the tenth next, and stay alike for a good part of the file.
      const auto steps = (series.col(column).tail(units() - 1) - series.col(column).head(units() - 1)).eval();
      const double near = correlation(series, column, 1), far = correlation(series, column, 10);
      looks_sorted_ = looks_sorted_ || (lag > std::max(units() / 100, 10) &&
                                        (1 - far < 1.5 * (1 - near) || (steps >= 0).all() || (steps <= 0).all()));
    }
  }
  if (!has_trials()) memory_ += pairs.span() - 1;
  blocks_ = std::clamp(units() / (50 * memory_), 2, 8);
  gap_ = std::min(memory_ - 1, units() / (8 * blocks_));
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

std::vector<int> Timeline::shifted(int shift) const {
  std::vector<int> partners;
  for (int unit = 0; unit < units(); ++unit) {
    const int other = (unit + shift) % units(), length = firsts_[other + 1] - firsts_[other];
    for (int i = 0; i < firsts_[unit + 1] - firsts_[unit]; ++i) partners.push_back(firsts_[other] + i % length);
  }
  return partners;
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
