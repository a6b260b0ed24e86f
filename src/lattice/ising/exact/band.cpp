// The halves of the rows split. A band is a cylinder, so its sum splits into Fourier modes, in two sectors: with an
// antiperiodic and with a periodic seam.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "lattice/ising/exact/pfaffian.hpp"

namespace infodim::ising {
namespace {

struct Mode {
  double reflection;       ///< From one edge back to itself.
  double ln_transmission;  ///< From one edge to the other.
  double ln_weight;
};

Mode mode(double beta, int rows, double k) {
  const double x = std::exp(-2 * beta);
  // 1 + x^2 -+ 2 x cos k, in forms that do not cancel at high temperature.
  const double gap = std::pow(std::expm1(-2 * beta), 2);
  const double p = gap + 4 * x * std::pow(std::sin(k / 2), 2), v = gap + 4 * x * std::pow(std::cos(k / 2), 2);
  const double q = 2 * x * std::sin(k);
  double reflection = q / p, ln_weight = std::log(p);
  for (int row = 0; row < rows; ++row) {
    const double factor = p + q * x * x * reflection;
    reflection = (q + v * x * x * reflection) / factor;
    ln_weight += std::log(factor);
  }
  return {reflection, (rows + 1) * std::log(-std::expm1(-4 * beta)) - 2 * beta * rows - ln_weight, ln_weight};
}

struct Sector {
  /// Between the 2 L ports, and two more indices that carry the uniform mode, which can be exponentially large.
  Antisymmetric couplings;
  double ln_scale;
};

Sector sector(int L, double beta, int rows, bool periodic) {
  Sector result{Antisymmetric(2 * L + 2), beta * L * (2 * rows + 1)};
  std::vector<double> along(L), across(L);  // By the distance between two ports' columns.
  double ln_border = 0, uniform = 0;
  for (int n = 0; n < L; ++n) {
    const double k = std::numbers::pi * (2 * n + (periodic ? 0 : 1)) / L;
    const Mode wave = mode(beta, rows, k);
    result.ln_scale += wave.ln_weight / 2;
    if (periodic && n == 0) {
      ln_border = std::max(wave.ln_transmission, 0.0);
      uniform = std::exp(wave.ln_transmission - ln_border) / L;
      continue;
    }
    for (int distance = 0; distance < L; ++distance) {
      along[distance] += wave.reflection * std::sin(k * distance) / L;
      across[distance] += std::exp(wave.ln_transmission) * std::cos(k * distance) / L;
    }
  }
  Antisymmetric& m = result.couplings;
  for (int i = 0; i < L; ++i) {
    for (int j = i + 1; j < L; ++j) m(i, j) = m(L + i, L + j) = along[j - i];
    for (int j = 0; j < L; ++j) m(i, L + j) = across[std::abs(L - 1 - j - i)];
    m(i, 2 * L) = uniform;
    m(L + i, 2 * L + 1) = -1;
  }
  m(2 * L, 2 * L + 1) = std::exp(-ln_border);
  result.ln_scale += ln_border;
  return result;
}

}  // namespace

Region band(int L, double beta, int first_row, int rows) {
  const int above = (first_row + L - 1) % L, below = (first_row + rows) % L;
  std::vector<Bond> ports(2 * L);  // Clockwise.
  for (int column = 0; column < L; ++column) {
    ports[column] = {{above, column}, {above, (column + 1) % L}};
    ports[2 * L - 1 - column] = {{below, column}, {below, (column + 1) % L}};
  }
  return {ports,
          [=, antiperiodic = sector(L, beta, rows, false), periodic = sector(L, beta, rows, true)](const Spins& spins) {
            std::vector<int> kept = broken_among(ports, spins);
            kept.insert(kept.end(), {2 * L, 2 * L + 1});
            SignedLog first = pfaffian(antiperiodic.couplings, kept), second = pfaffian(periodic.couplings, kept);
            first.ln += antiperiodic.ln_scale;
            second.ln += periodic.ln_scale;
            second.sign *= spins({above, 0}) * spins({below, 0});
            const double ln = std::max(first.ln, second.ln);
            return ln + std::log((first.sign * std::exp(first.ln - ln) + second.sign * std::exp(second.ln - ln)) / 2);
          }};
}

}  // namespace infodim::ising
