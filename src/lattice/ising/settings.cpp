#include "lattice/ising/settings.hpp"

#include "base/random.hpp"

namespace infodim::ising {

const Declarations<Settings>& Settings::declared() {
  static const auto declared =
      Declarations<Settings>("data")
          .number("L", &Settings::L, 3, 512, "The side of the periodic lattice.")
          .required()
          .unit("sites")
          .number("T", &Settings::T, 0, 1e6, "The temperature. Tc is 2.269185.")
          .required()
          .unit("J/k_B")
          .keeps_shape()
          .number("N", &Settings::N, 4, 1e8, "Configurations drawn, held-out ones included.")
          .choice("sampler", &Settings::sampler, {"swendsen_wang", "metropolis"},
                  "The Markov chain. Metropolis is far slower near Tc.")
          .keeps_shape()
          .choice("split", &Settings::split, {"diagonal", "rows", "quadrants"}, "Which sites form the two views.")
          .choice("reduce", &Settings::reduce, {"none", "boundary"},
                  "`boundary` keeps only the spins that touch the other view, which loses no information.")
          .number("noise", &Settings::noise, 0, 1e3, "The standard deviation of white noise added to every spin.")
          .keeps_shape();
  return declared;
}

Key origin(const Settings& settings, double seed) {
  return origin_of({{"source", "ising"},
                    {"L", static_cast<double>(settings.L)},
                    {"T", settings.T},
                    {"sampler", static_cast<double>(settings.sampler)},
                    {"seed", seed}});
}

}  // namespace infodim::ising
