// Sources that are made of normal pairs, and whose information is therefore known.
#include <fmt/format.h>

#include <boost/math/special_functions/digamma.hpp>
#include <numbers>
#include <numeric>

#include "base/error.hpp"
#include "base/linear_algebra.hpp"
#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

// `source: gaussian`: independent pairs of correlated normal numbers.

constexpr double most_bits_a_pair = 12;

struct Gaussian {
  int latent = 4;
  double bits = 2;

  static const Declarations<Gaussian>& declared() {
    static const auto declared = Declarations<Gaussian>("data")
                                     .number("latent", &Gaussian::latent, 1, 1024, "The columns of each latent vector.")
                                     .number("bits", &Gaussian::bits, 0, 1e3, "What the latent vectors share in all.")
                                     .unit("bits")
                                     .keeps_shape();
    return declared;
  }
};

/// The squared canonical correlations are rho^2 times the eigenvalues of the product of the two visibilities.
double visible_bits(int width, double rho, const Visibility& x, const Visibility& y) {
  const auto [values, axes] = symmetric_eigensystem(Eigen::Map<const Eigen::MatrixXd>(x.data(), width, width));
  const Eigen::MatrixXd root = axes * values.cwiseMax(0).cwiseSqrt().asDiagonal();
  const Eigen::MatrixXd both = root.transpose() * Eigen::Map<const Eigen::MatrixXd>(y.data(), width, width) * root;
  double bits = 0;
  for (const double share : symmetric_eigensystem(both).values) bits -= std::log2(1 - rho * rho * share) / 2;
  return bits;
}

LatentPair gaussian_pair(const Values& task) {
  const auto [latent, bits] = Gaussian::declared().read(task);
  const double each = bits / latent;
  if (each > most_bits_a_pair) {
    throw BadSetting("bits", fmt::format("bits = {} gives each of {} pairs more than {}, which single precision "
                                         "cannot keep; lower bits, or raise latent",
                                         bits, latent, most_bits_a_pair));
  }
  return {.width = latent,
          .draw =
              [=](Random& random, std::span<double> x, std::span<double> y) {
                for (size_t i = 0; i < x.size(); ++i) draw_normal_pair(random, each, x[i], y[i]);
              },
          .dimension = bits > 0 ? 1.0 * latent : 0,
          .bits = [total = bits] { return total; },
          .visible_bits = std::bind_front(visible_bits, latent, correlation_for(each))};
}

// `source: mixture`: one latent number a side, whose joint density has several peaks on a circle.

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

// `source: beyond_normal`: pairs whose information has a closed form, after Czyż et al. (arXiv:2306.11078).

enum class Family { dense, two_pair, half_cube, spiral, student };

constexpr double dense_correlation = 0.5, pair_correlation = 0.8;

struct BeyondNormal {
  Family family = Family::dense;
  int latent = 4, freedom = 3;

  static const Declarations<BeyondNormal>& declared() {
    static const auto declared =
        Declarations<BeyondNormal>("data")
            .choice("family", &BeyondNormal::family, {"dense", "two_pair", "half_cube", "spiral", "student"},
                    "Normal with all correlations 0.5; normal with two pairs at 0.8; those with each number raised to "
                    "the power 3/2, "
                    "or turned by an angle that grows with the radius; Student's t, joined only by its scale.")
            .keeps_shape()
            .number("latent", &BeyondNormal::latent, 1, 1024, "The columns of each latent vector.")
            .number("freedom", &BeyondNormal::freedom, 1, 100, "The degrees of freedom.")
            .only_if("family", {"student"});
    return declared;
  }

  void draw(Random& random, std::span<double> x, std::span<double> y) const;
  double nats() const;
};

/// In the plane of two neighbouring axes. It keeps the radius, and so can be undone.
void twist(std::span<double> point, size_t axis) {
  if (point.size() < 2) return;
  const double angle = std::inner_product(point.begin(), point.end(), point.begin(), 0.0) / point.size();
  double &u = point[axis], &v = point[(axis + 1) % point.size()];
  std::tie(u, v) = std::pair(u * std::cos(angle) - v * std::sin(angle), u * std::sin(angle) + v * std::cos(angle));
}

void BeyondNormal::draw(Random& random, std::span<double> x, std::span<double> y) const {
  const auto each = [&](const auto& change) {
    for (const std::span<double> side : {x, y}) std::ranges::transform(side, side.begin(), change);
  };
  each([&](double) { return random.normal(); });
  if (family == Family::dense) {
    const double common = std::sqrt(dense_correlation) * random.normal();
    return each([&](double own) { return common + std::sqrt(1 - dense_correlation) * own; });
  }
  if (family == Family::student) {
    double squares = 0;
    for (int i = 0; i < freedom; ++i) squares += std::pow(random.normal(), 2);
    return each([&](double own) { return own * std::sqrt(freedom / squares); });
  }
  for (int i = 0; i < std::min(latent, 2); ++i)
    y[i] = pair_correlation * x[i] + std::sqrt(1 - pair_correlation * pair_correlation) * y[i];
  if (family == Family::half_cube) each([](double value) { return value * std::sqrt(std::abs(value)); });
  if (family == Family::spiral) {
    twist(x, 0);
    twist(y, 1);
  }
}

double BeyondNormal::nats() const {
  if (family == Family::dense) {
    const auto log_volume = [](double n) {
      return (n - 1) * std::log(1 - dense_correlation) + std::log(1 + (n - 1) * dense_correlation);
    };
    return log_volume(latent) - log_volume(2 * latent) / 2;
  }
  if (family == Family::student) {
    const auto f = [](double n) { return std::lgamma(n / 2) - n / 2 * boost::math::digamma(n / 2); };
    return f(freedom) + f(freedom + 2 * latent) - 2 * f(freedom + latent);
  }
  return -std::min(latent, 2) * std::log(1 - pair_correlation * pair_correlation) / 2;
}

LatentPair pair_of(const Values& task) {
  const BeyondNormal pair = BeyondNormal::declared().read(task);
  return {.width = pair.latent, .draw = std::bind_front(&BeyondNormal::draw, pair), .bits = [=] {
            return pair.nats() / std::numbers::ln2;
          }};
}

}  // namespace

Source gaussian_source() {
  return latent_source("gaussian", "`latent` independent pairs of unit normal numbers, which share `bits` equally.",
                       settings_of<Gaussian>(), gaussian_pair);
}

Source mixture_source() {
  return latent_source("mixture", "One latent number a side, from a mixture of normal pairs centred on a circle.",
                       settings_of<Mixture>(), mixture_pair);
}

Source beyond_normal_source() {
  Source source =
      latent_source("beyond_normal", "Transformed normal and Student's t pairs, whose information is known.",
                    settings_of<BeyondNormal>(), pair_of);
  source.defaults = {{"map", "identity"}};
  return source;
}

}  // namespace infodim
