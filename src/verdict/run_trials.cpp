#include "verdict/run_trials.hpp"

#include <atomic>
#include <future>
#include <mutex>

#include "estimators/chain_rule/chain_rule.hpp"
#include "estimators/neural/cuda/gpu_check.hpp"
#include "estimators/neural/cuda/gpu_trainer.hpp"
#include "estimators/neural/make_critic.hpp"

namespace infodim::verdict {
namespace {

Estimate run_alone(const Study& study, const Trial& trial, const Device& device) {
  const Dataset data = study.dataset(trial);
  if (study.choices.chain_rule) {
    const ChainRuleEstimate found = estimate_on_split(data, device);
    return {.mi_bits = found.mi_bits, .mi_test_bits = found.mi_test_bits};
  }
  const Training training = study.training(trial.kind);
  return train(*make_critic(data, study.architecture, training), data, training);
}

/// The trials have one shape. `conclude` gets their places among them.
void run_on_gpu(const Study& study, std::span<const Trial> trials, const Device& device, const Conclude& conclude) {
  const int train_rows = study.train_rows(trials[0].kind);
  const auto [x, y] = study.sides(trials[0]);
  const GroupSettings settings{{train_rows + study.held_out, x.width(), y.width()},
                               train_rows,
                               study.architecture,
                               study.training(trials[0].kind)};
  if (!has_cuda_path(settings)) {
    std::vector<Dataset> data;
    std::vector<const Dataset*> places;
    data.reserve(trials.size());
    for (const Trial& trial : trials) places.push_back(&data.emplace_back(study.dataset(trial)));
    Team team = make_team(places, settings.architecture, settings.training, device);
    return train(team, data, settings.training, conclude);
  }
  GpuCritics critics(settings, slots_for(settings, trials.size(), 0.9));
  const auto draw = [&](size_t first, std::span<const GpuViews> views) {
    std::vector<Drawn> drawn;
    for (const GpuViews& own : views) drawn.push_back(upload(study.dataset(trials[first + drawn.size()]), own));
    return drawn;
  };
  train_group(critics, {trials.size(), draw, [&](const TrialOutcome& outcome) {
                          conclude(outcome.trial, outcome.estimate, outcome.failure);
                        }});
}

}  // namespace

std::vector<Estimate> run_trials(const Study& study, const Device& device, int threads,
                                 const std::function<void(const Trial&)>& ended) {
  const std::span<const Trial> trials = study.trials;
  std::vector<Estimate> estimates(trials.size());
  if (device.gpu && !study.choices.chain_rule) {
    use_checked_gpu(*device.gpu);
    for (size_t first = 0, last = 0; first < trials.size(); first = last) {
      while (last < trials.size() && study.train_rows(trials[last].kind) == study.train_rows(trials[first].kind))
        ++last;
      run_on_gpu(study, trials.subspan(first, last - first), device,
                 [&](size_t i, Estimate estimate, const std::exception_ptr& failure) {
                   if (failure) std::rethrow_exception(failure);
                   estimates[first + i] = std::move(estimate);
                   ended(trials[first + i]);
                 });
    }
    return estimates;
  }
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  const auto work = [&] {
    for (size_t i = 0; (i = next++) < trials.size();) {
      estimates[i] = run_alone(study, trials[i], device);
      const std::scoped_lock lock(mutex);
      ended(trials[i]);
    }
  };
  std::vector<std::future<void>> workers(device.gpu ? 1 : std::min<size_t>(threads, trials.size()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return estimates;
}

}  // namespace infodim::verdict
