// A task of `method: neural`: from its settings to the estimator's structs, and from its estimate to a row.
#pragma once

#include "data/source.hpp"
#include "estimators/neural/estimate.hpp"
#include "experiment/method.hpp"

namespace infodim {

/// Throws BadSetting if they do not go together.
GroupSettings neural_settings(const Values& task);

Needs neural_needs(const Values& task);
Record neural_row(const Values& task, const Estimate& estimate);

}  // namespace infodim
