#include "verdict/suspects.hpp"

#include <cmath>

#include "base/interrupt.hpp"
#include "base/linear_algebra.hpp"
#include "data/recordings/levels.hpp"
#include "data/standardise.hpp"
#include "kernels/cpu/doubles.hpp"

namespace infodim::verdict {
namespace {

using Row = Eigen::Array<double, 1, Eigen::Dynamic>;

/// Calls visit(i, values) on these samples, standardised.
void for_each_sample(const Side& side, const std::vector<int>& starts,
                     const std::function<void(size_t, const Row&)>& visit) {
  const View view = side.view(starts);
  const Standardiser standardiser(column_moments(view, {0, view.rows}));
  Eigen::Array<float, 1, Eigen::Dynamic> values(view.width);
  for (size_t i = 0; i < starts.size(); ++i) {
    throw_if_interrupted();
    view.read(i, values.data());
    standardiser(values.data());
    visit(i, values.cast<double>());
  }
}

double drift_of(const Side& side, const std::vector<int>& starts) {
  constexpr int stretches = 20;
  const double count = starts.size();
  RowMajor<double> sums = RowMajor<double>::Zero(stretches, 2 * side.width());
  Row both(sums.cols()), squares = Row::Zero(sums.cols());
  std::array<int, stretches> counts{};
  for_each_sample(side, starts, [&](size_t i, const Row& values) {
    const size_t stretch = i * stretches / starts.size();
    both << values, values.abs();
    sums.row(stretch) += both.matrix();
    squares += both.square();
    ++counts[stretch];
  });
  Row explained = Row::Zero(sums.cols());
  for (int stretch = 0; stretch < stretches; ++stretch)
    explained += sums.row(stretch).array().square() / counts[stretch];
  const Row between = explained - sums.colwise().sum().array().square() / count, within = squares - explained;
  const double chance = (stretches - 1) / (count - stretches);
  const double excess = (within > 1e-9 * count).select(between / within - chance, between.min(1)).sum();
  return excess > 4 * chance * std::sqrt(2.0 * sums.cols() / (stretches - 1)) ? excess : 0;
}

/// From whether each sample stands out in each view.
OddSamples odd_samples(const std::array<std::vector<bool>, 2>& odd, double most_share) {
  const double all = odd[0].size();
  OddSamples found;
  for (int sample = 0; sample < all; ++sample) {
    if (odd[0][sample] == odd[1][sample]) (odd[0][sample] ? found.in_both : found.others).push_back(sample);
  }
  const double chance = std::ranges::count(odd[0], true) / all * std::ranges::count(odd[1], true);
  const double count = found.in_both.size();
  // Fewer than three in a thousand could carry only 0.03 bit.
  if (count < std::max({3.0, 0.003 * all, 1.2 * chance + 3 * std::sqrt(chance)}) || count > most_share * all) return {};
  return found;
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

RowMajor<double> correlations(const Pairs& pairs) {
  const double widths = pairs.x.width() + pairs.y.width();
  std::vector<int> starts(std::min<double>(pairs.size(), std::min(4e9 / widths / widths, 5000.0)));
  for (size_t i = 0; i < starts.size(); ++i) starts[i] = pairs.starts[i * pairs.size() / starts.size()];
  RowMajor<double> x(starts.size(), pairs.x.width()), y(starts.size(), pairs.y.width());
  for_each_sample(pairs.x, starts, [&](size_t i, const Row& values) { x.row(i) = values; });
  for_each_sample(pairs.y, starts, [&](size_t i, const Row& values) { y.row(i) = values; });
  RowMajor<double> sums = RowMajor<double>::Zero(x.cols(), y.cols());
  const size_t width = x.cols();
  kernels::cpu::add_product({x.data(), width, starts.size(), 1, width}, y.data(), y.cols(), sums.data());
  return sums.cwiseAbs() / starts.size();
}

}  // namespace

double common_drift(const Pairs& pairs) {
  return std::min(drift_of(pairs.x, pairs.starts), drift_of(pairs.y, pairs.starts));
}

OddSamples filler_samples(const Pairs& pairs) {
  constexpr int fewest_kinds = 20;  // Among fewer, one pair is bound to be common.
  const std::array values = {kinds_of(pairs.x.view(pairs.starts)), kinds_of(pairs.y.view(pairs.starts))};
  if (std::min(values[0].size(), values[1].size()) < fewest_kinds) return {};
  const Kinds both = crossed(values[0], values[1]);
  const auto commonest = std::ranges::max_element(both.of, {}, [&](int kind) { return both.counts[kind]; });
  std::array<std::vector<bool>, 2> odd;
  for (const int side : {0, 1}) {
    const std::vector<int>& kinds = values[side].of;
    for (const int kind : kinds) odd[side].push_back(kind == kinds[commonest - both.of.begin()]);
  }
  return odd_samples(odd, 1);
}

OddSamples outlying_samples(const Pairs& pairs) {
  std::array<std::vector<bool>, 2> odd;
  for (const int side : {0, 1}) {
    // An artefact often moves all channels a little, and all the same way.
    std::array<std::vector<double>, 2> sizes;
    for_each_sample(side == 0 ? pairs.x : pairs.y, pairs.starts, [&](size_t, const Row& values) {
      sizes[0].push_back(std::sqrt(values.square().sum()));
      sizes[1].push_back(values.sum());
    });
    odd[side].resize(pairs.size());
    for (std::vector<double>& size : sizes) {
      const double middle = median(size);
      for (double& one : size) one = std::abs(one - middle);
      const double three_deviations = 3 * 1.48 * median(size);
      for (int i = 0; i < pairs.size() && three_deviations > 0; ++i)
        odd[side][i] = odd[side][i] || size[i] > three_deviations;
    }
  }
  return odd_samples(odd, 0.2);
}

Twins twin_columns(const Pairs& pairs) {
  constexpr int most_columns = 5000;
  const int narrower = std::min(pairs.x.width(), pairs.y.width());
  if (pairs.x.recording == pairs.y.recording || pairs.x.window > 1 || pairs.are_frames() || narrower < 2 ||
      pairs.x.width() + pairs.y.width() > most_columns) {
    return {};
  }
  RowMajor<double> left = correlations(pairs);
  Twins twins;
  for (int count = 0; count < std::max(narrower / 4, 1); ++count) {
    Eigen::Index x = 0, y = 0;
    twins.correlation = left.maxCoeff(&x, &y);
    if (twins.correlation < 0.5) break;
    twins.x.push_back(pairs.x.columns[x]);
    twins.y.push_back(pairs.y.columns[y]);
    left.row(x).setZero();
    left.col(y).setZero();
    // They stand out if they share four times what the next two do.
    const double next = left.maxCoeff();
    if (1 - twins.correlation * twins.correlation < std::pow(1 - next * next, 4)) return twins;
  }
  return {};
}

}  // namespace infodim::verdict
