// `method: neural`: draw the samples, train a critic, and read the information and the spectrum.
#include "data/holdout.hpp"
#include "estimator/libtorch_module.hpp"
#include "estimator/tuned_critic.hpp"
#include "experiment/neural_task.hpp"

namespace infodim {
namespace {

Record run(const Values& values, const Device& device) {
  const NeuralTask task(values);
  const Dataset data = task.source.draw(values, task.held_out, device);
  const Weights initial = initial_weights(task.architecture, data.x.width, data.y.width, data.origin);
  const std::unique_ptr<Critic> critic =
      has_tuned_path(task.architecture) && !device.gpu
          ? make_tuned_critic(data, task.architecture, task.training, initial)
          : libtorch().make_plain_critic(data, task.architecture, task.training, initial, device, Precision::float32);
  return task.row(train(*critic, data, task.training), data.observables);
}

std::vector<Setting> settings() {
  std::vector<Setting> all;
  for (const auto* part :
       {&Architecture::declared().settings(), &Training::declared().settings(), &Holdout::declared().settings()}) {
    all.insert(all.end(), part->begin(), part->end());
  }
  return all;
}

}  // namespace

Method neural_method() {
  return {.name = "neural",
          .help = "Trains a critic, which gives a lower bound on the information, and a dimension.",
          .revision = 1,
          .settings = settings(),
          .results = neural_results(),
          .series = neural_series(),
          .needs = [](const Values& task) { return NeuralTask(task).needs(task); },
          .run = run};
}

}  // namespace infodim
