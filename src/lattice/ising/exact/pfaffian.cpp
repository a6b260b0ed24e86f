#include "lattice/ising/exact/pfaffian.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lattice/ising/exact/pfaffian.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace infodim::ising::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> doubles;
constexpr int lanes = hn::MaxLanes(doubles);

/// Gaussian elimination, two indices at a time, on the entries above the diagonal.
class Elimination {
 public:
  Elimination(const Antisymmetric& matrix, std::span<const int> kept)
      : size_(static_cast<int>(kept.size())), stride_(hwy::RoundUpTo(size_, lanes)), entries_(size_ * stride_) {
    for (int i = 0; i < size_; ++i) {
      for (int j = i + 1; j < size_; ++j) row(i)[j] = matrix(kept[i], kept[j]);
    }
  }

  /// The factor that indices k and k + 1 give the Pfaffian, once the earlier ones are gone.
  double eliminate(int k) {
    const auto smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
    const auto largest = static_cast<int>(std::max_element(row(k) + k + 1, row(k) + size_, smaller) - row(k));
    const double pivot = row(k)[largest];
    if (pivot == 0) return 0;
    if (largest != k + 1) bring_forward(k, largest);
    double *first = row(k), *second = row(k + 1);
    for (int j = k + 2; j < size_; ++j) first[j] /= pivot;
    for (int i = k + 2; i + 1 < size_; ++i) {
      const auto of_first = hn::Set(doubles, second[i]), of_second = hn::Set(doubles, -first[i]);
      double* target = row(i);
      // Whole vectors spill over the diagonal, where nothing is read back.
      for (size_t j = (i + 1) / lanes * lanes, end = stride_; j < end; j += lanes) {
        const auto sum = hn::MulAdd(of_first, hn::Load(doubles, first + j), hn::Load(doubles, target + j));
        hn::Store(hn::MulAdd(of_second, hn::Load(doubles, second + j), sum), doubles, target + j);
      }
    }
    return largest == k + 1 ? pivot : -pivot;
  }

 private:
  double* row(int i) { return &entries_[i * stride_]; }

  /// Exchanges index k + 1 with the later index p.
  void bring_forward(int k, int p) {
    double* next = row(k + 1);
    std::swap(row(k)[k + 1], row(k)[p]);
    for (int j = k + 2; j < p; ++j) next[j] = -std::exchange(row(j)[p], -next[j]);
    next[p] = -next[p];
    std::swap_ranges(next + p + 1, next + size_, row(p) + p + 1);
  }

  int size_;
  size_t stride_;
  hwy::AlignedVector<double> entries_;
};

SignedLog pfaffian(const Antisymmetric& matrix, std::span<const int> kept) {
  const SignedLog zero{0, -std::numeric_limits<double>::infinity()};
  if (kept.size() % 2 != 0) return zero;
  Elimination elimination(matrix, kept);
  SignedLog result;
  for (int k = 0; k < kept.size(); k += 2) {
    const double factor = elimination.eliminate(k);
    if (factor == 0) return zero;
    if (factor < 0) result.sign = -result.sign;
    result.ln += std::log(std::abs(factor));
  }
  return result;
}

}  // namespace infodim::ising::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace infodim::ising {

HWY_EXPORT(pfaffian);
SignedLog pfaffian(const Antisymmetric& matrix, std::span<const int> kept) {
  return HWY_DYNAMIC_DISPATCH(pfaffian)(matrix, kept);
}

}  // namespace infodim::ising
#endif
