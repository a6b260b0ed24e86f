// A pair of latent vectors: how to draw one, and what is known about it.
#pragma once

#include <cmath>
#include <functional>

#include "base/random.hpp"

namespace infodim {

/// How a latent vector z is seen, if as A z plus white noise of variance v: transpose(A) inverse(A transpose(A) + v) A,
/// [width][width]. For a unit normal z, that is the covariance of its best estimate from the view.
using Visibility = std::vector<double>;

struct LatentPair {
  int width;  ///< Of each latent vector.
  std::function<void(Random& random, std::span<double> x, std::span<double> y)> draw;
  double dimension = NAN;  ///< Of what they share.
  /// Where the information is finite and known: that between the latent vectors,
  std::function<double()> bits;
  /// and between noisy linear views of them.
  std::function<double(const Visibility& x, const Visibility& y)> visible_bits;
};

/// The correlation of two normal numbers that share so many bits.
inline double correlation_for(double bits) { return std::sqrt(-std::expm1(-2 * bits * std::log(2))); }

/// Two unit normal numbers that share so many bits.
inline void draw_normal_pair(Random& random, double bits, double& x, double& y) {
  x = random.normal();
  y = correlation_for(bits) * x + std::exp2(-bits) * random.normal();
}

}  // namespace infodim
