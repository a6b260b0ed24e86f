// `method: variational`: the bottleneck by a trained encoder and decoder.
#include <cmath>
#include <stdexcept>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "data/dataset.hpp"
#include "data/sources/worked_example.hpp"
#include "estimators/neural/finite_loop.hpp"
#include "estimators/neural/libtorch_module.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

const Declarations<Variational>& declared() {
  using V = Variational;
  static const auto declared =
      Declarations<V>("estimator")
          .number("beta", &V::beta, 1e-6, 1e6, "The weight of the relevance against the rate.")
          .required()
          .number("kz", &V::kz, 1, 1024, "The size of the code.")
          .number("width", &V::width, 1, 4096, "Units in the two hidden layers of the encoder, and of the decoder.")
          .number("learning_rate", &V::learning_rate, 1e-12, 1e30, "Adam's step size.")
          .number("batch", &V::batch, 2, 4096, "Rows in a step.")
          .number("epochs", &V::epochs, 1, 1e6, "Passes over the training rows.");
  return declared;
}

Needs variational_needs(const Values& task) {
  if (text(task, "source") != "worked_example")
    throw BadSetting("method", "method: variational needs source: worked_example");
  const Shape shape = source_of(task).shape(task);
  const Variational settings = declared().read(task);
  const int held_out = Holdout::declared().read(task).rows_of(shape);
  return {1e-5 * settings.epochs * (shape.rows - held_out), 1e8 + shape.bytes() + 16.0 * held_out * settings.width};
}

Weights initial_networks(const Variational& settings, const Dataset& data) {
  const auto network = [&](int inputs, int outputs, Key key) {
    return initial_weights({.critic = CriticKind::separable, .kz = outputs, .width = settings.width, .siamese = true},
                           inputs, inputs, key);
  };
  Weights layers = network(data.x.width, 2 * settings.kz, data.origin);
  std::ranges::move(network(settings.kz, WorkedExample::labels, stream(data.origin, Purpose::map)),
                    std::back_inserter(layers));
  return layers;
}

Record run_variational(const Values& task, const Device& device) {
  const Source& source = source_of(task);
  const Variational settings = declared().read(task);
  const Dataset data = source.draw(task, Holdout::declared().read(task).rows_of(source.shape(task)), device);
  const auto [rate, cross_entropy] =
      libtorch().train_variational(data, settings, initial_networks(settings, data), device, [&](int epoch) {
        throw_if_interrupted();
        return epoch_order(data.train_rows, data.origin, epoch);
      });
  if (!std::isfinite(rate + cross_entropy)) throw std::runtime_error("training diverged; lower learning_rate");
  const double relevance = std::log(WorkedExample::labels) - cross_entropy;
  return {{{"rate", rate}, {"relevance", relevance}, {"lagrangian", rate - settings.beta * relevance}}};
}

}  // namespace

Method variational_method() {
  std::vector<Setting> settings = declared().settings();
  for (Setting& setting : std::span(settings).last(3)) setting.section = "training";
  settings.push_back(setting_of<Holdout>("test"));
  return {.name = "variational",
          .help = "The variational bottleneck on `source: worked_example`, with the weight 1/β on its rate.",
          .revision = 1,
          .settings = settings,
          .defaults = {{"N", 40'000.0}, {"test", 0.5}},
          .results = {{"rate", "nats", "I(X;T); for `variational`, an upper bound from the held-out rows."},
                      {"relevance", "nats", "I(X;C); for `variational`, a lower bound from the held-out rows."},
                      {"lagrangian", "nats", "rate − β relevance."}},
          .needs = variational_needs,
          .run = run_variational};
}

}  // namespace infodim
