#include "estimators/classical/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "base/interrupt.hpp"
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

}  // namespace infodim
