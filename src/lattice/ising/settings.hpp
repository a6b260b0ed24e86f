// The settings of the Ising source.
#pragma once

#include "base/philox.hpp"
#include "base/setting.hpp"
#include "lattice/splits.hpp"

namespace infodim::ising {

enum class Sampler { swendsen_wang, metropolis };

struct Settings {
  int L = 0;
  double T = 0;
  int N = 10'000;
  Sampler sampler = Sampler::swendsen_wang;
  Split split = Split::diagonal;
  Reduce reduce = Reduce::none;
  double noise = 0;

  static const Declarations<Settings>& declared();
};

/// The origin of a task's random streams. It depends on L, T, the sampler and the seed alone, so tasks that differ in
/// anything else see the same spins.
Key origin(const Settings& settings, double seed);

}  // namespace infodim::ising
