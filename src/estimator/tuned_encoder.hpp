// One view's side of the tuned critic: its encoder, followed by its half of the head's hidden layer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "estimator/weights.hpp"
#include "kernels/cpu/dense.hpp"
#include "kernels/cpu/signs.hpp"

namespace infodim {

class TunedEncoder {
 public:
  using Matrix = kernels::cpu::Matrix;
  using Parameter = kernels::cpu::Parameter;

  struct Layer {
    Layer(int batch, int inputs, int outputs, kernels::cpu::Activation activation);

    kernels::cpu::Activation activation;
    Parameter weights, bias;
    Matrix transposed;     ///< Workspace for the backward pass.
    Matrix output, delta;  ///< batch x outputs
  };

  TunedEncoder(const View& view, const Architecture& architecture, int batch);

  /// Passes up to `batch` rows through every layer.
  void forward(std::span<const int> rows);

  /// Propagates the last layer's delta back, and takes Adam's step on each layer. The halves of the head's hidden
  /// layer have one bias between them, so one side leaves its own at zero.
  void learn(kernels::AdamStep step, bool owns_head_bias);

  const Matrix& embedding() const { return layers[layers.size() - 2].output; }
  Layer& head_half() { return layers.back(); }

  std::vector<Layer> layers;

 private:
  const View& view_;
  int rows_ = 0;
  std::optional<kernels::cpu::Signs> signs_;  ///< The batch of a binary view,
  std::optional<Matrix> reals_;               ///< or of any other.
};

}  // namespace infodim
