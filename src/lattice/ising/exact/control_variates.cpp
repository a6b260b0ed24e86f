#include "lattice/ising/exact/control_variates.hpp"

#include <cmath>

namespace infodim::ising {

Mean controlled_mean(const Eigen::VectorXd& values, const Eigen::MatrixXd& controls) {
  constexpr int fewest_rows_per_slope = 10;
  const auto rows = values.size();
  const auto used = rows >= fewest_rows_per_slope * controls.cols() ? controls.cols() : 0;

  // Gram-Schmidt: each column in turn is taken out of the later ones, and their means are corrected alike.
  Eigen::MatrixXd columns(rows, used + 1);
  columns << controls.leftCols(used), values;
  const Eigen::RowVectorXd sizes = columns.colwise().squaredNorm();
  Eigen::RowVectorXd means = columns.colwise().mean();
  columns.rowwise() -= means;
  double leverage = 1.0 / rows;
  auto freedom = rows - 1;
  for (int control = 0; control < used; ++control) {
    const double spread = columns.col(control).squaredNorm();
    if (spread <= 1e-20 * sizes[control]) continue;  // It never varied, or it repeats the earlier ones.
    for (int later = control + 1; later <= used; ++later) {
      const double slope = columns.col(control).dot(columns.col(later)) / spread;
      columns.col(later) -= slope * columns.col(control);
      means[later] -= slope * means[control];
    }
    leverage += means[control] * means[control] / spread;
    --freedom;
  }
  return {means[used], std::sqrt(columns.col(used).squaredNorm() / freedom * leverage)};
}

}  // namespace infodim::ising
