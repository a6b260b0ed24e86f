#include "experiment/fresh_tasks.hpp"

#include <map>

#include "estimators/neural/cuda/gpu_check.hpp"
#include "estimators/neural/cuda/gpu_fresh_trainer.hpp"
#include "estimators/neural/fresh_trainer.hpp"
#include "estimators/neural/make_critic.hpp"
#include "experiment/gpu_group.hpp"
#include "experiment/neural_teams.hpp"

namespace infodim {
namespace {

/// Tasks that share their samples, and have no more than most_members seeds.
class FreshTasks {
 public:
  FreshTasks(std::span<const Values> tasks, const Deliver& deliver) : tasks_(tasks), deliver_(deliver) {}

  /// Those that differ only in their seed can be one batched model.
  void add(size_t position, bool batched) {
    Values settings = tasks_[position];
    if (batched) settings.erase("seed");
    teams_[settings].push_back(position);
    if (stream_of_seed_.try_emplace(seed_at(position), drawers_.size()).second) drawers_.push_back(&tasks_[position]);
  }

  void run_as_critics(const Device& device) const {
    if (teams_.empty()) return;
    std::vector<Stream> streams;
    for (const Values* task : drawers_) {
      const Source& source = source_of(*task);
      streams.push_back(device.gpu ? fetched(source.stream_on_gpu(*task)) : source.stream(*task));
    }
    std::vector<FreshTeam> teams;
    for (const auto& [settings, positions] : teams_) {
      const NeuralTask task(tasks_[positions[0]]);
      std::vector<const Dataset*> data;
      for (const size_t position : positions) data.push_back(&streams[stream_at(position)].data);
      teams.push_back({device.gpu ? make_team(data, task.architecture, task.training, device) : Team(),
                       delivering(tasks_, positions, data, deliver_)});
      if (!device.gpu) teams.back().critics.push_back(make_critic(*data[0], task.architecture, task.training));
    }
    const Training training = NeuralTask(tasks_[0]).training;
    train_on_streams(streams, teams, training.batch, training.steps);
  }

  void run_in_cuda_kernels() const {
    if (teams_.empty()) return;
    std::vector<GpuStream> streams;
    streams.reserve(drawers_.size());
    for (const Values* task : drawers_) streams.push_back(source_of(*task).stream_on_gpu(*task));
    std::vector<GpuFreshTeam> teams;
    for (const auto& [settings, positions] : teams_) {
      const NeuralTask task(tasks_[positions[0]]);
      std::vector<int> own_streams;
      std::vector<const Dataset*> data;
      for (const size_t position : positions)
        data.push_back(&streams[own_streams.emplace_back(stream_at(position))].empty);
      teams.push_back({task.architecture, task.training, own_streams, delivering(tasks_, positions, data, deliver_)});
    }
    train_on_gpu_streams(streams, teams);
  }

 private:
  double seed_at(size_t position) const { return number(tasks_[position], "seed"); }
  int stream_at(size_t position) const { return stream_of_seed_.at(seed_at(position)); }

  std::span<const Values> tasks_;
  const Deliver& deliver_;
  std::map<Values, std::vector<size_t>> teams_;
  std::vector<const Values*> drawers_;  ///< A task of each seed, by stream.
  std::map<double, int> stream_of_seed_;
};

}  // namespace

void run_fresh(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  if (device.gpu) use_checked_gpu(*device.gpu);
  std::map<double, std::vector<size_t>> by_seed;
  for (size_t position = 0; position < tasks.size(); ++position) {
    by_seed[number(tasks[position], "seed")].push_back(position);
  }
  for (auto seed = by_seed.begin(); seed != by_seed.end();) {
    FreshTasks in_kernels(tasks, deliver), others(tasks, deliver);
    for (size_t seeds = 0; seeds < most_members && seed != by_seed.end(); ++seeds, ++seed) {
      for (const size_t position : seed->second) {
        const bool has_kernels = device.gpu && has_cuda_path(group_settings(NeuralTask(tasks[position])));
        (has_kernels ? in_kernels : others).add(position, device.gpu.has_value());
      }
    }
    in_kernels.run_in_cuda_kernels();
    others.run_as_critics(device);
  }
}

}  // namespace infodim
