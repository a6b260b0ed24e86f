// What the rest of this folder needs to know of a model whose neighbours prefer equal states.
#pragma once

#include <optional>
#include <string_view>

namespace infodim::lattice {

struct Model {
  std::string_view name;  ///< It keys the random streams.
  int states = 0;
  int unlike_cost = 0;  ///< A bond has the energy -1, and this much more if its two states differ.
  std::optional<double> critical_temperature, nu;  ///< Where they are known.
  bool first_order = false;
};

}  // namespace infodim::lattice
