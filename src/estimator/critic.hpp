// One trial's critic and optimiser, bound to its data. The plain LibTorch one is the definition of the tuned one.
#pragma once

#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "estimator/weights.hpp"

namespace infodim {

struct Embeddings {
  std::vector<float> x, y;  ///< [rows][kz]
};

class Critic {
 public:
  virtual ~Critic() = default;

  /// One Adam step on a batch of rows.
  virtual void step(std::span<const int> rows) = 0;

  /// The objective on one block of at most `eval_batch` rows.
  virtual double information_nats(Rows block) = 0;

  /// [count][count], x by row and y by column, for a block of at most `eval_batch` rows.
  virtual std::vector<float> scores(Rows block) = 0;

  virtual Embeddings embed(Rows rows) = 0;

  virtual Weights weights() const = 0;
  virtual void set_weights(const Weights& weights) = 0;

  /// Adam's running mean of the gradient: after the first step, a tenth of that step's gradient.
  virtual Weights momentum() const = 0;
};

}  // namespace infodim
