#include "verdict/exchange.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/linear_algebra.hpp"
#include "data/standardise.hpp"

namespace infodim::verdict {
namespace {

constexpr size_t largest_cell = 4;

/// Where to halve a cell, once it is sorted along its widest column; 0 if its rows are all the same. Equal values stay
/// together, so a category is never mixed with another unless it has a single row.
size_t sort_and_cut(const RowMajor<float>& values, std::span<int> cell) {
  const RowMajor<float> own = values(cell, Eigen::placeholders::all);
  Eigen::Index column = 0;
  (own.rowwise() - own.colwise().mean()).colwise().squaredNorm().maxCoeff(&column);
  std::ranges::stable_sort(cell, {}, [&](int row) { return values(row, column); });
  const auto distance = [&](size_t cut) { return std::abs(2.0 * cut - cell.size()); };
  size_t best = 0;
  for (size_t cut = 1; cut < cell.size(); ++cut) {
    if (values(cell[cut - 1], column) < values(cell[cut], column) && distance(cut) < distance(best)) best = cut;
  }
  return best;
}

}  // namespace

void exchange_among_alike(const Pairs& pairs, std::span<int> starts, Random& random) {
  const std::vector<int> before(starts.begin(), starts.end());
  const View view = pairs.with_given({.rows = static_cast<int>(before.size())}, before);
  const Standardiser standardiser(column_moments(view, {0, view.rows}));
  RowMajor<float> values(view.rows, view.width);
  for (int row = 0; row < view.rows; ++row) {
    view.read(row, &values(row, 0));
    standardiser(&values(row, 0));
  }
  std::vector<int> rows(view.rows);
  std::iota(rows.begin(), rows.end(), 0);
  for (std::vector<std::span<int>> cells = {rows}; !cells.empty();) {
    const std::span<int> cell = cells.back();
    cells.pop_back();
    if (const size_t cut = cell.size() > largest_cell ? sort_and_cut(values, cell) : 0; cut > 0) {
      cells.insert(cells.end(), {cell.first(cut), cell.subspan(cut)});
      continue;
    }
    random.shuffle(cell);
    for (size_t i = 0; i < cell.size(); ++i) starts[cell[i]] = before[cell[(i + 1) % cell.size()]];
  }
}

std::vector<int> partners_in_condition(const Pairs& pairs, double share) {
  std::map<int, std::vector<Rows>> repeats;
  for (int sample = 0; sample < pairs.size(); ++sample) {
    std::vector<Rows>& trials = repeats[pairs.conditions[pairs.trials[sample]]];
    if (sample == 0 || pairs.trials[sample] != pairs.trials[sample - 1]) trials.push_back({sample, 0});
    ++trials.back().count;
  }
  std::vector<int> partners(pairs.size());
  for (const auto& [condition, trials] : repeats) {
    const size_t shift = 1 + static_cast<size_t>(share * (trials.size() - 1));
    for (size_t trial = 0; trial < trials.size(); ++trial) {
      const Rows own = trials[trial], other = trials[(trial + shift) % trials.size()];
      for (int i = 0; i < own.count; ++i) partners[own.first + i] = other.first + i % other.count;
    }
  }
  return partners;
}

}  // namespace infodim::verdict
