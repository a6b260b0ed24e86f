#include "scaling/plateau.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::scaling {
namespace {

/// Sorted, by kz.
using Estimates = std::map<double, std::vector<double>>;

Plateau plateau_of(const Group& group, const Estimates& estimates, double min_bits) {
  const auto median = [](const auto& entry) { return quantile(entry.second, 0.5); };
  const auto top = std::ranges::max_element(estimates, {}, median);
  Plateau plateau{group.settings, group.label, median(*top), standard_deviation(top->second)};
  if (std::isnan(plateau.error_bits)) {
    plateau.caution = "errors need two seeds or more";
  } else if (plateau.bits < min_bits) {
    plateau.caution = "too little information";
  } else {
    const auto first = std::ranges::find_if(
        estimates, [&](const auto& entry) { return entry.second.back() >= plateau.bits - 2 * plateau.error_bits; });
    plateau.k_star = first->first;
    const double ceiling = lookup(group.trials[0]->results.values, "mi_test_ceiling_bits");
    if (std::next(first) == estimates.end()) {
      plateau.caution = "still rising at the largest kz";
    } else if (plateau.bits > ceiling - 1) {
      plateau.caution = "near the ceiling, which may hide further dimensions";
    } else if (first->first > 1 && !estimates.contains(first->first - 1)) {
      plateau.caution = "the next smaller kz was not run";
    }
  }
  return plateau;
}

}  // namespace

std::vector<Plateau> find_plateaus(const FinishedTasks& trials, double min_bits) {
  std::vector<Plateau> plateaus;
  for (const Group& group : group_by(trials, {"kz"})) {
    Estimates estimates;
    for (const FinishedTask* trial : group.trials) {
      const double kz = lookup(trial->settings, "kz"), bits = lookup(trial->results.values, "mi_test_bits");
      if (!std::isnan(kz + bits)) estimates[kz].push_back(bits);
    }
    for (auto& [kz, bits] : estimates) std::ranges::sort(bits);
    if (estimates.size() > 1) plateaus.push_back(plateau_of(group, estimates, min_bits));
  }
  return plateaus;
}

}  // namespace infodim::scaling
