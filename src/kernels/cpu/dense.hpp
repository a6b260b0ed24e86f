// A dense layer's forward pass, backward pass and Adam step, over the first `rows` rows of a batch.
// A `delta` is the loss's gradient before a layer's activation; its rows past `rows` must be zero.
#pragma once

#include "kernels/cpu/matrix.hpp"
#include "kernels/training.hpp"

namespace infodim::kernels::cpu {

enum class Activation { none, leaky_relu };

/// output = activation(input weights + bias). Shapes: rows x in, in x out, 1 x out, rows x out.
void dense_forward(const Matrix& input, const Matrix& weights, const Matrix& bias, Activation activation, int rows,
                   Matrix& output);

/// The delta of the layer before, which gave `input` through `activation`. `transposed` holds the weights, out x in.
void dense_backward(const Matrix& delta, const Matrix& transposed, const Matrix& input, Activation activation, int rows,
                    Matrix& earlier_delta);

/// Takes Adam's step on each tile of the gradient, transpose(input) delta, while that is still in registers.
void dense_learn(const Matrix& input, const Matrix& delta, int rows, AdamStep step, Parameter& weights);

/// Adam's step for a 1 x out parameter whose gradient is the sum of delta's rows.
void bias_learn(const Matrix& delta, int rows, AdamStep step, Parameter& bias);

/// Of the first `rows` rows, rounded up to a multiple of 16.
void transpose(const Matrix& source, int rows, Matrix& target);

}  // namespace infodim::kernels::cpu
