// `source: mixture`: one latent number a side, whose joint density has several peaks on a circle.
#include <numbers>

#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

constexpr double peak_bits = 2;

struct Mixture {
  int peaks = 8;
  double radius = 2;

  static const Declarations<Mixture>& declared() {
    static const auto declared =
        Declarations<Mixture>("data")
            .number("peaks", &Mixture::peaks, 1, 64, "Equally likely pairs of unit normal numbers, each of 2 bits.")
            .keeps_shape()
            .number("radius", &Mixture::radius, 0, 20, "Of the circle on which their centres lie.")
            .keeps_shape();
    return declared;
  }

  double angle(int peak) const { return 2 * std::numbers::pi * peak / peaks; }
};

/// By the trapezoid rule, whose error falls faster than any power once a step is below a peak's width, here 0.25.
/// Noise shrinks a view, once that is scaled to unit peaks again, by the root of its visibility.
double information_bits(const Mixture& mixture, double x_visibility, double y_visibility) {
  constexpr double step = 0.0625;
  const double x_scale = std::sqrt(x_visibility), y_scale = std::sqrt(y_visibility);
  const double rho = correlation_for(peak_bits) * x_scale * y_scale, residual = 1 - rho * rho;
  const int reach = static_cast<int>((mixture.radius + 8) / step), side = 2 * reach + 1;
  std::vector<double> joint(side * side), x_marginal(side), y_marginal(side);
  for (int peak = 0; peak < mixture.peaks; ++peak) {
    const double x_centre = x_scale * mixture.radius * std::cos(mixture.angle(peak));
    const double y_centre = y_scale * mixture.radius * std::sin(mixture.angle(peak));
    for (int cell = 0; cell < side * side; ++cell) {
      const int i = cell / side, j = cell % side;
      const double u = (i - reach) * step - x_centre, v = (j - reach) * step - y_centre;
      const double mass = std::exp(-(u * u - 2 * rho * u * v + v * v) / (2 * residual)) * step * step /
                          (2 * std::numbers::pi * std::sqrt(residual) * mixture.peaks);
      joint[cell] += mass;
      x_marginal[i] += mass;
      y_marginal[j] += mass;
    }
  }
  double bits = 0;
  for (int cell = 0; cell < side * side; ++cell) {
    const double mass = joint[cell];
    if (mass > 1e-30) bits += mass * std::log2(mass / (x_marginal[cell / side] * y_marginal[cell % side]));
  }
  return bits;
}

LatentPair mixture_pair(const Values& task) {
  const Mixture mixture = Mixture::declared().read(task);
  return {
      .width = 1,
      .draw =
          [=](Random& random, std::span<double> x, std::span<double> y) {
            const double angle = mixture.angle(random.below(mixture.peaks));
            draw_normal_pair(random, peak_bits, x[0], y[0]);
            x[0] += mixture.radius * std::cos(angle);
            y[0] += mixture.radius * std::sin(angle);
          },
      .dimension = 1,
      .bits = [=] { return information_bits(mixture, 1, 1); },
      .visible_bits = [=](const Visibility& x, const Visibility& y) { return information_bits(mixture, x[0], y[0]); }};
}

}  // namespace

Source mixture_source() {
  return latent_source("mixture", "One latent number a side, from a mixture of normal pairs centred on a circle.",
                       settings_of<Mixture>(), mixture_pair);
}

}  // namespace infodim
