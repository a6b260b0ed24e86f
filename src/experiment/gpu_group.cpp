#include "experiment/gpu_group.hpp"

#include <new>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimators/neural/cuda/gpu_check.hpp"
#include "estimators/neural/cuda/gpu_trainer.hpp"

namespace infodim {

GroupSettings group_settings(const NeuralTask& task) {
  return {task.shape, task.train_rows(), task.architecture, task.training};
}

void run_neural_group(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  use_checked_gpu(*device.gpu);
  const NeuralTask task(tasks[0]);
  const GroupSettings settings = group_settings(task);
  GpuCritics critics(settings, slots_for(settings, tasks.size(), group_memory_share));
  const auto draw = [&](size_t first, std::span<const GpuViews> views) {
    const auto part = tasks.subspan(first, views.size());
    if (task.source.draw_on_gpu) return task.source.draw_on_gpu(part, task.held_out, views, device);
    std::vector<Drawn> drawn;
    for (size_t i = 0; i < part.size(); ++i) {
      try {
        drawn.push_back(upload(task.source.draw(part[i], task.held_out, device), views[i]));
      } catch (const BadInput&) {
        drawn.push_back({.failure = std::current_exception()});
      }
    }
    return drawn;
  };
  const auto deliver_row = [&](TrialOutcome outcome) {
    deliver_outcome(deliver, outcome.trial, [&] {
      if (outcome.failure) std::rethrow_exception(outcome.failure);
      return task.row(outcome.estimate, std::move(outcome.observables));
    });
  };
  train_group(critics, {tasks.size(), draw, deliver_row});
}

void deliver_outcome(const Deliver& deliver, size_t position, const std::function<Record()>& make_row) {
  Record row;
  std::exception_ptr failure;
  try {
    row = make_row();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  deliver(position, std::move(row), failure);
}

}  // namespace infodim
