#include "experiment/neural_teams.hpp"

#include <algorithm>
#include <map>

#include "estimator/fresh_trainer.hpp"
#include "estimator/make_critic.hpp"
#include "experiment/gpu_group.hpp"
#include "experiment/neural_task.hpp"

namespace infodim {
namespace {

constexpr size_t most_members = 64;  // The host holds every member's samples.

/// `positions` and `data` are by member.
Conclude delivering(std::span<const Values> tasks, const std::vector<size_t>& positions,
                    const std::vector<const Dataset*>& data, const Deliver& deliver) {
  return [=, &deliver](size_t member, const Estimate& estimate, const std::exception_ptr& failure) {
    deliver_outcome(deliver, positions[member], [&] {
      if (failure) std::rethrow_exception(failure);
      return NeuralTask(tasks[positions[member]]).row(estimate, data[member]->observables);
    });
  };
}

/// For the tasks whose seeds have a stream.
void learn_from(std::map<double, Stream>& streams, std::span<const Values> tasks, const Device& device,
                const Deliver& deliver) {
  std::map<Values, std::vector<size_t>> alike;
  for (size_t position = 0; position < tasks.size(); ++position) {
    Values settings = tasks[position];
    if (device.gpu) settings.erase("seed");
    if (streams.contains(number(tasks[position], "seed"))) alike[settings].push_back(position);
  }
  std::vector<FreshTeam> teams;
  for (const auto& [settings, positions] : alike) {
    const NeuralTask task(tasks[positions[0]]);
    std::vector<const Dataset*> data;
    for (const size_t position : positions) data.push_back(&streams.at(number(tasks[position], "seed")).data);
    teams.push_back({device.gpu ? make_team(data, task.architecture, task.training, device) : Team(),
                     delivering(tasks, positions, data, deliver)});
    if (!device.gpu) teams.back().critics.push_back(make_critic(*data[0], task.architecture, task.training));
  }
  std::vector<Stream*> all;
  all.reserve(streams.size());
  for (auto& [seed, stream] : streams) all.push_back(&stream);
  const Training training = NeuralTask(tasks[0]).training;
  train_on_streams(all, teams, training.batch, training.steps);
}

}  // namespace

void run_fresh(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  std::map<double, const Values*> by_seed;
  for (const Values& task : tasks) by_seed[number(task, "seed")] = &task;
  std::map<double, Stream> streams;
  for (const auto& [seed, task] : by_seed) {
    streams.emplace(seed, source_of(*task).stream(*task));
    if (streams.size() < most_members && seed != by_seed.rbegin()->first) continue;
    learn_from(streams, tasks, device, deliver);
    streams.clear();
  }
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
