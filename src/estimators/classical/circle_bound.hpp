// What a separable critic with two dimensions, lambda cos kappa (u - v), can show of one pair of normal numbers.
#pragma once

namespace infodim {

struct Circle {
  double lambda, kappa, mi_bits;
};

/// The InfoNCE estimate with an infinite batch, where the pair shares `bits`.
double circle_bits(double bits, double lambda, double kappa);

Circle best_circle(double bits);

}  // namespace infodim
