#include "lattice/settings.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "lattice/formula/hamiltonian.hpp"

namespace infodim::lattice {

const Declarations<Settings>& Settings::declared() {
  static const auto declared =
      Declarations<Settings>("data")
          .number("L", &Settings::L, 3, 512, "The side of the periodic lattice.")
          .required()
          .unit("sites")
          .number("T", &Settings::T, 0, 1e6, "The temperature.")
          .required()
          .unit("J/k_B")
          .keeps_shape()
          .number("N", &Settings::N, 4, 1e9,
                  "Configurations drawn, held-out ones included; with `split: slices`, slices, unless `method: modes` "
                  "has snapshots.")
          .choice("sampler", &Settings::sampler, {"swendsen_wang", "metropolis"},
                  "The Markov chain. Metropolis is far slower near Tc, and takes only a square of two states.")
          .keeps_shape()
          .choice("split", &Settings::split, {"diagonal", "rows", "quadrants", "slices"},
                  "Which sites form the two views. `slices` takes two whole rows or layers of a long lattice.")
          .choice("reduce", &Settings::reduce, {"none", "boundary"},
                  "`boundary` keeps only the spins at the edges of each view, which loses no information.")
          .unless("split", {"slices"})
          .number("gap", &Settings::gap, 0, 0.4,
                  "The distance between the views, as a fraction of L; gap × L must be whole. With 0 they touch, and "
                  "what they share does not scale.")
          .unless("split", {"slices"})
          .choice("symmetries", &Settings::symmetries, {"false", "true", "translations", "all"},
                  "Each time that a configuration trains, it is seen through a new random symmetry. `true` translates, "
                  "reflects and turns it, and relabels a simulated model's states. `all` relabels a file's states "
                  "too, or changes the sign of its real numbers.")
          .unless("split", {"slices"})
          .only_if("method", {"neural"})
          .number("noise", &Settings::noise, 0, 1e3, "The standard deviation of white noise added to every spin.")
          .keeps_shape()
          .number("axes", &Settings::axes, 2, 3, "A square lattice, or a cubic one.")
          .number("aspect", &Settings::aspect, 1, 4096,
                  "The lattice's length, as a multiple of L. Below 4, `method: modes` takes it as a snapshot.")
          .only_if("split", {"slices"})
          .number("distance", &Settings::distance, 0, 4096,
                  "From one slice to the other; 0 is L/8, rounded, and at least 1.")
          .unit("sites")
          .only_if("split", {"slices"});
  return declared;
}

void check(const Settings& settings) {
  if (settings.reduce == Reduce::boundary && settings.split == Split::quadrants) {
    throw BadSetting("reduce",
                     "reduce: boundary does not go with split: quadrants, whose views are also joined through the "
                     "sites of neither; use reduce: none, or split: diagonal or rows");
  }
  if (settings.sampler == Sampler::metropolis) {
    if (settings.axes != 2 || settings.model.states != 2 || settings.length() != settings.L) {
      throw BadSetting("sampler",
                       "sampler: metropolis takes only a square lattice of two states, and no slices; use sampler: "
                       "swendsen_wang");
    }
    if (settings.T > 50 * settings.model.unlike_cost) {
      throw BadSetting("sampler", fmt::format("sampler: metropolis does not work above T = {}, where each sweep just "
                                              "turns the whole lattice over; use sampler: swendsen_wang",
                                              50 * settings.model.unlike_cost));
    }
  }
  constexpr double most_sites = 1 << 24;  // Keeps a configuration's bits countable in 32 bits.
  if (const double sites = 1.0 * settings.length() * settings.slice_sites(); sites > most_sites) {
    throw BadSetting("L", fmt::format("L = {} gives a lattice of {} sites, past the limit of {}; lower L{}", settings.L,
                                      sites, most_sites, settings.split == Split::slices ? " or aspect" : ""));
  }
}

Key origin(const Settings& settings, double seed) {
  Values values = {{"source", std::string(settings.model.name)},
                   {"L", static_cast<double>(settings.L)},
                   {"T", settings.T},
                   {"sampler", static_cast<double>(settings.sampler)},
                   {"seed", seed}};
  if (settings.model.states != 2) values["q"] = static_cast<double>(settings.model.states);
  if (settings.axes != 2) values["axes"] = static_cast<double>(settings.axes);
  if (settings.length() != settings.L) values["length"] = static_cast<double>(settings.length());
  if (const Formula* formula = settings.model.formula.get())
    values["formula"] = formula->text + " " + to_text(formula->couplings);
  return origin_of(values);
}

}  // namespace infodim::lattice
