#include "estimators/classical/intrinsic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <unordered_set>

#include "estimators/classical/nearest.hpp"

namespace infodim {
namespace {

using Lists = std::vector<std::vector<Neighbour>>;

constexpr int fewest_listed = 32;  // So that the farther half of a list lies beyond a row's copies.

std::vector<int> distinct_rows(const RowMajor<float>& points) {
  std::unordered_set<std::string_view> seen;
  std::vector<int> rows;
  for (int row = 0; row < points.rows(); ++row) {
    if (seen.emplace(reinterpret_cast<const char*>(&points(row, 0)), sizeof(float) * points.cols()).second) {
      rows.push_back(row);
    }
  }
  return rows;
}

double median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

/// The distance within which chance puts a neighbour for about one row in 500. If k rows lie within r, in d dimensions,
/// then k (t / r)^d lie within t.
double near_copy_distance(const Lists& lists) {
  std::vector<double> outer, growth;
  for (const std::vector<Neighbour>& list : lists) {
    outer.push_back(list.back().distance);
    growth.push_back(std::log2(list.back().distance / std::max(list[(list.size() - 1) / 2].distance, 1e-300)));
  }
  return median(outer) * std::min(std::pow(0.002 / lists[0].size(), median(growth)), 0.1);
}

/// The mean of the inverses is unbiased, where Levina and Bickel's own mean is not (MacKay and Ghahramani, 2005).
double levina_bickel(const Lists& lists, int neighbours) {
  double sum = 0;
  for (const std::vector<Neighbour>& list : lists) {
    for (int j = 0; j + 1 < neighbours; ++j) sum += std::log(list[neighbours - 1].distance / list[j].distance);
  }
  return sum > 0 ? lists.size() * (neighbours - 1.0) / sum : NAN;
}

/// ln(r2 / r1) is exponential, with the dimension as its rate. The largest tenth counts only as being that large.
double two_nn(const Lists& lists) {
  std::vector<double> logs;
  for (const std::vector<Neighbour>& list : lists) logs.push_back(std::log(list[1].distance / list[0].distance));
  std::ranges::sort(logs);
  const size_t kept = logs.size() * 9 / 10;
  if (logs[kept / 4] == 0) return NAN;
  return kept / (std::accumulate(logs.begin(), logs.begin() + kept, 0.0) + (logs.size() - kept) * logs[kept - 1]);
}

}  // namespace

const Declarations<LevinaBickel>& LevinaBickel::declared() {
  static const auto declared = Declarations<LevinaBickel>("estimator")
                                   .number("neighbours", &LevinaBickel::neighbours, 2, 1000, "Neighbours of each row.");
  return declared;
}

IntrinsicDimension intrinsic_dimension(const View& view, int neighbours, int most_rows) {
  RowMajor<float> points(std::min(view.rows, most_rows), view.width);
  for (Eigen::Index row = 0; row < points.rows(); ++row) view.read(row * view.rows / points.rows(), &points(row, 0));
  const std::vector<int> distinct = distinct_rows(points);
  const auto too_few = [&](const std::vector<int>& rows) {
    return IntrinsicDimension{NAN, NAN, static_cast<int>(points.rows() - rows.size())};
  };
  if (distinct.size() <= neighbours) return too_few(distinct);
  Lists all = nearest_rows(points, distinct, distinct, std::max(neighbours + 8, fewest_listed));

  const double too_near = near_copy_distance(all);
  std::vector<bool> dropped(points.rows());
  std::vector<int> kept;
  Lists lists;
  for (size_t i = 0; i < distinct.size(); ++i) {
    dropped[distinct[i]] = std::ranges::any_of(
        all[i], [&](const Neighbour& other) { return other.row < distinct[i] && other.distance <= too_near; });
    if (dropped[distinct[i]]) continue;
    kept.push_back(distinct[i]);
    lists.push_back(std::move(all[i]));
  }
  if (kept.size() <= neighbours) return too_few(kept);

  std::vector<int> lacking;
  for (size_t i = 0; i < kept.size(); ++i) {
    std::erase_if(lists[i], [&](const Neighbour& other) { return dropped[other.row]; });
    if (lists[i].size() < neighbours) lacking.push_back(kept[i]);
  }
  std::erase_if(lists, [&](const auto& list) { return list.size() < neighbours; });
  std::ranges::move(nearest_rows(points, lacking, kept, neighbours), std::back_inserter(lists));
  return {levina_bickel(lists, neighbours), two_nn(lists), static_cast<int>(points.rows() - kept.size())};
}

}  // namespace infodim
