#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numbers>

#include "base/interrupt.hpp"
#include "data/latent/latent_source.hpp"
#include "estimators/classical/classical.hpp"

namespace infodim {

using std::numbers::pi;

// The series of Bessel functions for E_v exp(lambda cos kappa (z - v)) cancels badly once lambda is large. So that is
// integrated over the angle kappa (z - v), whose density is a wrapped normal one.
double circle_bits(double bits, double lambda, double kappa) {
  constexpr int angles = 256;
  constexpr double z_step = 0.25;
  const double reach = std::min(pi, 16 / std::sqrt(lambda)), step = 2 * reach / angles;
  std::array<double, angles> weights{};
  for (int i = 0; i < angles; ++i) weights[i] = std::exp(-2 * lambda * std::pow(std::sin((i * step - reach) / 2), 2));
  const int wraps = static_cast<int>((16 * kappa + reach) / (2 * pi));

  double expected_log = 0;
  for (int point = 0; point <= 28; ++point) {  // The integrand is even in z.
    const double z = point * z_step;
    double mean = 0;
    for (int wrap = -wraps; wrap <= wraps; ++wrap) {
      for (int i = 0; i < angles; ++i) {
        mean += weights[i] * std::exp(-std::pow(z - (i * step - reach + 2 * pi * wrap) / kappa, 2) / 2);
      }
    }
    expected_log += (point == 0 ? 1 : 2) * z_step * std::exp(-z * z / 2) / std::sqrt(2 * pi) *
                    std::log(mean * step / kappa / std::sqrt(2 * pi));
  }
  const double one_less_rho = std::exp2(-2 * bits) / (1 + correlation_for(bits));
  return (lambda * std::expm1(-kappa * kappa * one_less_rho) - expected_log) / std::numbers::ln2;
}

Circle best_circle(double bits) {
  using boost::math::tools::brent_find_minima;
  constexpr int digits = 16;
  // The search is over kappa and the curvature lambda kappa^2, which is near 4^bits whatever kappa is.
  const auto best_at = [&](double kappa) {
    throw_if_interrupted();
    const auto lambda_of = [&](double log_curvature) { return std::exp2(2 * bits + log_curvature) / (kappa * kappa); };
    const auto [log_curvature, lost] = brent_find_minima(
        [&](double tried) { return -circle_bits(bits, lambda_of(tried), kappa); }, -12.0, 3.0, digits);
    return Circle{lambda_of(log_curvature), kappa, -lost};
  };
  return best_at(brent_find_minima([&](double kappa) { return -best_at(kappa).mi_bits; }, 0.04, 2.0, digits).first);
}

}  // namespace infodim
