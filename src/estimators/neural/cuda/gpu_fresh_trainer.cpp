#include "estimators/neural/cuda/gpu_fresh_trainer.hpp"

#include <deque>
#include <future>
#include <numeric>

#include "estimators/neural/cuda/gpu_critics.hpp"
#include "estimators/neural/fresh_trainer.hpp"

namespace infodim {

void train_on_gpu_streams(std::span<const GpuStream> streams, std::span<const GpuFreshTeam> teams) {
  const int batch = teams[0].training.batch, steps = teams[0].training.steps;
  const int steps_at_once = std::max(spectrum_rows / batch, 1);
  const Shape shape{0, streams[0].empty.x.width, streams[0].empty.y.width};
  std::vector<int> in_turn(steps_at_once * batch);
  std::iota(in_turn.begin(), in_turn.end(), 0);

  // Every group has a slot for each stream, and all read the views of the first.
  std::deque<GpuCritics> groups;
  for (const GpuFreshTeam& team : teams) {
    const GroupSettings settings{shape, steps_at_once * batch, team.architecture, team.training};
    GpuCritics& group = groups.emplace_back(settings, streams.size(), groups.empty() ? nullptr : &groups.front());
    for (const int slot : team.streams) {
      group.start(slot, streams[slot].empty.origin);
      group.set_order(slot, in_turn);
    }
  }
  const auto refill = [&](int rows) {
    std::vector<std::future<void>> prepared;  // On all cores, while the GPU takes the steps before.
    for (const GpuStream& stream : streams) prepared.push_back(std::async(std::launch::async, stream.prepare, rows));
    for (std::future<void>& own : prepared) own.get();
    for (int slot = 0; slot < std::ssize(streams); ++slot) streams[slot].form(groups.front().views(slot));
  };

  for (int done = 0; done < steps; done += steps_at_once) {
    const int count = std::min(steps_at_once, steps - done);
    refill(count * batch);
    for (size_t t = 0; t < teams.size(); ++t) groups[t].train_steps(teams[t].streams, count);
  }

  refill(spectrum_rows);
  for (size_t t = 0; t < teams.size(); ++t) {
    const std::vector<int>& slots = teams[t].streams;
    const std::vector<Measurement> found = groups[t].measure(slots, {0, spectrum_rows}, Measure::covariance);
    for (size_t i = 0; i < slots.size(); ++i) {
      teams[t].conclude(i, fresh_estimate(groups[t].step_nats(slots[i]), found[i].covariance), nullptr);
    }
  }
}

}  // namespace infodim
