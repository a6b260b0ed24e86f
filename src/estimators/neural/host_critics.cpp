#include "estimators/neural/host_critics.hpp"
#include "data/lattices.hpp"

#include "base/interrupt.hpp"
#include "estimators/neural/evaluation.hpp"

namespace infodim {

HostCritics::HostCritics(const GroupSettings& settings, int slots, MakeTeam make_team)
    : CriticGroup(settings, slots), make_team_(std::move(make_team)), slots_(slots) {}

void HostCritics::start(const std::vector<std::shared_ptr<Dataset>>& data) {
  std::vector<TeamMember> members;
  for (const auto& own : data) {
    if (own) members.push_back({own.get(), initial_weights(settings.architecture, *own)});
  }
  if (members.empty()) return;
  Team team = make_team_(members, settings.architecture, settings.training);
  for (size_t slot = 0, member = 0; slot < data.size(); ++slot) {
    if (data[slot]) slots_[slot] = {data[slot], std::move(team[member++])};
  }
}

std::vector<Drawn> HostCritics::load(const FiniteTrials& trials, size_t first, const std::vector<int>& free) {
  slots_ = std::vector<Slot>(slots);
  std::vector<std::shared_ptr<Dataset>> data(slots);
  std::vector<Drawn> drawn;
  for (const int slot : free) {
    try {
      data[slot] = std::make_shared<Dataset>(trials.draw(first + drawn.size()));
      drawn.push_back({data[slot]->origin, data[slot]->observables, nullptr, data[slot]->stretches});
    } catch (const std::runtime_error&) {
      drawn.push_back({.failure = std::current_exception()});
    }
  }
  start(data);
  return drawn;
}

void HostCritics::cut_anew(int slot, Rows rows, uint32_t round) { infodim::cut_anew(*slots_[slot].data, rows, round); }

void HostCritics::train_steps(const std::vector<int>& chosen, int steps) {
  for (int slot = 0; slot < slots; ++slot) {
    if (std::ranges::count(chosen, slot) == 0) slots_[slot].critic.reset();  // The team would wait for it.
  }
  const size_t batch = settings.training.batch_rows(settings.train_rows);
  for (int step = 0; step < steps; ++step) {
    throw_if_interrupted();
    for (const int slot : chosen) slots_[slot].critic->step(std::span(slots_[slot].order).subspan(step * batch, batch));
    if (!settings.is_fresh()) continue;
    for (const int slot : chosen) slots_[slot].step_nats.push_back(slots_[slot].critic->step_nats());
  }
}

std::vector<Measurement> HostCritics::measure(const std::vector<int>& chosen, Rows rows, Measure what) {
  std::vector<Measurement> found(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) {
    Critic& critic = *slots_[chosen[i]].critic;
    if (what != Measure::covariance) found[i].bits = information_bits(critic, rows, settings.training.eval_batch);
    if (what != Measure::bits) found[i].covariance = cross_covariance(critic, rows);
  }
  return found;
}

}  // namespace infodim
