#include "lattice/ising/exact/pointwise.hpp"

#include <numbers>

#include "lattice/ising/exact/kaufman.hpp"

namespace infodim::ising {
namespace {

std::vector<Bond> cut_bonds(int L, Split split) {
  std::vector<bool> in_x(L * L);
  for (const int site : split_sites(L, split).x) in_x[site] = true;
  std::vector<Bond> cut;
  for (int row = 0; row < L; ++row) {
    for (int column = 0; column < L; ++column) {
      for (const Site next : {Site{row, (column + 1) % L}, Site{(row + 1) % L, column}}) {
        if (in_x[row * L + column] != in_x[next.row * L + next.column]) cut.push_back({{row, column}, next});
      }
    }
  }
  return cut;
}

}  // namespace

double Pointwise::bits(const Spins& spins) const {
  const auto cut_sum = std::ssize(cut) - 2 * std::ssize(broken_among(cut, spins));
  return (beta * cut_sum + ln_z - x.ln_z(spins) - y.ln_z(spins)) / std::numbers::ln2;
}

Pointwise pointwise_information(int L, double T, Split split) {
  const double beta = 1 / T;
  const bool diagonal = split == Split::diagonal;
  return {beta, kaufman(L, T).ln_z, cut_bonds(L, split), diagonal ? upper_triangle(L, beta) : band(L, beta, 0, L / 2),
          diagonal ? lower_triangle(L, beta) : band(L, beta, L / 2, L - L / 2)};
}

}  // namespace infodim::ising
