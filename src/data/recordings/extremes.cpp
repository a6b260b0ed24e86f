#include "data/recordings/extremes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"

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

}  // namespace infodim
