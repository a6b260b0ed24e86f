// Times a task on one core of this machine, or if it is too long, smaller ones that stand in for it.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/value.hpp"

namespace infodim {

/// The processor's time for each of some tasks that run together, found in about `budget` seconds as Needs counts them.
/// Throws if they fail, or cannot be made small enough.
double pilot_seconds(std::span<const Values> tasks, double budget);

// The rest is for a method's own pilot.

double processor_seconds(const std::function<void()>& work);

struct Scalable {
  std::string setting;                        ///< A whole number that the cost grows with.
  std::function<double(const Values&)> cost;  ///< As reckoned. Throws BadSetting if the setting is too low.
  std::function<void(const Values&)> work;
};

/// The time of the work on that task, from runs with the setting lowered until they fit the budget.
double extrapolated_seconds(const Values& task, const Scalable& scalable, double budget);

}  // namespace infodim
