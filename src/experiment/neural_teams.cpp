#include "experiment/neural_teams.hpp"

#include <algorithm>

#include "estimators/neural/make_critic.hpp"
#include "experiment/gpu_group.hpp"
#include "experiment/methods/neural_task.hpp"

namespace infodim {

Conclude delivering(std::span<const Values> tasks, const std::vector<size_t>& positions,
                    const std::vector<const Dataset*>& data, const Deliver& deliver) {
  return [=, &deliver](size_t member, const Estimate& estimate, const std::exception_ptr& failure) {
    deliver_outcome(deliver, positions[member], [&] {
      if (failure) std::rethrow_exception(failure);
      return NeuralTask(tasks[positions[member]]).row(estimate, data[member]->observables);
    });
  };
}

void run_in_teams(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  const NeuralTask task(tasks[0]);
  const size_t members = std::clamp<double>(node_memory_bytes() / 8 / task.shape.bytes(), 1, most_members);
  for (size_t first = 0; first < tasks.size(); first += members) {
    std::vector<Dataset> data;
    std::vector<size_t> positions;
    for (size_t position = first; position < std::min(first + members, tasks.size()); ++position) {
      try {
        data.push_back(task.source.draw(tasks[position], task.held_out, device));
        positions.push_back(position);
      } catch (const std::runtime_error&) {
        deliver(position, {}, std::current_exception());
      }
    }
    if (data.empty()) continue;
    std::vector<const Dataset*> places(data.size());
    std::ranges::transform(data, places.begin(), [](const Dataset& own) { return &own; });
    Team team = make_team(places, task.architecture, task.training, device);
    train(team, data, task.training, delivering(tasks, positions, places, deliver));
  }
}

}  // namespace infodim
