// Removes what the clock alone predicts of a recording: its slow drift, or its mean response in a trial.
#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/linear_algebra.hpp"
#include "data/recordings/levels.hpp"
#include "data/recordings/prepare.hpp"

namespace infodim {
namespace {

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
