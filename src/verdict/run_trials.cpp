#include "verdict/run_trials.hpp"

#include "base/thread_pool.hpp"
#include "estimators/chain_rule/chain_rule.hpp"

namespace infodim::verdict {
namespace {

/// The trials have one shape. `receive` gets their places among them.
void run_group(const Study& study, std::span<const Trial> trials, const Device& device, const Receiver& receive) {
  if (study.choices.chain_rule) {
    const ChainRuleEstimate found = estimate_on_split(study.dataset(trials[0]), device);
    return receive(0, {.mi_bits = found.mi_bits, .mi_test_bits = found.mi_test_bits}, nullptr);
  }
  const int rows = study.train_rows(trials[0].kind);
  const Shape shape{rows + study.held_out, study.pairs.x.width(), study.pairs.y.width()};
  estimate_each({shape, rows, study.architecture, study.training(trials[0].kind)},
                {.count = trials.size(),
                 .draw = [&](size_t i) { return study.dataset(trials[i]); },
                 .keep_weights = trials.data() == study.trials.data()},
                device, receive);
}

}  // namespace

std::vector<Estimate> run_trials(const Study& study, const Device& device, int threads,
                                 const std::function<void(const Trial&)>& ended) {
  const std::span<const Trial> trials = study.trials;
  const bool batched = device.gpu && !study.choices.chain_rule;
  std::vector<Estimate> estimates(trials.size());
  std::mutex mutex;
  ThreadPool pool(device.gpu ? 1 : std::min<size_t>(threads, trials.size()), node_memory_bytes());
  for (size_t first = 0, last = 1; first < trials.size(); first = last++) {
    const int rows = study.train_rows(trials[first].kind);
    while (batched && last < trials.size() && study.train_rows(trials[last].kind) == rows) ++last;
    pool.add(0, [&, first, last](bool /*alone*/) {
      run_group(study, trials.subspan(first, last - first), device,
                [&](size_t i, Estimate estimate, const auto& failure) {
                  if (failure) std::rethrow_exception(failure);
                  if (first + i > 0) estimate.weights.clear();
                  estimates[first + i] = std::move(estimate);
                  const std::scoped_lock lock(mutex);
                  ended(trials[first + i]);
                });
    });
  }
  while (!pool.wait(std::chrono::seconds(1)).idle) {
  }
  return estimates;
}

}  // namespace infodim::verdict
