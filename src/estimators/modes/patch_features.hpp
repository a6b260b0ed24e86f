// The features of every patch of a snapshot, and their weighted sums over it, on the tuned kernels or on a GPU.
#pragma once

#include <functional>
#include <span>

#include "base/device.hpp"
#include "base/linear_algebra.hpp"
#include "base/random.hpp"
#include "data/dataset.hpp"
#include "kernels/cpu/matrix.hpp"
#include "kernels/patches.hpp"

namespace infodim::modes {

using kernels::Patches;

/// Snapshots are the rows of a view, each [sites][channels].
class PatchFeatures {
 public:
  /// `weights` are [hidden][inputs]. Without any, the features are the sites' own channels.
  explicit PatchFeatures(Patches patches, RowMajor<float> weights = {});

  const Patches& patches() const { return patches_; }

  /// transpose(readout) times the features of each site: [readout's columns][sites].
  RowMajor<float> fields(const View& snapshots, int row, const Eigen::MatrixXd& readout);
  /// The features of so many random sites from a random stretch of a snapshot: [count][features].
  RowMajor<double> some(const View& snapshots, int row, int count, Random& random);

  /// Takes a place in `rows`, and that snapshot's features times the windows: [features][windows].
  using Sink = std::function<void(size_t place, const RowMajor<double>& sums)>;
  /// `windows` are [sites][windows].
  void sum(const View& snapshots, std::span<const int> rows, const RowMajor<float>& windows, const Device& device,
           const Sink& sink);

 private:
  using Matrix = kernels::cpu::Matrix;

  /// Of the chunk of sites from `first` on, from snapshot_ into features_.
  void compute(int first);
  void sum_on_gpu(const View& snapshots, std::span<const int> rows, const RowMajor<float>& windows, const Sink& sink);

  Patches patches_;
  RowMajor<float> weights_;
  int chunk_;                   ///< Sites at a time, which stay in the cache.
  RowMajor<int> corner_cells_;  ///< [corners][sites]: where each corner's channels start in a snapshot.
  std::vector<float> snapshot_;
  Matrix tuned_weights_, inputs_, features_, no_bias_;  ///< The sites are columns, so that they fill the vectors.
};

}  // namespace infodim::modes
