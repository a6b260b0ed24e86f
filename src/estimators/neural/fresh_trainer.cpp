#include "estimators/neural/fresh_trainer.hpp"

#include <numbers>
#include <numeric>

#include "base/interrupt.hpp"
#include "estimators/dimension/spectrum.hpp"

namespace infodim {
namespace {

constexpr int rows_at_once = 2048;  // Enough steps that a critic's weights stay in cache for a while.

}  // namespace

Estimate fresh_estimate(const std::vector<double>& step_nats, const std::vector<double>& covariance) {
  Estimate estimate{.spectrum = singular_values(covariance)};
  std::vector<double>& curve = estimate.test_curve_bits;
  for (const double nats : step_nats) curve.push_back(nats / std::numbers::ln2);
  const size_t last_steps = (curve.size() + 9) / 10;
  estimate.mi_bits = estimate.mi_test_bits = std::accumulate(curve.end() - last_steps, curve.end(), 0.0) / last_steps;
  return estimate;
}

void train_on_streams(std::span<Stream> streams, std::span<FreshTeam> teams, int batch, int steps) {
  const auto refill = [&](int rows) {
    for (Stream& stream : streams) stream.refill(stream.data, rows);
  };
  const int steps_at_once = std::max(rows_at_once / batch, 1);
  std::vector<int> rows(steps_at_once * batch);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::vector<std::vector<double>>> step_nats;  // By team and member.
  for (const FreshTeam& team : teams) step_nats.emplace_back(team.critics.size());

  for (int done = 0; done < steps; done += steps_at_once) {
    const int count = std::min(steps_at_once, steps - done);
    refill(count * batch);
    for (size_t t = 0; t < teams.size(); ++t) {
      for (int step = 0; step < count; ++step) {
        throw_if_interrupted();
        const Team& critics = teams[t].critics;
        for (const auto& critic : critics) critic->step(std::span(rows).subspan(step * batch, batch));
        for (size_t i = 0; i < critics.size(); ++i) step_nats[t][i].push_back(critics[i]->step_nats());
      }
    }
  }

  refill(spectrum_rows);
  for (size_t t = 0; t < teams.size(); ++t) {
    for (size_t i = 0; i < teams[t].critics.size(); ++i) {
      const std::vector<double> covariance = cross_covariance(*teams[t].critics[i], {0, spectrum_rows});
      teams[t].conclude(i, fresh_estimate(step_nats[t][i], covariance), nullptr);
    }
  }
}

}  // namespace infodim
