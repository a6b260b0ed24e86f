// The intrinsic dimension of one view, from its rows' nearest neighbours.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <string_view>
#include <unordered_set>

#include "base/interrupt.hpp"
#include "estimators/classical/classical.hpp"
#include "estimators/matrices.hpp"
#include "kernels/cpu/products.hpp"

namespace infodim {
namespace {

using kernels::cpu::Matrix;

constexpr int strip_rows = 128;

/// Centred, which keeps the rounding of their products small.
struct Packed {
  Packed(const RowMajor<float>& points, std::span<const int> rows, const Eigen::RowVectorXf& centre)
      : matrix(rows.size(), points.cols()) {
    for (const int row : rows) {
      const Eigen::RowVectorXf centred = points.row(row) - centre;
      matrix.read_row(squares.size(), centred.data());
      squares.push_back(centred.cast<double>().squaredNorm());
    }
  }

  Matrix matrix;
  std::vector<float> squares;
};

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

// Matrix products give all distances fast, but lose the small ones to rounding. So they only rule rows out.
std::vector<std::vector<Neighbour>> nearest_rows(const RowMajor<float>& points, std::span<const int> queries,
                                                 std::span<const int> candidates, int count) {
  const Eigen::RowVectorXf centre = points.colwise().mean();
  const Packed asking(points, queries, centre), others(points, candidates, centre);
  const int all = static_cast<int>(candidates.size());
  const float rounding = 0x1p-23F * (8 + 2 * std::sqrt(points.cols()));
  kernels::cpu::Products products(all, points.cols(), strip_rows);
  products.prepare(others.matrix, all);
  Matrix strip(strip_rows, all);

  std::vector<std::vector<Neighbour>> nearest(queries.size());
  std::vector<float> lowest(all);
  for (int query = 0; query < std::ssize(queries); ++query) {
    throw_if_interrupted();
    if (query % strip_rows == 0)
      products.strip(asking.matrix, query, std::min<int>(query + strip_rows, queries.size()), strip);
    std::priority_queue<float> highest;  // The smallest upper bounds, one of which is the row's own.
    for (int j = 0; j < all; ++j) {
      const float both = asking.squares[query] + others.squares[j], rough = both - 2 * strip(query % strip_rows, j);
      lowest[j] = rough - rounding * both;
      if (j > count && rough + rounding * both >= highest.top()) continue;
      highest.push(rough + rounding * both);
      if (j > count) highest.pop();
    }
    std::vector<Neighbour> near;
    const auto own = points.row(queries[query]);
    for (int j = 0; j < all; ++j) {
      if (lowest[j] > highest.top() || candidates[j] == queries[query]) continue;
      near.push_back({(points.row(candidates[j]) - own).norm(), candidates[j]});
    }
    const auto end = near.begin() + std::min<size_t>(count, near.size());
    std::partial_sort(near.begin(), end, near.end());
    nearest[query].assign(near.begin(), end);
  }
  return nearest;
}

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
