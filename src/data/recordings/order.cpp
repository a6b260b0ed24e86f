#include "data/recordings/order.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace infodim {
namespace {

/// How a column's mean changes across a place.
class Contrast {
 public:
  explicit Contrast(const Eigen::ArrayXf& column) : sums_(column.size() + 1) {
    for (Eigen::Index i = 0; i < column.size(); ++i) sums_[i + 1] = sums_[i] + column[i];
  }

  /// Of the rows from `near` to `far` after it, against those as far before.
  double at(int place, int near, int far) const {
    return (sums_[place + far] - sums_[place + near] - sums_[place - near] + sums_[place - far]) / (far - near);
  }

 private:
  std::vector<double> sums_;
};

}  // namespace

Course course_of(const Eigen::ArrayXf& column) {
  const Eigen::Index count = column.size() - 1;
  const Eigen::ArrayXf steps = column.tail(count) - column.head(count);
  if (count < 10 || ((steps < 0).any() && (steps > 0).any())) return Course::wanders;
  // The gaps between sorted values are as uneven as they are wide.
  const Eigen::ArrayXf inner = steps.segment(count / 20, count - count / 10);
  const double uneven = (inner.tail(inner.size() - 1) - inner.head(inner.size() - 1)).abs().mean();
  const double mean = inner.abs().mean();
  if (uneven >= 0.5 * mean) return Course::sorted;
  return (inner.abs() - mean).abs().mean() < 0.1 * mean ? Course::counts : Course::rises_smoothly;
}

bool jumps_with(const Series& first, const Series& second, int memory) {
  const int rows = static_cast<int>(first.rows()), near = std::clamp(memory / 8, 1, 50), far = 4 * near;
  if (rows < 3 * far) return false;
  std::vector<double> change(rows);
  for (const auto& column : first.colwise()) {
    const Contrast contrast(column);
    for (int place = far; place + far <= rows; ++place) change[place] += std::pow(contrast.at(place, 0, far), 2);
  }
  const int place = std::max<int>(std::ranges::max_element(change) - change.begin(), far);

  Eigen::ArrayXf along = Eigen::ArrayXf::Zero(rows);
  for (const auto& column : second.colwise())
    along += static_cast<float>(Contrast(column).at(place, near, far)) * column;
  // Of the change between the far rows, a jump shows all between the near ones, and a drift or a random walk a quarter.
  const Contrast contrast(along);
  const auto surplus = [&](int at) { return contrast.at(at, 0, near) - contrast.at(at, near, far) / 4; };
  std::vector<double> elsewhere;
  for (int at = far; at + far <= rows; ++at) elsewhere.push_back(std::abs(surplus(at)));
  const auto middle = elsewhere.begin() + std::ssize(elsewhere) / 2;
  std::ranges::nth_element(elsewhere, middle);
  constexpr double four_deviations = 4 * 1.48;  // In medians of the absolute value.
  return surplus(place) > std::max(four_deviations * *middle, 0.35 * contrast.at(place, near, far));
}

}  // namespace infodim
