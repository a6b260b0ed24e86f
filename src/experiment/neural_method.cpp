// `method: neural`: draw the samples, train a critic, and read the information and the spectrum.
#include "data/holdout.hpp"
#include "estimator/libtorch_module.hpp"
#include "estimator/tuned_critic.hpp"
#include "experiment/gpu_group.hpp"
#include "experiment/neural_task.hpp"

namespace infodim {
namespace {

/// On a CPU, or through LibTorch.
Record run_alone(const Values& values, const Device& device) {
  const NeuralTask task(values);
  const Dataset data = task.source.draw(values, task.held_out, device);
  const Weights initial = initial_weights(task.architecture, data.x.width, data.y.width, data.origin);
  const std::unique_ptr<Critic> critic =
      has_tuned_path(task.architecture)
          ? make_tuned_critic(data, task.architecture, task.training, initial)
          : libtorch().make_plain_critic(data, task.architecture, task.training, initial, device, Precision::float32);
  return task.row(train(*critic, data, task.training), data.observables);
}

void run_together(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  if (tasks.empty()) return;
  if (has_tuned_path(NeuralTask(tasks[0]).architecture)) {
    run_neural_group(tasks, device, deliver);
    return;
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    deliver_outcome(deliver, i, [&] { return run_alone(tasks[i], device); });
  }
}

Record run(const Values& values, const Device& device) {
  if (!device.gpu) return run_alone(values, device);
  Record row;
  run_together({&values, 1}, device, [&](size_t /*position*/, Record results, const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
    row = std::move(results);
  });
  return row;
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
          .run = run,
          .run_together = run_together};
}

}  // namespace infodim
