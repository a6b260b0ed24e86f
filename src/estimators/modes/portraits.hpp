// What the leading modes are, as functions of a slice: material for a figure.
#pragma once

#include <vector>

#include "data/slices.hpp"

namespace infodim::modes {

class Network;
struct Eigenmodes;

inline constexpr int portrayed_modes = 4, portrait_examples = 32, most_portrait_sites = 128;

struct Portraits {
  std::vector<double> values;  ///< [modes][examples]: evenly spaced quantiles of each mode.
  /// [modes][examples][sites]: a slice that has each of those values. A site shows its state, or its first number.
  std::vector<double> slices;
  std::vector<double> momenta;  ///< Of every mode, if slices are rows: the wave number that holds most of its variance.
};

Portraits portray(Network& network, const Eigenmodes& modes, const View& slices, const SliceShape& shape);

}  // namespace infodim::modes
