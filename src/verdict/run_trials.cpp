// Trains the trials of studies.
#include "base/interrupt.hpp"
#include "base/thread_pool.hpp"
#include "estimators/chain_rule/chain_rule.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {
namespace {

/// Trials of one shape, and where their estimates go.
struct Job {
  const Study* study;
  std::span<const Trial> trials;
  Estimate* estimates;

  double cost_of_one() const { return study->train_rows(trials[0].kind) * (trials[0].kind == Kind::null ? 0.5 : 1); }

  void run(const Device& device, const std::function<void()>& ended) const {
    const bool is_plain = !study->choices.is_control && study->pairs.given.empty();
    const auto keeps_weights = [&](size_t i) { return is_plain && &trials[i] < study->trials.data() + folds; };
    const Receiver receive = [&](size_t i, Estimate estimate, const std::exception_ptr& failure) {
      if (failure) std::rethrow_exception(failure);
      if (!keeps_weights(i)) estimate.critic.weights.clear();
      estimates[i] = std::move(estimate);
      ended();
    };
    if (study->choices.chain_rule) {
      const ChainRuleEstimate found = estimate_on_split(study->dataset(trials[0]), device);
      return receive(0,
                     {.mi_bits = found.mi_bits,
                      .mi_test_bits = found.mi_test_bits,
                      .observables = {{fit_error, found.mi_error_bits}}},
                     nullptr);
    }
    const Pairs& pairs = study->pairs;
    const int rows = study->train_rows(trials[0].kind);
    const Shape shape{rows + study->held_out, pairs.x.width(), pairs.y.width() + pairs.given_width()};
    estimate_each({shape, rows, study->architecture, study->training(trials[0].kind)},
                  {.count = trials.size(),
                   .draw = [&](size_t i) { return study->dataset(trials[i]); },
                   .keep_weights = keeps_weights(0),
                   .read_dimension = is_plain && (trials[0].kind == Kind::real || trials[0].kind == Kind::half)},
                  device, receive);
  }
};

void add_jobs(const Study& study, bool batched, std::vector<Estimate>& estimates, std::vector<Job>& jobs) {
  const std::span<const Trial> trials = study.trials;
  estimates.resize(trials.size());
  for (size_t first = 0, last = 1; first < trials.size(); first = last++) {
    const int rows = study.train_rows(trials[first].kind);
    while (batched && last < trials.size() && study.train_rows(trials[last].kind) == rows) ++last;
    jobs.push_back({&study, trials.subspan(first, last - first), &estimates[first]});
  }
}

/// I(X;Y|Z) = I(X;Y,Z) - I(X;Z), fold by fold, so that most of the sampling error cancels.
void subtract(const Study& baseline, std::span<const Estimate> alone, const Trial& trial, Estimate& joint) {
  double count = 0, bits = 0, test_bits = 0;
  for (size_t i = 0; i < alone.size(); ++i) {
    const Trial& other = baseline.trials[i];
    if (other.fold != trial.fold || other.kind != (trial.kind == Kind::null ? Kind::real : trial.kind)) continue;
    ++count;
    bits += alone[i].mi_bits;
    test_bits += alone[i].mi_test_bits;
  }
  joint = {.mi_bits = joint.mi_bits - bits / count,
           .mi_test_bits = joint.mi_test_bits - test_bits / count,
           .test_ceiling_bits = joint.test_ceiling_bits - test_bits / count,
           .observables = joint.observables,
           .is_linear = joint.is_linear};
}

}  // namespace

void in_parallel(size_t count, int threads, const std::function<void(size_t)>& work) {
  ThreadPool pool(std::min<size_t>(threads, count), node_memory_bytes());
  for (size_t i = 0; i < count; ++i) pool.add(0, [&, i](bool /*alone*/) { work(i); });
  while (!pool.wait(std::chrono::seconds(1)).idle) {
  }
  throw_if_interrupted();  // The pool then drops its work.
}

std::vector<std::vector<Estimate>> Trainer::run(std::span<const Study> studies) const {
  std::vector<std::vector<Estimate>> estimates(studies.size()), alone(studies.size());
  std::map<size_t, Study> baselines;
  std::vector<Job> jobs;
  for (size_t i = 0; i < studies.size(); ++i) {
    const bool batched = device.gpu && !studies[i].choices.chain_rule;
    add_jobs(studies[i], batched, estimates[i], jobs);
    if (studies[i].pairs.given.empty()) continue;
    Study& baseline = baselines.emplace(i, studies[i].baseline()).first->second;
    baseline.choices.is_control = true;
    add_jobs(baseline, batched, alone[i], jobs);
  }
  if (jobs.empty()) return estimates;

  size_t trials = 0;
  double cost = 0;
  for (const Job& job : jobs) {
    trials += job.trials.size();
    cost += job.trials.size() * job.cost_of_one();
  }
  begun(trials, cost);
  std::mutex mutex;
  in_parallel(jobs.size(), device.gpu ? 1 : threads, [&](size_t i) {
    jobs[i].run(device, [&] {
      const std::scoped_lock lock(mutex);
      ended(jobs[i].cost_of_one());
    });
  });
  for (const auto& [i, baseline] : baselines) {
    for (size_t trial = 0; trial < estimates[i].size(); ++trial)
      subtract(baseline, alone[i], studies[i].trials[trial], estimates[i][trial]);
  }
  return estimates;
}

}  // namespace infodim::verdict
