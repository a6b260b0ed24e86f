// A critic with its whole step written by hand for one CPU core: no autograd, and no allocation.
#pragma once

#include <array>
#include <memory>

#include "estimators/neural/cpu/tuned_encoder.hpp"
#include "estimators/neural/critic.hpp"
#include "kernels/cpu/loss.hpp"

namespace infodim {

/// x's, then y's.
using Sides = std::array<Matrix, 2>;

inline Sides sides(int rows, int columns) { return {Matrix(rows, columns), Matrix(rows, columns)}; }

/// Scores every embedding of x against every one of y: a workspace, over parameters that several scorers may share.
class TunedScorer {
 public:
  virtual ~TunedScorer() = default;

  /// Takes the first n rows of the embeddings, which must stay as they are for the calls that follow.
  virtual void prepare(const Sides& embeddings, int n) = 0;

  /// Rows `first` to `last` of the scores.
  virtual void score(int first, int last, Matrix& strip) = 0;

  /// From the gradient in `loss`, after all rows were scored at once: gives the embeddings' gradients, and takes
  /// Adam's step. The n of every call must be the same.
  virtual void learn(kernels::cpu::Loss& loss, AdamStep step, Sides& deltas) = 0;
};

/// Takes its parameters in the order of Weights, and makes them if there are none yet.
std::unique_ptr<TunedScorer> make_scorer(const Architecture& architecture, std::vector<Parameter>& parameters, int rows,
                                         int strip_rows);

/// It covers every architecture in which no matrix multiplies each pair. `data` must outlive the critic.
std::unique_ptr<Critic> make_tuned_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial);

}  // namespace infodim
