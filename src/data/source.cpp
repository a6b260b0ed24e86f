#include "data/source.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/table_entry.hpp"

namespace infodim {

Shape Source::finite_shape(const Values& task) const {
  const Shape found = shape(task);
  if (found.rows > 0) return found;
  throw BadSetting("N", "N: infinite needs method: neural; give method " + text(task, "method") +
                            " a number of rows, in a YAML document of its own");
}

const std::vector<Source>& sources() {
  static const std::vector<Source> table = {
      INFODIM_DEFINED_IN_ITS_FILE(Source, ising_source),    INFODIM_DEFINED_IN_ITS_FILE(Source, potts_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, gaussian_source), INFODIM_DEFINED_IN_ITS_FILE(Source, mixture_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, shell_source),    INFODIM_DEFINED_IN_ITS_FILE(Source, swiss_roll_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, pendulum_source), INFODIM_DEFINED_IN_ITS_FILE(Source, beyond_normal_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, file_source),     INFODIM_DEFINED_IN_ITS_FILE(Source, worked_example_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, torus_source),    INFODIM_DEFINED_IN_ITS_FILE(Source, sphere_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, clusters_source), INFODIM_DEFINED_IN_ITS_FILE(Source, tuning_source),
      INFODIM_DEFINED_IN_ITS_FILE(Source, formula_source),
  };
  return table;
}

const Source& source_of(const Values& task) {
  return sources().at(std::ranges::find(sources(), text(task, "source"), &Source::name) - sources().begin());
}

}  // namespace infodim
