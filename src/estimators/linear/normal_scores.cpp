#include "estimators/linear/normal_scores.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "base/linear_algebra.hpp"

namespace infodim {
namespace {

constexpr int most_rows = 4000;

/// Through the quantiles at every half of a normal deviation, out to 2.5.
BrokenLine line_of(Eigen::ArrayXd values) {
  std::ranges::sort(values);
  const double count = values.size(), mean = values.mean(), deviation = std::sqrt((values - mean).square().mean());
  std::vector<std::pair<double, double>> knots;
  double misfit = 0;
  for (int half = -5; half <= 5 && deviation > 0; ++half) {
    const double value = values[static_cast<int>(count * std::erfc(-half / 2.0 / std::numbers::sqrt2) / 2)];
    if (!knots.empty() && value - knots.back().first < 0.02 * deviation) continue;
    const auto [first, end] = std::ranges::equal_range(values, value);
    const double share = ((first - values.begin()) + (end - values.begin())) / 2.0 / count;
    knots.emplace_back(value, std::numbers::sqrt2 * boost::math::erf_inv(2 * share - 1));
    misfit = std::max(misfit, std::abs(knots.back().second - (value - mean) / deviation));
  }
  if (knots.size() < 3 || misfit < 0.3 + 15 / std::sqrt(count)) return {};
  const auto slope = [&](size_t i) {
    return (knots[i + 1].second - knots[i].second) / (knots[i + 1].first - knots[i].first);
  };
  BrokenLine line{slope(0)};
  for (size_t i = 1; i + 1 < knots.size(); ++i) line.bends.push_back({knots[i].first, slope(i) - slope(i - 1)});
  return line;
}

}  // namespace

double BrokenLine::operator()(double x) const {
  double value = slope * x;
  for (const auto& [place, change] : bends) value += change * std::max(x - place, 0.0);
  return value;
}

std::vector<BrokenLine> normal_scores(const View& view, int rows) {
  RowMajor<float> values(std::min(rows, most_rows), view.width);
  for (int row = 0; row < values.rows(); ++row) view.read(row, &values(row, 0));
  std::vector<BrokenLine> lines(view.width);
  for (int column = 0; column < view.width; ++column) lines[column] = line_of(values.col(column).cast<double>());
  return lines;
}

View bent(const View& view, const std::vector<BrokenLine>& lines) {
  return {.rows = view.rows, .width = view.width, .formed = [&](size_t row, float* to) {
            view.read(row, to);
            for (int column = 0; column < view.width; ++column)
              to[column] = static_cast<float>(lines[column](to[column]));
          }};
}

}  // namespace infodim
