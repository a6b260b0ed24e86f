// The one encoder that embeds every slice, on the tuned kernels.
#pragma once

#include "data/slices.hpp"
#include "estimators/modes/moments.hpp"
#include "estimators/modes/settings.hpp"
#include "estimators/neural/cpu/tuned_encoder.hpp"
#include "estimators/neural/weights.hpp"

namespace infodim::modes {

/// A row of a view of slices, moved around the lattice until the site `shift` comes first.
struct Pick {
  int row, shift = 0;
};

class Network {
 public:
  Network(const SliceShape& shape, const Settings& settings, Key origin);
  Network(const Network&) = delete;

  Features embed(const View& slices, std::span<const Pick> picks);
  /// All the slices of one of the view's lattices.
  Features embed_lattice(const View& slices, int lattice);
  /// Of its first lattices.
  Moments moments_of(const View& slices, int lattices, int lag);

  Weights weights();

  /// Takes Adam's step down this gradient with respect to the latest embeddings, which were at most a batch.
  void learn(const Features& gradient, AdamStep step);

 private:
  /// Into this row of the batch.
  void place(const View& slices, Pick pick, size_t row);

  SliceShape shape_;
  int size_;
  Weights shapes_;
  std::vector<int> batch_rows_;
  View batch_;  ///< The picks, as the encoder reads them.
  TunedEncoder encoder_;
};

}  // namespace infodim::modes
