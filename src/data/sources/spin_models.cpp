// `source: ising` and `source: potts`.
#include "data/sources/lattice_source.hpp"
#include "lattice/models.hpp"

namespace infodim {

Source ising_source() {
  return lattice_source(
      "ising",
      "Equilibrium configurations of the Ising model, E = −Σ s s′, cut into two views. Tc is 2.269185 "
      "with two axes, and 4.511523 with three.",
      {}, [](const Values&, int axes) { return ising::model(axes); });
}

Source potts_source() {
  struct Potts {
    int q = 3;
  };
  static const auto declared =
      Declarations<Potts>("data").number("q", &Potts::q, 2, kernels::most_states, "The states of a site.");
  return lattice_source("potts",
                        "Equilibrium configurations of the Potts model, E = −Σ δ(s, s′), cut into two views. With two "
                        "axes Tc is 1 / ln(1 + √q). With more than two states, a site takes a column for each.",
                        declared.settings(),
                        [](const Values& task, int axes) { return potts::model(declared.read(task).q, axes); });
}

}  // namespace infodim
