#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "estimators/dimension/steps.hpp"

namespace infodim::dimension {
namespace {

constexpr int most_fitted_rows = 4000, most_tested_rows = 2000, most_bumps = 80, most_bump_coordinates = 6;

/// Of a direction's correlation, what must be left once the earlier coordinates have explained what they can.
constexpr double least_novelty = 0.25;

Points clipped(const PointRows& points, double limit) { return points.array().max(-limit).min(limit); }

/// Smooth bumps around the first rows, which sum to 1. They follow a curved cloud at a cost set by its dimension, where
/// that of polynomials is set by the space around it.
Points bumps(const Points& points, int count) {
  Points values = squared_distances(points, points.topRows(count));
  Eigen::RowVectorXd widths(count);
  for (int bump = 0; bump < count; ++bump) {
    std::vector<double> others(&values(bump, 0), &values(bump, 0) + count);
    const auto near = others.begin() + std::min(count - 1, 8);
    std::ranges::nth_element(others, near);
    widths[bump] = 2 * *near + 2e-3;
  }
  for (auto row : values.rowwise()) {
    row = (widths.array() / (widths + row).array()).square();
    row *= count / row.sum();
  }
  return values;
}

/// What the last coordinate adds to the earlier ones' terms: its products with them up to the third degree, and bumps.
Points new_terms(const Points& coordinates, int budget) {
  const Points z = clipped(coordinates, 4);
  const int count = static_cast<int>(z.cols()), last = count - 1;
  const int degree = 8 * count <= budget && count <= 2 * most_bump_coordinates ? 3 : 4 * count <= budget ? 2 : 1;
  const int monomials = 1 + count * (degree == 3 ? 4 : degree);
  const int bump_count = count <= most_bump_coordinates ? std::clamp(budget - monomials, 0, most_bumps) : 0;
  Points terms(z.rows(), monomials + bump_count);
  for (Eigen::Index row = 0; row < z.rows(); ++row) {
    double* term = &terms(row, 0);
    *term++ = 1;
    for (int i = 0; i < count; ++i) {
      const double own = z(row, last), other = z(row, i);
      *term++ = other;
      if (degree >= 2) *term++ = own * other;
      if (degree < 3) continue;
      *term++ = own * own * other;
      *term++ = own * other * other;
    }
  }
  if (bump_count > 0) terms.rightCols(bump_count) = bumps(coordinates, bump_count);
  return terms;
}

/// The views are fitted on different rows. On the same ones their errors would agree, and pass for something shared.
void remove_harmonics(const Points& coordinates, int side, int fitted_rows, Points& residuals) {
  const int half = fitted_rows / 2;
  const Points terms = new_terms(coordinates, half / 8);
  const PointRows fitted = terms.middleRows(side * half, half);
  const Points white = nested_whitener(mean_products(fitted, fitted), 0.1 / half);
  const Points overlaps = mean_products(fitted, residuals.middleRows(side * half, half));
  residuals -= product(terms, product(white, product(Points(white.transpose()), overlaps)));
}

/// How many of the strongest modes to search at a time. Modes of nearly equal correlation come mixed, and so stay
/// together: each window reaches a quarter farther in the ratio of noise to signal.
std::vector<int> windows(const std::vector<double>& correlations) {
  const auto noise = [&](size_t mode) { return (1.002 - correlations[mode]) / correlations[mode]; };
  std::vector<int> counts;
  for (double reach = 1.6 * noise(0); counts.empty() || counts.back() < correlations.size(); reach *= 1.25) {
    int count = 1;
    while (count < correlations.size() && noise(count) < reach) ++count;
    if (counts.empty() || count > counts.back()) counts.push_back(count);
  }
  return counts;
}

struct Candidate {
  Points axis;  ///< [modes][1]
  Agreement whole, left;
  double variance;  ///< Of the whole, on the held-out rows.

  double novelty() const { return left.covariance / std::max(whole.covariance, 1e-9); }
  bool is_new(double sigmas) const {
    return left.covariance > least_new_covariance * std::max(variance, 0.25) &&
           novelty() > (whole.correlation > 0.85 ? least_novelty : 0.5) && left.sigmas() > sigmas;
  }
};

/// In each window, the direction along which the residuals agree most on the training rows.
std::vector<Candidate> candidates(const PairedRows& modes, const PairedRows& residuals,
                                  const std::vector<int>& counts) {
  const int train = modes.train_rows, held = modes.held_rows();
  const Points cross = mean_products(clipped(residuals.views[0].topRows(train), farthest_value),
                                     clipped(residuals.views[1].topRows(train), farthest_value));
  Points axes = Points::Zero(modes.columns(), counts.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    const Eigen::MatrixXd part = cross.topLeftCorner(counts[i], counts[i]);
    axes.col(i).head(counts[i]) = symmetric_eigensystem(part + part.transpose()).vectors.col(0);
  }
  const auto along = [&](const PairedRows& rows) {
    return std::array{product(rows.views[0].bottomRows(held), axes), product(rows.views[1].bottomRows(held), axes)};
  };
  const auto whole = along(modes), left = along(residuals);
  const std::span stretches = std::span(modes.stretches).last(held);
  std::vector<Candidate> found;
  for (int i = 0; i < axes.cols(); ++i) {
    const Agreement own = agreement(whole[0].col(i), whole[1].col(i), stretches);
    found.push_back({axes.col(i), own, agreement(left[0].col(i), left[1].col(i), stretches),
                     own.correlation > 0 ? own.covariance / own.correlation : 1});
  }
  return found;
}

}  // namespace

Coordinates choose_coordinates(const SharedModes& shared, int most) {
  Coordinates found{Points(shared.values.columns(), 0)};
  if (shared.values.columns() == 0) return found;
  const int train = std::min(shared.values.train_rows, most_fitted_rows);
  const int first = shared.values.train_rows - train,
            rows = train + std::min(shared.values.held_rows(), most_tested_rows);
  const auto stretches = shared.values.stretches.begin() + first;
  const PairedRows modes{
      {shared.values.views[0].middleRows(first, rows), shared.values.views[1].middleRows(first, rows)},
      train,
      {stretches, stretches + rows}};
  const std::vector<int> counts = windows(shared.training_correlations);

  for (PairedRows residuals = modes; found.axes.cols() < std::min(most, modes.columns());) {
    throw_if_interrupted();
    std::vector<Candidate> open = candidates(modes, residuals, counts);
    found.may_be_more =
        std::ranges::any_of(open, [](const Candidate& one) { return one.is_new(2.5) && one.novelty() > 0.5; });
    std::erase_if(open, [](const Candidate& one) { return !one.is_new(coordinate_sigmas); });
    if (open.empty()) break;
    found.may_be_more = false;

    // The strongest is the smoothest, but one that is mostly a harmonic would make the cloud needlessly thin.
    const double newest = std::ranges::max(open, {}, &Candidate::novelty).novelty();
    const Candidate& next =
        *std::ranges::find_if(open, [&](const Candidate& one) { return one.novelty() >= 0.6 * newest; });
    found.axes.conservativeResize(Eigen::NoChange, found.axes.cols() + 1);
    found.axes.rightCols(1) = next.axis;
    found.correlations.push_back(next.whole.correlation);
    for (const int side : {0, 1})
      remove_harmonics(product(modes.views[side], found.axes), side, train, residuals.views[side]);
  }
  return found;
}

}  // namespace infodim::dimension
