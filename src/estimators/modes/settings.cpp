#include "estimators/modes/settings.hpp"

namespace infodim::modes {

const Declarations<Settings>& Settings::declared() {
  using S = Settings;
  static const auto declared =
      Declarations<S>("estimator")
          .number("kz", &S::kz, 1, 128, "The size of the embedding: the modes that are learnt.")
          .number("depth", &S::depth, 1, 16, "Hidden layers in the encoder.")
          .number("width", &S::width, 1, 4096, "Units in each of those.")
          .number("learning_rate", &S::learning_rate, 1e-12, 1, "Adam's step size, at the peak of its one cycle.")
          .number("batch", &S::batch, 64, 4096, "Slices in a step.")
          .number("steps", &S::steps, 1, 1e6, "Batches that train the encoder.");
  return declared;
}

}  // namespace infodim::modes
