// How fast one mode's autocovariance c falls along the lattice, with errors from blocks of lattices.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace infodim::modes {

/// What a network gets wrong forgets itself within a few slices, and lowers c(r) / c(0). So the correlation over the
/// distance r is read further out, as c(a + r) / c(a). Reading it once nearer and once farther tests it.
enum Lag { lag_0, lag_r, lag_a, lag_a_r, lag_a_2r };
using Lags = std::array<int, 5>;

/// The offset a is the most, up to r, over which a mode with this correlation at r keeps most of it. Beyond that the
/// noise grows exponentially.
Lags lags_for(double correlation, int distance);

/// c at each lag, summed over a block's lattices.
using Block = std::array<double, 5>;

/// The size of a ratio of two sums over the blocks.
struct Ratio {
  Ratio(std::span<const Block> blocks, Lag numerator, Lag denominator);

  double value = 0;
  std::vector<double> influences;  ///< What each block adds to its deviation from the truth, to first order.
};

/// Of a sum of these. Neighbours are joined in pairs while they are many, which forgives slightly correlated samples.
double standard_error(std::vector<double> influences);

/// Whether successive blocks are alike beyond doubt.
bool are_correlated(std::span<const double> influences);

/// Whether two ratios differ beyond doubt, and their logarithms by more than this share of the first one's.
bool differ(const Ratio& first, const Ratio& second, double share);

}  // namespace infodim::modes
