// k*, the second reading of the dimension: where the information stops rising with the embedding's size.
#pragma once

#include "scaling/trials.hpp"

namespace infodim::scaling {

struct Plateau {
  Values settings;  ///< That its trials share.
  std::string label;
  double bits = undefined;        ///< The highest median over seeds of mi_test_bits.
  double error_bits = undefined;  ///< One trial's standard deviation there.
  double k_star = undefined;      ///< The smallest kz whose best trial is within two errors of the plateau.
  std::string caution;            ///< Why k* is missing, or only a bound.
};

/// One for each group of trials that differ only in kz and the seed, and have two values of kz or more.
std::vector<Plateau> find_plateaus(const FinishedTasks& trials, double min_bits);

}  // namespace infodim::scaling
