#include "estimators/neural/fresh_loop.hpp"

#include <numbers>
#include <numeric>

#include "estimators/neural/read_out.hpp"

namespace infodim {

void train_on_fresh_data(const FreshStreams& streams, std::span<const FreshGroup> groups, const Receiver& receive,
                         int host_threads) {
  const GroupSettings& settings = groups[0].critics->settings;
  const int batch = settings.training.batch, steps = settings.training.steps;
  std::vector<int> in_turn(settings.train_rows);
  std::iota(in_turn.begin(), in_turn.end(), 0);
  for (const FreshGroup& group : groups) {
    for (const int slot : group.slots) group.critics->set_order(slot, in_turn);
  }

  for (int done = 0, count = 0; done < steps; done += count) {
    count = std::min(settings.train_rows / batch, steps - done);
    streams.refill(count * batch);
    for (const FreshGroup& group : groups) group.critics->train_steps(group.slots, count);
  }

  streams.refill(spectrum_rows);
  ReadOuts read_outs(receive, host_threads);
  for (const auto& [trials, slots, critics] : groups) {
    const std::vector<Measurement> found = critics->measure(slots, {0, spectrum_rows}, Measure::covariance);
    for (size_t i = 0; i < slots.size(); ++i) {
      Estimate estimate{.observables = streams.observables[slots[i]]};
      std::vector<double>& curve = estimate.test_curve_bits;
      for (const double nats : critics->step_nats(slots[i])) curve.push_back(nats / std::numbers::ln2);
      const size_t last = (curve.size() + 9) / 10;
      estimate.mi_bits = estimate.mi_test_bits = std::accumulate(curve.end() - last, curve.end(), 0.0) / last;
      const auto embed = [&](Rows rows) { return critics->embed(slots[i], rows); };
      read_outs.add({trials[i], std::move(estimate), nullptr, found[i].covariance,
                     embed_for_readout(embed, {3 * spectrum_rows / 4, spectrum_rows / 4}, {})},
                    critics->settings);
    }
  }
  read_outs.finish();
}

}  // namespace infodim
