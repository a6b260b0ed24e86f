#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/interrupt.hpp"
#include "estimators/dimension/steps.hpp"

namespace infodim::dimension {
namespace {

constexpr int fewest_patch_rows = 24, most_sizes = 7;
constexpr int most_bent = 8;  // Beyond so many directions, the products of two different ones are too many to fit.

/// In a quadratic of d directions.
int term_count(int d) { return d <= most_bent ? (d + 1) * (d + 2) / 2 : term_count(most_bent) + 2 * (d - most_bent); }

/// One view of a patch, from which the quadratics of more and more directions are taken away.
class Fit {
 public:
  Fit(const Points& points, const Points& map, int most)
      : along_(product(points, map)), left_(points.rows(), 2 * points.cols()), basis_(points.rows(), term_count(most)) {
    left_ << points, along_;
    basis_.col(0).setOnes();
  }

  auto variate(int index) const { return along_.col(index); }
  auto left_of_points() const { return left_.leftCols(along_.cols()); }
  auto left_of_variates() const { return left_.rightCols(along_.cols()); }

  /// The last of these variates is new.
  void take_away(const std::vector<int>& chosen) {
    const int first = term_count(static_cast<int>(chosen.size()) - 1);
    Points terms(along_.rows(), term_count(static_cast<int>(chosen.size())) - first);
    terms.col(0) = variate(chosen.back());
    for (int i = 1; i < terms.cols(); ++i) terms.col(i) = terms.col(0).cwiseProduct(variate(chosen[chosen.size() - i]));
    terms -= product(basis_.leftCols(first), mean_products(basis_.leftCols(first), terms));
    terms = product(terms, nested_whitener(mean_products(terms, terms), 1e-10));
    basis_.middleCols(first, terms.cols()) = terms;
    left_ -= product(terms, mean_products(terms, left_));
  }

 private:
  Points along_, left_;
  Points basis_;  ///< Orthonormal.
};

Eigen::RowVectorXd column_products(const Points& left, const Points& right) {
  return mean_products(Points::Ones(left.rows(), 1), left.cwiseProduct(right));
}

/// `own` are the patch's centred rows in the view that chose them, and `other` the same rows in the other view.
std::vector<Remainder> remainders(const Points& own, const Points& other, int most) {
  const int rows = static_cast<int>(own.rows());
  const double total = own.squaredNorm() / rows, ridge = 0.05 * total + 1e-12;
  const std::array<Points, 2> maps = canonical_maps(own, other, {ridge, ridge});
  Fit x(own, maps[0], most), y(other, maps[1], most);
  std::vector<int> chosen;
  std::vector<Remainder> found;
  for (int d = 1; d <= most; ++d) {
    // By what is left of it, since a bend correlates better than a weak direction does until it is taken away.
    column_products(x.left_of_variates(), y.left_of_variates()).maxCoeff(&chosen.emplace_back());
    const Eigen::VectorXd a = x.left_of_variates().col(chosen.back()), b = y.left_of_variates().col(chosen.back());
    x.take_away(chosen);
    y.take_away(chosen);
    const double squares = x.left_of_points().squaredNorm();
    const double scale = (rows - term_count(d)) * (total - squares / rows) / d + 1e-12;
    found.push_back({x.left_of_points().cwiseProduct(y.left_of_points()).sum() / scale, squares / scale,
                     a.dot(b) / (a.norm() * b.norm() + 1e-12), rows});
  }
  return found;
}

/// The patches of one size.
struct Tally {
  int rows;
  std::vector<std::vector<Remainder>> by_patch;
  std::vector<double> slopes, slope_errors;

  void add(const PairedRows& coordinates, int side, const std::vector<int>& members) {
    const Points own = centred(Points(coordinates.views[side](members, Eigen::placeholders::all)));
    const Points other = centred(Points(coordinates.views[1 - side](members, Eigen::placeholders::all)));
    const double squares = own.squaredNorm() + 1e-6 * members.size();
    slopes.push_back(own.cwiseProduct(other).sum() / squares);
    slope_errors.push_back(std::sqrt(other.squaredNorm() / squares / own.size()));

    // A few passes of a trajectory span fewer directions than the space through which they run.
    std::vector<int> visits;
    visits.reserve(members.size());
    for (const int row : members) visits.push_back(coordinates.stretches[row]);
    std::ranges::sort(visits);
    const auto count = std::ranges::unique(visits).begin() - visits.begin();
    int most = 0;
    while (most + 1 < coordinates.columns() && 2 * term_count(most + 1) <= std::ssize(members) &&
           term_count(most + 1) + 3 <= count) {
      ++most;
    }
    by_patch.push_back(most > 0 ? remainders(own, other, most) : std::vector<Remainder>());
  }

  PatchSize medians(int all_rows) const {
    const double apart = std::min<double>(slopes.size(), 2.0 * all_rows / rows);  // Patches that do not overlap.
    PatchSize size{rows, {}, median(slopes), 1.25 * median(slope_errors) / std::sqrt(apart)};
    for (size_t d = 0;; ++d) {
      std::vector<double> covariances, variances, correlations;
      int taken = 0;
      for (const std::vector<Remainder>& patch : by_patch) {
        if (d >= patch.size()) continue;
        covariances.push_back(patch[d].covariance);
        variances.push_back(patch[d].variance);
        correlations.push_back(patch[d].correlation);
        taken = patch[d].rows;
      }
      if (2 * covariances.size() <= by_patch.size()) return size;
      size.remainders.push_back({median(covariances), median(variances), median(correlations), taken});
    }
  }
};

}  // namespace

// A patch is chosen in one view alone. Chosen in both, it would cut off the pairs that disagree.
std::vector<PatchSize> measure_patches(const PairedRows& coordinates) {
  const int rows = coordinates.rows(), width = coordinates.columns();
  const int centres = std::min(std::clamp(96 / width, 3, 24), rows / 2), most_taken = std::max(200, 40 * width);
  std::vector<Tally> tallies;
  for (int size = rows / 4; size >= fewest_patch_rows && tallies.size() < most_sizes; size /= 2)
    tallies.push_back({size});

  for (const int side : {0, 1}) {
    const Points& points = coordinates.views[side];
    const Points distances = squared_distances(points.middleRows(side * centres, centres), points);
    for (const auto& own : distances.rowwise()) {
      throw_if_interrupted();
      std::vector<int> inside(rows);
      std::iota(inside.begin(), inside.end(), 0);
      for (Tally& tally : tallies) {
        std::vector<double> sorted(inside.size());
        std::ranges::transform(inside, sorted.begin(), [&](int row) { return own[row]; });
        std::ranges::nth_element(sorted, sorted.begin() + tally.rows - 1);
        std::erase_if(inside, [&](int row) { return own[row] > sorted[tally.rows - 1]; });
        // From the end, where the held-out rows are: a critic makes its training rows agree a little too well.
        tally.add(coordinates, side, {inside.end() - std::min(tally.rows, most_taken), inside.end()});
      }
    }
  }
  std::vector<PatchSize> sizes(tallies.size());
  std::ranges::transform(tallies, sizes.begin(), [&](const Tally& tally) { return tally.medians(rows); });
  return sizes;
}

}  // namespace infodim::dimension
