// `source: swiss_roll`: both views see one point of a rolled sheet.
#include <numbers>

#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

void draw_on_roll(Random& random, std::span<double> x, std::span<double> y) {
  const double turn = std::numbers::pi * (1.5 + 2 * random.uniform());
  y[0] = x[0] = turn * std::sin(turn);
  y[1] = x[1] = turn * std::cos(turn);
  y[2] = x[2] = 15 * random.uniform();
}

}  // namespace

Source swiss_roll_source() {
  return latent_source("swiss_roll", "Both views see one point of a sheet that is rolled up in three dimensions.", {},
                       [](const Values&) { return LatentPair{.width = 3, .draw = draw_on_roll, .dimension = 2}; });
}

}  // namespace infodim
