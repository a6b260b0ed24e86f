// One half of the torus, summed over its own spins while the other half's stay fixed. That sum is a Pfaffian.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace infodim::ising {

/// Both coordinates run from 0 to L - 1.
struct Site {
  int row = 0, column = 0;
};

struct Bond {
  Site from, to;
};

/// A configuration: +1 or -1 at each site.
using Spins = std::function<int(Site)>;

/// The positions of the bonds whose spins differ.
inline std::vector<int> broken_among(std::span<const Bond> bonds, const Spins& spins) {
  std::vector<int> broken;
  for (int i = 0; i < bonds.size(); ++i) {
    if (spins(bonds[i].from) != spins(bonds[i].to)) broken.push_back(i);
  }
  return broken;
}

struct Region {
  /// The bonds around it. A domain wall enters through each that is broken.
  std::vector<Bond> ports;
  /// Counts every bond that touches the region.
  std::function<double(const Spins&)> ln_z;
};

/// The sites with row + column < L, and the rest.
Region upper_triangle(int L, double beta);
Region lower_triangle(int L, double beta);

/// The rows from `first_row` on.
Region band(int L, double beta, int first_row, int rows);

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
