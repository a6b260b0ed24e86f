#include "data/source.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "data/sources/ising.hpp"
#include "data/sources/worked_example.hpp"

namespace infodim {

// Each is defined in the file of its name.
Source beyond_normal_source();
Source file_source();
Source gaussian_source();
Source mixture_source();
Source pendulum_source();
Source shell_source();
Source swiss_roll_source();

Shape Source::finite_shape(const Values& task) const {
  const Shape found = shape(task);
  if (found.rows > 0) return found;
  throw BadSetting("N", "N: infinite needs method: neural; give method " + text(task, "method") +
                            " a number of rows, in a YAML document of its own");
}

const std::vector<Source>& sources() {
  static const std::vector<Source> table = {
      ising_source(),    gaussian_source(),      mixture_source(), shell_source(),          swiss_roll_source(),
      pendulum_source(), beyond_normal_source(), file_source(),    worked_example_source(),
  };
  return table;
}

const Source& source_of(const Values& task) {
  return sources().at(std::ranges::find(sources(), text(task, "source"), &Source::name) - sources().begin());
}

}  // namespace infodim
