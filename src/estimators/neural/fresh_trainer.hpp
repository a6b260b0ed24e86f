// The fresh-data protocol: a new batch at every step, so that each step's estimate is a held-out one.
#pragma once

#include "estimators/neural/trainer.hpp"

namespace infodim {

inline constexpr int spectrum_rows = 10'000;

/// The mean over the last tenth of the steps, and the spectrum of that many further rows' cross-covariance.
Estimate fresh_estimate(const std::vector<double>& step_nats, const std::vector<double>& covariance);

struct FreshTeam {
  Team critics;  ///< Each is bound to the data of one of the streams.
  Conclude conclude;
};

/// Drawing costs more than learning, so many critics learn from each stream. All have this batch and these steps.
void train_on_streams(std::span<Stream> streams, std::span<FreshTeam> teams, int batch, int steps);

}  // namespace infodim
