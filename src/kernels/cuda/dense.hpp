// The dense layers of a group of critics, on tensor cores: operands rounded to TF32, and everything else in fp32.
#pragma once

#include "kernels/cuda/group.hpp"

namespace infodim::kernels::cuda {

/// Counts a step, which also moves each trial on to its next batch.
void begin_step(const Group& group);

void forward(const Group& group, const LayerPair& layers, Batch batch);

/// From the deltas of these layers to those of the layers before.
void backward(const Group& group, const LayerPair& layers);

/// An Adam step on each tile of the weights, as soon as its gradient is summed. No gradient is ever stored.
void learn(const Group& group, const LayerPair& layers);

/// An Adam step on every bias, and on the head's output weights.
void bias_learn(const Group& group);

/// Fills [rows][padded(columns)] with numbers uniform within `bound`: the words of Random(key, part), from `skip` on.
struct UniformFill {
  float* to;
  int rows, columns;
  float bound;
  Key key;
  uint32_t part;
  size_t skip = 0;
};

void fill_uniform(const UniformFill& fill);

}  // namespace infodim::kernels::cuda
