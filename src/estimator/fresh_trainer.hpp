// The fresh-data protocol: a new batch at every step, so that each step's estimate is a held-out one.
#pragma once

#include "estimator/trainer.hpp"

namespace infodim {

struct FreshTeam {
  Team critics;  ///< Each is bound to the data of one of the streams.
  Conclude conclude;
};

/// Drawing costs more than learning, so many critics learn from each stream. All have this batch and these steps.
/// An estimate is the mean over the last tenth of the steps, and its spectrum comes from 10,000 further rows.
void train_on_streams(std::span<Stream* const> streams, std::span<FreshTeam> teams, int batch, int steps);

}  // namespace infodim
