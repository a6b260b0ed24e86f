// Makes a source of a pair of latent vectors, each of which is seen through its own map. Row r of the samples depends
// on r alone, and so not on N or on how many are drawn at a time.
#pragma once

#include <array>
#include <cmath>
#include <functional>

#include "base/random.hpp"
#include "data/gpu_dataset.hpp"
#include "data/latent/view_map.hpp"
#include "data/source.hpp"
#include "data/standardise.hpp"

namespace infodim {

/// How a latent vector z is seen, if as A z plus white noise of variance v: transpose(A) inverse(A transpose(A) + v) A,
/// [width][width]. For a unit normal z, that is the covariance of its best estimate from the view.
using Visibility = std::vector<double>;

/// A pair of latent vectors: how to draw one, and what is known about it.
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

class LatentSampler {
 public:
  static constexpr int calibration_rows = 4096;

  LatentSampler(LatentPair pair, const Observation& observation, Key origin);

  /// It has widths, but no rows.
  Dataset empty() const;

  /// Replaces the data's rows with those from `first_row` on.
  void draw(Dataset& data, uint32_t first_row, int rows, Purpose purpose = Purpose::latents);

  /// Likewise, but standardised by moments() if that is wanted, as a stream's rows are.
  void draw_fresh(Dataset& data, uint32_t first_row, int rows, Standardisation standardisation);

  /// Both sides of those rows before their maps, each row filled up with zeros to `stride`.
  std::array<std::vector<float>, 2> latents(uint32_t first_row, int rows, size_t stride, Purpose purpose) const;

  const ViewMap& map(int side) const { return maps_[side]; }

  /// Of the noisy view, for rows without end, which have no training rows to be standardised by.
  const ColumnMoments& moments(int side) const { return moments_[side]; }

  /// The information and the dimension, where they are known.
  Values truth() const;

 private:
  LatentPair pair_;
  Observation observation_;
  Key origin_;
  std::array<ViewMap, 2> maps_;
  std::array<ColumnMoments, 2> moments_;
};

/// The host draws the few latent numbers, and the card maps them. Throws if the card's first rows are not the CPU's.
GpuStream gpu_latent_stream(LatentSampler sampler, Standardisation standardisation);

/// `settings` are those of the pair, on which its random streams depend. Those of the maps are added.
Source latent_source(const std::string& name, const std::string& help, const std::vector<Setting>& settings,
                     LatentPair (*pair_of)(const Values& task));

}  // namespace infodim
