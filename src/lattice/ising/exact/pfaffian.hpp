// The Pfaffian of an antisymmetric matrix, as a sign and a logarithm.
#pragma once

#include <span>
#include <vector>

namespace infodim::ising {

struct SignedLog {
  int sign = 1;  ///< 0 for zero, whose logarithm is minus infinity.
  double ln = 0;
};

/// A square matrix of which only the entries above the diagonal are read.
struct Antisymmetric {
  int size = 0;
  std::vector<double> entries;  ///< [size][size].

  explicit Antisymmetric(int size) : size(size), entries(static_cast<size_t>(size) * size) {}
  double& operator()(int row, int column) { return entries[static_cast<size_t>(row) * size + column]; }
  double operator()(int row, int column) const { return entries[static_cast<size_t>(row) * size + column]; }
};

/// Of the rows and columns in `kept`, which ascend.
SignedLog pfaffian(const Antisymmetric& matrix, std::span<const int> kept);

}  // namespace infodim::ising
