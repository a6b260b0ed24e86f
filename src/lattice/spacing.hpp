// Measures how fast a chain forgets, and sets the burn-in and the spacing of samples from that.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "base/device.hpp"
#include "lattice/sampling.hpp"

namespace infodim::lattice {

/// The integrated autocorrelation time of `chains` equally long series, laid end to end, about their common mean.
/// It is summed up to the first lag beyond five times itself (Sokal's window), and is never below 1/2.
double autocorrelation_time(std::span<const double> series, int chains);

/// Runs probe chains, ever longer, until they span 30 autocorrelation times. Throws if that is out of reach.
Spacing measure_spacing(const Settings& settings, double seed, const Device& device);

struct Run {
  Settings settings;
  double seed;
};

/// The same for many tasks, whose probes run side by side. Empty where measure_spacing() throws SpacingOutOfReach.
std::vector<std::optional<Spacing>> measure_spacings(std::span<const Run> runs, const Device& device);

struct SpacingOutOfReach : std::runtime_error {
  SpacingOutOfReach();
};

/// A rough cost of sampling on one core, probe included, from the known dynamic exponents.
double sampling_seconds(const Settings& settings);

}  // namespace infodim::lattice
