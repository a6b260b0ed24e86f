// `source: torus`, `sphere`, `shell`, `clusters` and `tuning`: both views see one point of a shape of known dimension.
#include <bit>
#include <numbers>
#include <numeric>

#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

constexpr double turn = 2 * std::numbers::pi;

struct Sizes {
  int latent = 2, clusters = 6, cells = 40;
  double blur = 0.1, peak_count = 5;

  static const Declarations<Sizes>& declared() {
    static const auto declared =
        Declarations<Sizes>("data")
            .number("latent", &Sizes::latent, 1, 32, "The dimension of the shape.")
            .number("clusters", &Sizes::clusters, 2, 1024, "Equally likely corners of a unit cube.")
            .number("blur", &Sizes::blur, 0, 100,
                    "The standard deviation by which each view misses the point, before its map.")
            .keeps_shape()
            .number("cells", &Sizes::cells, 1, 4096, "In each view.")
            .number("peak_count", &Sizes::peak_count, 0.01, 100, "A cell's mean count at its preferred angles.")
            .keeps_shape();
    return declared;
  }
};

LatentPair blurred(int width, int dimension, double blur,
                   const std::function<void(Random&, std::span<double>)>& point) {
  return {.width = width,
          .draw =
              [=](Random& random, std::span<double> x, std::span<double> y) {
                point(random, x);
                for (int i = 0; i < width; ++i) {
                  y[i] = x[i] + blur * random.normal();
                  x[i] += blur * random.normal();
                }
              },
          .dimension = 1.0 * dimension};
}

LatentPair torus(const Values& task) {
  const Sizes sizes = Sizes::declared().read(task);
  return blurred(2 * sizes.latent, sizes.latent, sizes.blur, [](Random& random, std::span<double> point) {
    for (size_t i = 0; i < point.size(); i += 2) {
      const double angle = turn * random.uniform();
      point[i] = std::cos(angle);
      point[i + 1] = std::sin(angle);
    }
  });
}

LatentPair sphere(const Values& task) {
  const Sizes sizes = Sizes::declared().read(task);
  return blurred(sizes.latent + 1, sizes.latent, sizes.blur, [](Random& random, std::span<double> point) {
    for (double& coordinate : point) coordinate = random.normal();
    const double radius = std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0));
    for (double& coordinate : point) coordinate /= radius;
  });
}

void draw_in_shell(Random& random, std::span<double> x, std::span<double> y) {
  for (double& coordinate : x) coordinate = random.normal();
  const double scale = (4 + 0.5 * random.normal()) / std::hypot(x[0], x[1], x[2]);
  for (size_t i = 0; i < x.size(); ++i) y[i] = x[i] *= scale;
}

LatentPair clusters(const Values& task) {
  const Sizes sizes = Sizes::declared().read(task);
  return blurred(std::bit_width(sizes.clusters - 1U), 0, sizes.blur, [=](Random& random, std::span<double> point) {
    const uint32_t corner = random.below(sizes.clusters);
    for (size_t i = 0; i < point.size(); ++i) point[i] = (corner >> i & 1) - 0.5;
  });
}

double poisson(Random& random, double mean) {
  double count = 0;
  while ((mean += std::log(random.uniform())) > 0) ++count;
  return count;
}

LatentPair tuning(const Values& task) {
  const Sizes sizes = Sizes::declared().read(task);
  Random layout(origin_of({{"source", "tuning"}}));  // The cells are the same for all seeds.
  std::vector<double> preferred(2UL * sizes.cells * sizes.latent);
  for (double& angle : preferred) angle = turn * layout.uniform();
  return {.width = sizes.cells,
          .draw =
              [=](Random& random, std::span<double> x, std::span<double> y) {
                std::vector<double> angles(sizes.latent);
                for (double& angle : angles) angle = turn * random.uniform();
                auto own = preferred.begin();
                for (const std::span<double> counts : {x, y}) {
                  for (double& count : counts) {
                    double nearness = 0;
                    for (const double angle : angles) nearness += std::cos(angle - *own++) - 1;
                    count = poisson(random, sizes.peak_count * (0.04 + 0.96 * std::exp(3 * nearness / sizes.latent)));
                  }
                }
              },
          .dimension = 1.0 * sizes.latent};
}

std::vector<Setting> some(std::initializer_list<const char*> names) {
  std::vector<Setting> settings(names.size());
  std::ranges::transform(names, settings.begin(), setting_of<Sizes>);
  return settings;
}

}  // namespace

Source torus_source() {
  return latent_source("torus", "Both views see the cosine and the sine of each of `latent` angles.",
                       some({"latent", "blur"}), torus);
}

Source sphere_source() {
  return latent_source("sphere", "Both views see one point of a unit sphere.", some({"latent", "blur"}), sphere);
}

Source clusters_source() {
  return latent_source("clusters", "Both views see one of a few separate points, so the dimension is 0.",
                       some({"clusters", "blur"}), clusters);
}

Source tuning_source() {
  Source source =
      latent_source("tuning", "Poisson counts of two populations of cells, all tuned to the same `latent` angles.",
                    some({"latent", "cells", "peak_count"}), tuning);
  source.defaults = {{"map", "identity"}};
  return source;
}

Source shell_source() {
  return latent_source("shell", "Both views see one point in three dimensions, at a radius of 4 ± 0.5.", {},
                       [](const Values&) { return LatentPair{.width = 3, .draw = draw_in_shell, .dimension = 3}; });
}

}  // namespace infodim
