// Changes the values of a recording: draws in its extremes, or removes what the clock alone predicts of it, which is
// its slow drift or its mean response in a trial.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/linear_algebra.hpp"
#include "data/recordings/levels.hpp"
#include "data/recordings/prepare.hpp"

namespace infodim {
namespace {

constexpr size_t most_sampled_rows = 4000, fewest_rows = 20, most_named = 5;
constexpr double normal_bulk = 4.65;  // From the 1st to the 99th percentile, in standard deviations.
constexpr double least_excess = 6;    // Which a normal value has once in 10^16.

/// The 99th percentile, or the last value before a wide gap, as parts a code for missing values from the data.
double edge_of_bulk(const auto& outward) {
  const size_t count = outward.size(), last = count - 1 - std::max<size_t>(count / 100, 1);
  const bool is_sparse = outward[count / 5] == outward[count - 1 - count / 5];
  const double inner = outward[is_sparse ? count - 1 - last : count / 5];
  for (size_t i = count - 1 - count / 10; i < last; ++i) {
    const double range = std::abs(outward[i] - inner);
    if (range > 0 && std::abs(outward[i + 1] - outward[i]) > 5 * range) return outward[i];
  }
  return outward[last];
}

Extremes::Fence fence_of(int column, std::vector<double> values) {
  std::ranges::sort(values);
  const double high = edge_of_bulk(values), low = edge_of_bulk(std::vector(values.rbegin(), values.rend()));
  // Counts have no finer scale than their step, and rare events none but their usual size.
  std::vector<double> steps;
  for (size_t i = 0; i < values.size(); ++i) {
    if (low == high && values[i] != low) steps.push_back(std::abs(values[i] - low));
    if (i > 0 && values[i - 1] >= low && values[i] <= high && values[i] > values[i - 1])
      steps.push_back(values[i] - values[i - 1]);
  }
  std::ranges::sort(steps);
  const double step = steps.empty() ? INFINITY : steps[low == high ? (steps.size() - 1) / 2 : 0];
  return {column, low, high, std::max((high - low) / normal_bulk, step)};
}

using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
using Table = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int most_pieces = 20, fewest_rows_in_a_piece = 40;

/// Calls visit(row, values) on the complete rows before `end`. It may change the values.
void for_each_row(Recording& recording, int end, const std::function<void(int, Row&)>& visit) {
  Row values;
  for (size_t row = 0; row < end; ++row) {
    throw_if_interrupted();
    if (recording.incomplete[row]) continue;
    Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>> stored(&recording.values[row * recording.width],
                                                              recording.width);
    values = stored.cast<double>();
    visit(row, values);
    stored = values.cast<float>();
  }
}

/// Calls change(copy, end) on a copy of each recording, where `end` follows the last row that a sample reaches.
void edit(Pairs& pairs, const std::function<void(Recording&, int)>& change) {
  pairs.replace_recordings([&](const std::shared_ptr<const Recording>& original) {
    check_size(original->name, original->rows, original->width, sizeof(float));
    const auto copy = std::make_shared<Recording>(*original);
    copy->values.resize(size_t{1} * copy->rows * copy->width);
    for (size_t i = 0; i < copy->values.size(); ++i) copy->values[i] = original->at(0, i);
    copy->greys = {};
    copy->whole_numbers = false;
    change(*copy, std::ranges::max(pairs.starts) + pairs.span());
    return copy;
  });
}

/// For each column, the least-squares fit whose pieces are straight and of equal length.
class Trend {
 public:
  Trend(Recording& recording, int end, int pieces, bool of_sizes) : pieces_(pieces), rows_(end) {
    Eigen::MatrixXd overlaps = Eigen::MatrixXd::Zero(pieces + 1, pieces + 1);
    Table sums = Table::Zero(pieces + 1, recording.width);
    Row squares = Row::Zero(recording.width);
    for_each_row(recording, end, [&](int row, const Row& stored) {
      const Row values = of_sizes ? Row(stored.abs()) : stored;
      const auto [knot, share] = place_of(row);
      const Eigen::Vector2d weights(1 - share, share);
      overlaps.block<2, 2>(knot, knot) += weights * weights.transpose();
      for (const int side : {0, 1}) sums.row(knot + side) += weights[side] * values;
      squares += values.square();
    });
    const Eigen::MatrixXd white = whitener(overlaps, 1e-9);
    knots_ = white.lazyProduct(white.transpose()).eval().lazyProduct(sums.matrix());
    const double count = overlaps.sum();
    mean = sums.colwise().sum() / count;
    const Row fitted = (knots_ * sums).colwise().sum();
    f_ratio = (fitted - count * mean.square()) / pieces / ((squares - fitted) / count).max(1e-300);
  }

  Row at(int row) const {
    const auto [knot, share] = place_of(row);
    return (1 - share) * knots_.row(knot) + share * knots_.row(knot + 1);
  }

  Row mean, f_ratio;  ///< The latter is about 1 for a column that does not drift.

 private:
  std::pair<int, double> place_of(int row) const {
    const double place = (row + 0.5) / rows_ * pieces_;
    return {static_cast<int>(place), place - std::floor(place)};
  }

  int pieces_, rows_;
  Table knots_;
};

}  // namespace

Extremes::Extremes(const Recording& recording) {
  std::vector<int> rows;
  for (int row = 0; row < recording.rows && recording.image_height == 0; ++row) {
    if (!recording.incomplete[row]) rows.push_back(row);
  }
  if (rows.size() < fewest_rows) return;
  std::vector<double> sample(std::min(rows.size(), most_sampled_rows));
  for (int column = 0; column < recording.width; ++column) {
    throw_if_interrupted();
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = recording.at(rows[i * rows.size() / sample.size()], column);
    fences.push_back(fence_of(column, sample));
  }

  std::vector<bool> has_extremes(recording.width);
  std::vector<std::pair<double, int>> far_rows;
  for (const int row : rows) {
    double farthest = 0;
    for (const Fence& fence : fences) {
      const double excess = fence.excess(recording.at(row, fence.column));
      if (excess > least_excess) has_extremes[fence.column] = true;
      farthest = std::max(farthest, excess);
    }
    if (farthest > least_excess) far_rows.emplace_back(-farthest, row);
  }
  std::erase_if(fences, [&](const Fence& one) { return !has_extremes[one.column]; });
  std::ranges::sort(far_rows);
  const auto column = [&](size_t i) { return recording.column_label(fences[i].column); };
  const auto row = [&](size_t i) { return fmt::to_string(far_rows[i].second + 1); };
  description = fmt::format("{}: {} {} extreme values, in {}", recording.name,
                            first_few("column", fences.size(), most_named, column), fences.size() > 1 ? "have" : "has",
                            first_few("row", far_rows.size(), most_named, row));
}

std::shared_ptr<const Recording> tamed(const Recording& recording, std::span<const Extremes::Fence> fences) {
  auto copy = std::make_shared<Recording>(recording);
  for (size_t first = 0; first < copy->values.size(); first += copy->width) {
    for (const Extremes::Fence& fence : fences) {
      float& value = copy->values[first + fence.column];
      const double beyond = fence.excess(value) - 1;
      if (beyond <= 0) continue;
      // One logarithm would leave -9999 a dozen standard deviations out.
      const double kept = fence.scale * (1 + std::log1p(std::log1p(beyond)));
      value = static_cast<float>(value > fence.high ? fence.high + kept : fence.low - kept);
    }
  }
  return copy;
}

void detrend(Pairs& pairs) {
  edit(pairs, [](Recording& recording, int end) {
    const int pieces = std::clamp(end / fewest_rows_in_a_piece, 1, most_pieces);
    const Trend trend(recording, end, pieces, false);
    for_each_row(recording, end, [&](int row, Row& values) { values -= trend.at(row); });
    const Trend spread(recording, end, (pieces + 3) / 4, true);
    for_each_row(recording, end, [&](int row, Row& values) {
      const Row gain = (spread.at(row) / spread.mean).max(0.2);
      values = (spread.f_ratio > 3 && spread.mean > 0).select(values / gain, values);
    });
  });
}

void remove_mean_response(Pairs& pairs) {
  const std::vector<int>& firsts = pairs.trial_firsts;
  if (firsts.size() < fewest_repeats) {
    throw BadInput(
        fmt::format("{}: a mean response needs {} trials or more, and it has {}; pass --trial-length ROWS, or give "
                    "trials × time × channels",
                    pairs.x.recording->name, fewest_repeats, firsts.size()));
  }
  const int rows = pairs.x.recording->rows;
  Recording clock{.name = "the time in the trial", .rows = rows, .width = 1, .incomplete = std::vector<bool>(rows)};
  std::vector<size_t> codes;
  for (int row = 0; row < rows; ++row) {
    const size_t trial = std::ranges::upper_bound(firsts, row) - firsts.begin() - 1, place = row - firsts[trial];
    clock.values.push_back(static_cast<float>(place));
    codes.push_back(place * firsts.size() + (pairs.conditions.empty() ? 0 : pairs.conditions[trial]));
  }
  const Kinds cells = kinds_of(codes);
  const std::vector<Side> given = pairs.given;
  edit(pairs, [&](Recording& recording, int end) {
    Table sums = Table::Zero(cells.size(), recording.width);
    std::vector<int> counts(cells.size());
    for_each_row(recording, end, [&](int row, const Row& values) {
      sums.row(cells.of[row]) += values;
      ++counts[cells.of[row]];
    });
    for_each_row(recording, end,
                 [&](int row, Row& values) { values -= sums.row(cells.of[row]) / counts[cells.of[row]]; });
  });
  if (!pairs.conditions.empty()) {
    pairs.given[0] = given[0];  // Nothing would be left of it.
  } else if (!given.empty()) {
    pairs.given.push_back({std::make_shared<const Recording>(std::move(clock)), {0}});
  }
}

}  // namespace infodim
