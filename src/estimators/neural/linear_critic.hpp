// The critic that is best for jointly normal views. It is an augmented critic whose encoders are set by hand, so
// all that takes a trained critic takes this one too.
#pragma once

#include "estimators/neural/weights.hpp"

namespace infodim {

struct LinearCritic {
  Architecture architecture;
  Weights weights;
};

/// Of at most `kz` pairs of directions: of the columns as they are, and, if some are far from normal, of their normal
/// scores. None if the training rows show no linear dependence.
std::vector<LinearCritic> fit_linear_critics(const Dataset& data, int kz);

}  // namespace infodim
