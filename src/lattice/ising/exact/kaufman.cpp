// The thermodynamics of the finite torus in closed form.
#include <boost/math/differentiation/autodiff.hpp>
#include <cmath>
#include <numbers>

#include "lattice/ising/exact/exact.hpp"

namespace infodim::ising {
namespace {

/// A value with its first two derivatives by beta. Extended precision, since far from Tc the specific heat is a small
/// difference of large terms.
using Jet = boost::math::differentiation::autodiff_fvar<long double, 2>;

/// Below it that difference is lost in rounding, while lone flipped spins give the whole of it to one part in 10^6.
constexpr double lone_flips_below = 0.25;

struct Parity {
  Jet ln_cosh_product = 0;  ///< Of 2 cosh(y) over the modes.
  Jet tanh_product = 1;
};

Jet ln_partition_function(int L, const Jet& beta) {
  const Jet gap = 2 * beta + log(sinh(beta) / cosh(beta));  // Changes sign at Tc.
  const Jet mass = sinh(gap / 2);
  Parity even, odd;
  for (int k = 0; k < 2 * L; ++k) {
    const long double wave = std::sin(std::numbers::pi_v<long double> * k / (2 * L));
    const Jet y = k == 0 ? gap * L / 2 : asinh(sqrt(mass * mass + wave * wave)) * L;
    const int sign = y < 0 ? -1 : 1;  // abs(y) would lose the derivatives where y vanishes.
    const Jet decay = exp(y * (-2 * sign));
    Parity& sector = k % 2 == 0 ? even : odd;
    sector.ln_cosh_product += y * sign + log(1 + decay);
    sector.tanh_product *= (1 - decay) / (1 + decay) * sign;
  }
  const Jet even_weight = exp(even.ln_cosh_product - odd.ln_cosh_product);
  return log(2 * sinh(2 * beta)) * (L * L) / 2 + odd.ln_cosh_product +
         log((1 + odd.tanh_product + even_weight * (1 + even.tanh_product)) / 2);
}

}  // namespace

Thermodynamics kaufman(int L, double T) {
  const double sites = L * L, beta = 1 / std::abs(T);
  if (T < lone_flips_below) {
    const double flips = std::exp(-8 * beta);
    return {sites * (2 * beta + flips) + std::numbers::ln2, -2 + 8 * flips, flips > 0 ? 64 * beta * beta * flips : 0};
  }
  const Jet ln_z = ln_partition_function(L, boost::math::differentiation::make_fvar<long double, 2>(beta));
  return {static_cast<double>(ln_z.derivative(0)), static_cast<double>(-ln_z.derivative(1) / sites),
          static_cast<double>(ln_z.derivative(2) * beta * beta / sites)};
}

}  // namespace infodim::ising
