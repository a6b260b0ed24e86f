// A task of `method: neural`: from its settings to the estimator's structs, and from its estimate to a row.
#pragma once

#include "data/source.hpp"
#include "estimators/neural/estimate.hpp"
#include "experiment/method.hpp"

namespace infodim {

/// Throws BadSetting if they do not go together.
GroupSettings neural_settings(const Values& task);

/// How long a trial usually trains.
int expected_epochs(const Training& training);

Needs neural_needs(const Values& task);
Record neural_row(const Values& task, const Estimate& estimate);

std::vector<Quantity> neural_results();
std::vector<Quantity> neural_series();

}  // namespace infodim
