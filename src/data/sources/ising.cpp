// `source: ising`.
#include "data/sources/lattice_source.hpp"
#include "lattice/ising/model.hpp"

namespace infodim {

Source ising_source() {
  return lattice_source(
      "ising",
      "Equilibrium configurations of the Ising model, E = −Σ s s′, cut into two views. Tc is 2.269185 "
      "with two axes, and 4.511523 with three.",
      {}, [](const Values&, int axes) { return ising::model(axes); });
}

}  // namespace infodim
