// `method: neural`: draw the samples, train a critic, and read the information and the spectrum.
#include "data/dataset.hpp"
#include "experiment/methods/neural_task.hpp"

namespace infodim {
namespace {

/// They differ in their samples by the seed alone.
void run_fresh(std::span<const Values> tasks, const Device& device, const Receiver& receive) {
  std::map<double, size_t> samples_of_seed;
  std::vector<FreshSamples> samples;
  std::vector<FreshTrial> trials;
  for (const Values& task : tasks) {
    const auto [own, is_new] = samples_of_seed.try_emplace(number(task, "seed"), samples.size());
    if (is_new) {
      samples.push_back(
          {[&] { return source_of(task).stream(task); }, [&] { return source_of(task).stream_on_gpu(task); }});
    }
    trials.push_back({own->second, Architecture::declared().read(task), Training::declared().read(task)});
  }
  estimate_each(samples, trials, device, receive);
}

void train_together(std::span<const Values> tasks, const Device& device, const Deliver& deliver) {
  const Receiver receive = [&](size_t i, const Estimate& estimate, const std::exception_ptr& failure) {
    deliver(i, failure ? Record() : neural_row(tasks[i], estimate), failure);
  };
  const GroupSettings settings = neural_settings(tasks[0]);
  if (settings.is_fresh()) return run_fresh(tasks, device, receive);
  const Source& source = source_of(tasks[0]);
  const int held_out = settings.held_out().count;
  FiniteTrials trials{tasks.size(), [&](size_t i) { return source.draw(tasks[i], held_out, device); }};
  if (source.draw_on_gpu) {
    trials.draw_on_gpu = [&](size_t first, std::span<const GpuViews> views) {
      return source.draw_on_gpu(tasks.subspan(first, views.size()), held_out, views, device);
    };
  }
  estimate_each(settings, trials, device, receive);
}

}  // namespace

Method neural_method() {
  return {.name = "neural",
          .help = "Trains a critic, which gives a lower bound on the information, and a dimension.",
          .revision = 2,
          .settings = settings_of<Architecture, Readings, Training, Holdout>(),
          .results = neural_results(),
          .series = neural_series(),
          .needs = neural_needs,
          .run_together = train_together};
}

}  // namespace infodim
