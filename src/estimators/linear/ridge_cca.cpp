#include "estimators/linear/ridge_cca.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "data/standardise.hpp"

namespace infodim {
namespace {

constexpr int inner_folds = 4, most_columns = 256, chunk_rows = 512;

/// In mean variances, times the columns for each row, which sets how much noise there is to suppress.
constexpr std::array ridges = {0.01, 1.0, 4.0, 16.0, 256.0};

Points orthonormal(const Points& columns) {
  const Points overlaps = mean_products(columns, columns) * columns.rows();
  return product(columns, nested_whitener(overlaps, 1e-13 * overlaps.trace() + 1e-100));
}

/// So many orthonormal columns that nearly span the leading eigenvectors of what `times` multiplies by.
Points leading_space(int size, int count, int rounds, const std::function<Points(const Points&)>& times) {
  Random random({});
  Points space = Points::NullaryExpr(size, count, [&] { return random.uniform() - 0.5; });
  for (int round = 0; round < rounds; ++round) space = orthonormal(times(space));
  return space;
}

Points leading_axes(const Points& gram, int count) {
  if (gram.rows() <= 2 * count) return symmetric_eigensystem(gram).vectors.leftCols(count);
  const Points space = leading_space(gram.rows(), count, 8, [&](const Points& axes) { return product(gram, axes); });
  return product(space, symmetric_eigensystem(mean_products(space, product(gram, space))).vectors);
}

/// A view's centred training rows; of a wide one, their leading principal components.
class Reduced {
 public:
  Reduced(const View& view, int rows) : view_(view) {
    mean = Eigen::RowVectorXd::Map(column_moments(view, {0, rows}).means.data(), view.width);
    if (view.width <= most_columns) return;
    basis_ = leading_space(view.width, most_columns, 2, [&](const Points& axes) {
      Points sums = Points::Zero(axes.rows(), axes.cols());
      std::vector<int> chunk;
      for (int row = 0; row < rows; ++row) {
        chunk.push_back(row);
        if (chunk.size() < chunk_rows && row + 1 < rows) continue;
        const Points values = read(std::exchange(chunk, {}));
        sums += mean_products(values, product(values, axes)) * values.rows();
      }
      return sums;
    });
  }

  int width() const { return std::min(view_.width, most_columns); }

  Points read(std::span<const int> rows) const {
    throw_if_interrupted();
    RowMajor<float> values(rows.size(), view_.width);
    for (size_t i = 0; i < rows.size(); ++i) view_.read(rows[i], &values(i, 0));
    const Points whole = values.cast<double>().rowwise() - mean;
    return basis_.size() > 0 ? product(whole, basis_) : whole;
  }

  Points from_all_columns(const Points& map) const { return basis_.size() > 0 ? product(basis_, map) : map; }

  Eigen::RowVectorXd mean;

 private:
  const View& view_;
  Points basis_;
};

/// Sums over rows of the products of all columns, x's first.
struct Sums {
  Points products;
  double rows = 0;
  int x_width = 0;

  int width(int side) const { return side == 0 ? x_width : static_cast<int>(products.rows()) - x_width; }
  Points covariance(int left, int right) const {
    return products.block(left * x_width, right * x_width, width(left), width(right)) / rows;
  }
};

/// Rows that are alike stay in one fold.
std::vector<Sums> sums_by_fold(const Dataset& data, const Reduced& x, const Reduced& y) {
  std::array<std::vector<int>, inner_folds> members;
  for (int row = 0; row < data.train_rows; ++row)
    members[(data.stretches.empty() ? row : data.stretches[row]) % inner_folds].push_back(row);
  const int width = x.width() + y.width();
  std::vector<Sums> folds;
  for (const std::span<const int> rows : members) {
    if (rows.empty()) continue;
    Sums& sums = folds.emplace_back(Points::Zero(width, width), rows.size(), x.width());
    for (size_t first = 0; first < rows.size(); first += chunk_rows) {
      const auto chunk = rows.subspan(first, std::min<size_t>(chunk_rows, rows.size() - first));
      Points both(chunk.size(), width);
      both << x.read(chunk), y.read(chunk);
      sums.products += mean_products(both, both) * both.rows();
    }
  }
  return folds;
}

/// The variates of each view are uncorrelated, and of unit variance, on the rows that were summed.
std::array<Points, 2> directions(const Sums& sums, double ridge, int rank) {
  const std::array own = {sums.covariance(0, 0), sums.covariance(1, 1)};
  const auto white = [&](int side) { return nested_whitener(own[side], ridge * own[side].trace() / sums.rows + 1e-9); };
  const Points x_white = white(0), y_white = white(1);
  const Points between = product(Points(y_white.transpose()), product(sums.covariance(1, 0), x_white));
  const Points axes = leading_axes(mean_products(between, between), rank);
  std::array maps = {product(x_white, axes), product(y_white, product(between, axes))};
  for (const int side : {0, 1}) {
    Points& map = maps[side];
    for (auto column : map.colwise()) column.normalize();
    map = product(map, nested_whitener(product(Points(map.transpose()), product(own[side], map)), 1e-9));
  }
  return maps;
}

/// How each pair of variates fares on rows that played no part in finding it.
struct Validation {
  double ridge = 0, nats = 0;
  std::array<Eigen::ArrayXd, 2> variances;
  std::vector<double> correlations;  ///< Of as many as are worth their noise.
};

Validation validate(const std::vector<Sums>& folds, const Sums& all, double ridge, int rank) {
  Validation found{ridge, 0, {Eigen::ArrayXd::Constant(rank, 1e-12), Eigen::ArrayXd::Constant(rank, 1e-12)}};
  Eigen::ArrayXd covariances = Eigen::ArrayXd::Zero(rank);
  for (const Sums& fold : folds) {
    throw_if_interrupted();
    const auto maps = directions({all.products - fold.products, all.rows - fold.rows, all.x_width}, ridge, rank);
    const auto add = [&](int left, int right, Eigen::ArrayXd& to) {
      const Points terms = maps[left].cwiseProduct(product(fold.covariance(left, right), maps[right]));
      to += terms.colwise().sum().transpose().array() * (fold.rows / all.rows);
    };
    add(0, 0, found.variances[0]);
    add(1, 1, found.variances[1]);
    add(0, 1, covariances);
  }
  const Eigen::ArrayXd rho = (covariances / (found.variances[0] * found.variances[1]).sqrt()).max(0).min(0.9999);
  double nats = 0;
  for (int pair = 0; pair < rank; ++pair) {
    nats -= std::log1p(-rho[pair] * rho[pair]) / 2 + 3 / all.rows;
    if (!(nats > found.nats)) continue;
    found.nats = nats;
    found.correlations.assign(rho.begin(), rho.begin() + pair + 1);
  }
  return found;
}

}  // namespace

NormalModel fit_ridge_cca(const Dataset& data, int most_rank) {
  const std::array views = {Reduced(data.x, data.train_rows), Reduced(data.y, data.train_rows)};
  const std::vector<Sums> folds = sums_by_fold(data, views[0], views[1]);
  if (folds.size() < 2) return {};
  Sums all{folds[0].products * 0, 1.0 * data.train_rows, views[0].width()};
  for (const Sums& fold : folds) all.products += fold.products;

  const int rank = std::min({most_rank, views[0].width(), views[1].width()});
  Validation best;
  for (const double ridge : ridges) {
    if (Validation own = validate(folds, all, ridge, rank); own.nats > best.nats) best = std::move(own);
  }
  // A model of chance alone would score next to zero, where a network scores below it, and so would narrow the null.
  if (best.correlations.empty() || best.correlations[0] * std::sqrt(all.rows) < 4.5) return {};

  NormalModel model{.correlations = best.correlations};
  const Eigen::Index kept = std::ssize(best.correlations);
  const auto maps = directions(all, best.ridge, rank);
  for (const int side : {0, 1}) {
    const Eigen::VectorXd scales = best.variances[side].head(kept).rsqrt();
    model.means[side] = views[side].mean;
    model.maps[side] = views[side].from_all_columns(maps[side].leftCols(kept) * scales.asDiagonal());
  }
  return model;
}

}  // namespace infodim
