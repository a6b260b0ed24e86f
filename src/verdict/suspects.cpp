#include "verdict/suspects.hpp"

#include <cmath>

#include "data/recordings/levels.hpp"
#include "estimators/matrices.hpp"

namespace infodim::verdict {
namespace {

using Row = Eigen::Array<double, 1, Eigen::Dynamic>;

Row row_of(const View& view, int row) { return read_rows(view, Rows{row, 1}).cast<double>(); }

double drift_of(const Side& side, const std::vector<int>& starts) {
  constexpr int stretches = 20;
  const double count = starts.size();
  RowMajor<double> sums = RowMajor<double>::Zero(stretches, 2 * side.width());
  Row both(sums.cols()), squares = Row::Zero(sums.cols());
  std::array<int, stretches> counts{};
  const View view = standardised(side.view(starts));
  for (size_t i = 0; i < starts.size(); ++i) {
    const Row values = row_of(view, i);
    const size_t stretch = i * stretches / starts.size();
    both << values, values.abs();
    sums.row(stretch) += both.matrix();
    squares += both.square();
    ++counts[stretch];
  }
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

RowMajor<double> correlations(const Pairs& pairs) {
  const double widths = pairs.x.width() + pairs.y.width();
  std::vector<int> starts(std::min<double>(pairs.size(), std::min(4e9 / widths / widths, 5000.0)));
  for (size_t i = 0; i < starts.size(); ++i) starts[i] = pairs.starts[i * pairs.size() / starts.size()];
  const auto read = [&](const Side& side) -> Points {
    return read_rows(standardised(side.view(starts)), Rows{0, static_cast<int>(starts.size())}).cast<double>();
  };
  return mean_products(read(pairs.x), read(pairs.y)).cwiseAbs();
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
    const View view = standardised((side == 0 ? pairs.x : pairs.y).view(pairs.starts));
    for (int i = 0; i < view.rows; ++i) {
      const Row values = row_of(view, i);
      sizes[0].push_back(std::sqrt(values.square().sum()));
      sizes[1].push_back(values.sum());
    }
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
