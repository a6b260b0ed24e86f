// An encoder of the tuned critic, and the dense layer from which it is made.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "estimators/neural/settings.hpp"
#include "kernels/cpu/dense.hpp"
#include "kernels/cpu/signs.hpp"

namespace infodim {

using kernels::AdamStep;
using kernels::cpu::Matrix;
using kernels::cpu::Parameter;

/// Passes a layer's delta back to its input, which `activation` gave, and then takes Adam's step on its weights.
/// `transposed` is a workspace, outputs x inputs.
void learn_layer(const Matrix& input, kernels::cpu::Activation activation, const Matrix& delta, int rows, AdamStep step,
                 Parameter& weights, Matrix& transposed, Matrix& input_delta);

class TunedEncoder {
 public:
  /// A siamese encoder has both views, and stacks their rows. They must outlive it.
  TunedEncoder(std::vector<const View*> views, const Architecture& architecture, int batch);

  /// Of up to `batch` rows of each view.
  const Matrix& embed(std::span<const int> rows);

  /// Where learn() expects the gradient with respect to the latest embedding.
  Matrix& delta() { return layers_.back().delta; }
  void learn(AdamStep step);

  /// Each layer's weights, and then its bias.
  std::vector<Parameter*> parameters();

 private:
  struct Layer {
    Layer(int rows, int inputs, int outputs, kernels::cpu::Activation activation);

    kernels::cpu::Activation activation;
    Parameter weights, bias;
    Matrix transposed;     ///< Workspace for the backward pass.
    Matrix output, delta;  ///< rows x outputs
  };

  std::vector<const View*> views_;
  std::vector<Layer> layers_;
  int rows_ = 0;
  std::optional<kernels::cpu::Signs> signs_;  ///< The batch of one binary view,
  std::optional<Matrix> reals_;               ///< or of any other.
  std::vector<float> row_;
};

}  // namespace infodim
