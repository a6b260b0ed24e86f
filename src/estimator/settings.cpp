#include "estimator/settings.hpp"

namespace infodim {

const Declarations<Architecture>& Architecture::declared() {
  using A = Architecture;
  static const auto declared =
      Declarations<A>("estimator")
          .choice("critic", &A::critic, {"hybrid"}, "How a pair is scored: `hybrid` is an MLP on both embeddings.")
          .number("kz", &A::kz, 1, 1024, "The size of each embedding.")
          .number("depth", &A::depth, 1, 16, "Hidden layers in each encoder.")
          .number("width", &A::width, 1, 4096, "Units in each of those.")
          .number("head_depth", &A::head_depth, 1, 8,
                  "Hidden layers in the head. More than one takes the plain LibTorch path, which is far slower.")
          .number("head_width", &A::head_width, 1, 1024, "Units in each of those.");
  return declared;
}

const Declarations<Training>& Training::declared() {
  using T = Training;
  static const auto declared =
      Declarations<T>("training")
          .choice("objective", &T::objective, {"symmetric_infonce"}, "The bound that is trained and reported.")
          .also_in("estimator")
          .number("learning_rate", &T::learning_rate, 1e-12, 1e30, "Adam's step size.")
          .number("batch", &T::batch, 2, 4096, "Rows in a step, or all training rows if they are fewer.")
          .number("epochs", &T::epochs, 1, 1e6, "The most passes over the training rows.")
          .number("patience", &T::patience, 0, 1e6,
                  "Stop after so many epochs without a new best; 0 never stops early.")
          .number("smooth", &T::smooth, 1, 101, "Epochs in the running median of the held-out curve.")
          .number("eval_batch", &T::eval_batch, 4, 65536, "The most rows in a block of an evaluation.")
          .also_in("estimator")
          .flag("trace", &T::trace, "Also store the training estimate and the dimension at every epoch.");
  return declared;
}

}  // namespace infodim
