// One trial's critic and optimiser, bound to its data, and what it shows on many rows. The plain LibTorch one is the
// definition of the tuned one.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "estimators/neural/weights.hpp"

namespace infodim {

struct Embeddings {
  std::vector<float> x, y;  ///< [rows][kz]
};

class Critic {
 public:
  virtual ~Critic() = default;

  /// One Adam step on a batch of rows. In a Team, it is taken once every member has been given its rows.
  virtual void step(std::span<const int> rows) = 0;

  /// The objective on the latest step's batch, before the critic learnt from it.
  virtual double step_nats() const = 0;

  /// The objective on one block of at most `eval_batch` rows.
  virtual double information_nats(Rows block) = 0;

  /// [count][count], x by row and y by column, for a block of at most `eval_batch` rows.
  virtual std::vector<float> scores(Rows block) = 0;

  /// Empty if the critic has no encoders.
  virtual Embeddings embed(Rows rows) = 0;

  virtual Weights weights() const = 0;
  virtual void set_weights(const Weights& weights) = 0;

  /// Adam's running mean of the gradient: after the first step, a tenth of that step's gradient.
  virtual Weights momentum() const = 0;
};

/// What a critic starts from. Its data must outlive it.
struct TeamMember {
  const Dataset* data;
  Weights initial;
};

/// Critics of one shape that step in turn, so that they can be one batched model. A member leaves by being reset.
using Team = std::vector<std::unique_ptr<Critic>>;

/// For one CPU core. It covers every architecture in which no matrix multiplies each pair. `data` must outlive it.
std::unique_ptr<Critic> make_tuned_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial);

/// Within this of its ceiling, InfoNCE falls well short of the truth.
inline constexpr double ceiling_margin_bits = 2;

/// The fewest blocks of at most `eval_batch` rows, with sizes that differ by one at most.
std::vector<Rows> evaluation_blocks(Rows rows, int eval_batch);

/// The blocks' estimates, weighted by size.
double information_bits(Critic& critic, Rows rows, int eval_batch);

/// The most that information_bits() can give.
double ceiling_bits(Rows rows, int eval_batch);

/// The centred cross-covariance of the two embeddings of these rows, [kz][kz], summed in double precision.
std::vector<double> cross_covariance(Critic& critic, Rows rows);

}  // namespace infodim
