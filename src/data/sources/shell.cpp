// `source: shell`: both views see one point of a thick spherical shell.
#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

void draw_in_shell(Random& random, std::span<double> x, std::span<double> y) {
  for (double& coordinate : x) coordinate = random.normal();
  const double scale = (4 + 0.5 * random.normal()) / std::hypot(x[0], x[1], x[2]);
  for (size_t i = 0; i < x.size(); ++i) y[i] = x[i] *= scale;
}

}  // namespace

Source shell_source() {
  return latent_source("shell", "Both views see one point in three dimensions, at a radius of 4 ± 0.5.", {},
                       [](const Values&) { return LatentPair{.width = 3, .draw = draw_in_shell, .dimension = 3}; });
}

}  // namespace infodim
