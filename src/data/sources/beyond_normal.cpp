// `source: beyond_normal`: pairs whose information has a closed form, after Czyż et al. (arXiv:2306.11078).
#include <boost/math/special_functions/digamma.hpp>
#include <numbers>
#include <numeric>

#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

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

Source beyond_normal_source() {
  Source source =
      latent_source("beyond_normal", "Transformed normal and Student's t pairs, whose information is known.",
                    settings_of<BeyondNormal>(), pair_of);
  source.defaults = {{"map", "identity"}};
  return source;
}

}  // namespace infodim
