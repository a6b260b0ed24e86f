// `method: neural`: draw the samples, train a critic, and read the information and the spectrum.
#include "data/holdout.hpp"
#include "estimators/neural/make_critic.hpp"
#include "experiment/fresh_tasks.hpp"
#include "experiment/gpu_group.hpp"
#include "experiment/methods/neural_task.hpp"
#include "experiment/neural_teams.hpp"

namespace infodim {
namespace {

void run_together(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  if (tasks.empty()) return;
  const NeuralTask task(tasks[0]);
  (task.is_fresh()                       ? run_fresh
   : has_cuda_path(group_settings(task)) ? run_neural_group
                                         : run_in_teams)(tasks, device, deliver);
}

Record run(const Values& values, const Device& device) {
  if (const NeuralTask task(values); !device.gpu && !task.is_fresh()) {
    const Dataset data = task.source.draw(values, task.held_out, device);
    return task.row(train(*make_critic(data, task.architecture, task.training), data, task.training), data.observables);
  }
  Record row;
  run_together({&values, 1}, device, [&](size_t /*position*/, Record results, const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
    row = std::move(results);
  });
  return row;
}

}  // namespace

Method neural_method() {
  return {.name = "neural",
          .help = "Trains a critic, which gives a lower bound on the information, and a dimension.",
          .revision = 1,
          .settings = settings_of<Architecture, Readings, Training, Holdout>(),
          .results = neural_results(),
          .series = neural_series(),
          .needs = [](const Values& task) { return NeuralTask(task).needs(task); },
          .run = run,
          .run_together = run_together};
}

}  // namespace infodim
