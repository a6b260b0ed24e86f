#include "data/source.hpp"

#include <algorithm>

#include "data/ising_source.hpp"

namespace infodim {

const std::vector<Source>& sources() {
  static const std::vector<Source> table = {
      ising_source(),
  };
  return table;
}

const Source& source_of(const Values& task) {
  return sources().at(std::ranges::find(sources(), text(task, "source"), &Source::name) - sources().begin());
}

}  // namespace infodim
