// `source: potts`.
#include "data/sources/lattice_source.hpp"
#include "lattice/potts/model.hpp"

namespace infodim {

Source potts_source() {
  return lattice_source("potts",
                        "Equilibrium configurations of the Potts model, E = −Σ δ(s, s′), cut into two views. With two "
                        "axes Tc is 1 / ln(1 + √q). With more than two states, a site takes a column for each.",
                        potts::Settings::declared().settings(), [](const Values& task, int axes) {
                          return potts::model(potts::Settings::declared().read(task).q, axes);
                        });
}

}  // namespace infodim
