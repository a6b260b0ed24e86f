// How a group of same-shaped critics lies in the GPU's memory. Each has a slot, and every array a part for each slot.
// A launch works on a list of slots, so a trial that has stopped costs nothing.
#pragma once

#include "kernels/adam.hpp"
#include "kernels/cuda/views.hpp"

namespace infodim::kernels::cuda {

template <class Item>
struct PerSlot {
  Item* items = nullptr;
  size_t count = 0;  ///< For each slot.
};

template <class Item>
INFODIM_ANY_DEVICE Item* of_slot(const PerSlot<Item>& array, int slot) {
  return array.items + slot * array.count;
}

/// Where a trial stands. It is counted on the GPU, since a graph replays the same arguments every time.
struct Progress {
  double steps;
  AdamStep adam;
};

/// Sums over rows for one entry of the cross-covariance, taken about the first row.
struct Moments {
  double products, x_sum, y_sum;
  float x_first, y_first;
};

/// A dense layer of one side. The last is that side's half of the head's hidden layer.
struct Layer {
  int inputs, outputs;
  int input_column;  ///< In Group::outputs; unused by the first layer, which reads the view.
  int column;        ///< Of its outputs, of their deltas, and of its biases.
  size_t weights;    ///< Where its [inputs][padded(outputs)] start among the parameters.
};

/// The layers of both sides at one depth, which are launched together.
struct LayerPair {
  Layer x, y;
  bool first, activated, input_activated;
};

/// The rows of the views that pass through the critics: `count` from `first` on, or else each trial's current batch.
struct Batch {
  int count, first = -1;
};

/// In training, a first layer with more inputs than this is summed in parts of so many, each by a block of its own.
/// The parts depend on the shape alone, so a trial's rounding does not depend on its company.
inline constexpr int inputs_per_part = 1024;

inline int first_layer_parts(int x_inputs, int y_inputs) {
  return ((x_inputs > y_inputs ? x_inputs : y_inputs) + inputs_per_part - 1) / inputs_per_part;
}

struct Group {
  const int* slots;  ///< Those to work on.
  int count;

  /// All layers' units side by side. The head's output weights w come first, and are treated as biases, with the terms
  /// of their gradient for deltas: x's at the start and y's at the very end. Just before that end is y's half of the
  /// head, whose biases stay zero.
  int columns;
  int hidden;  ///< The head's units, padded.
  int batch, batches_per_epoch;
  double learning_rate;

  DeviceView x, y;                       ///< Their shapes; the cells are below.
  PerSlot<uint32_t> x_cells, y_cells;    ///< See DeviceView.
  PerSlot<float> value, mean, variance;  ///< The parameters, `columns` biases and then the weights, and Adam's state.
  PerSlot<float> outputs;                ///< [rows][columns]
  PerSlot<float> deltas;                 ///< [batch][columns]: the loss's gradient before each unit's activation.
  PerSlot<float> part_sums;              ///< [first_layer_parts()][2][batch][padded(outputs)], if there are several.
  PerSlot<int> order;                    ///< Of the training rows, in this epoch.
  PerSlot<Progress> progress;
  PerSlot<float> scores;      ///< [2][batch][batch]: x by row, and then its transpose.
  PerSlot<float> log_sums;    ///< [2][n]: the log-sum-exp of each row of the scores, then of each column.
  PerSlot<float> diagonal;    ///< [n]
  PerSlot<double> nats;       ///< The information, summed over blocks.
  PerSlot<double> step_nats;  ///< Each step's estimate on its own batch, unless this is empty.
  PerSlot<Moments> moments;   ///< [kz][kz]
};

}  // namespace infodim::kernels::cuda
