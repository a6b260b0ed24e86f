#include "ising/pfaffian.hpp"

#include <Eigen/Core>
#include <cmath>
#include <limits>
#include <utility>

namespace infodim::ising {
namespace {

/// Exchanges index k + 1 with the later index p, in the rows from k on.
void bring_forward(Antisymmetric& m, int k, int p) {
  std::swap(m(k, k + 1), m(k, p));
  for (int j = k + 2; j < p; ++j) m(k + 1, j) = -std::exchange(m(j, p), -m(k + 1, j));
  m(k + 1, p) = -m(k + 1, p);
  for (int j = p + 1; j < m.size; ++j) std::swap(m(k + 1, j), m(p, j));
}

}  // namespace

SignedLog pfaffian(const Antisymmetric& matrix, std::span<const int> kept) {
  constexpr SignedLog zero{0, -std::numeric_limits<double>::infinity()};
  const int size = static_cast<int>(kept.size());
  if (size % 2 != 0) return zero;
  Antisymmetric m(size);
  for (int i = 0; i < size; ++i) {
    for (int j = i + 1; j < size; ++j) m(i, j) = matrix(kept[i], kept[j]);
  }
  const auto tail = [&](int row, int from) { return Eigen::Map<Eigen::ArrayXd>(&m(row, from), size - from); };

  SignedLog result;
  for (int k = 0; k < size; k += 2) {
    int largest = 0;
    if (tail(k, k + 1).abs().maxCoeff(&largest) == 0) return zero;
    if (largest > 0) bring_forward(m, k, k + 1 + largest);
    const double pivot = m(k, k + 1);
    if ((largest > 0) != (pivot < 0)) result.sign = -result.sign;
    result.ln += std::log(std::abs(pivot));
    tail(k, k + 1) /= pivot;
    for (int i = k + 2; i + 1 < size; ++i) {
      tail(i, i + 1) += m(k + 1, i) * tail(k, i + 1) - m(k, i) * tail(k + 1, i + 1);
    }
  }
  return result;
}

}  // namespace infodim::ising
