// Everything that is said about one group of `method: modes`: the kind of transition, its exponents and spectrum.
#pragma once

#include "scaling/output.hpp"
#include "scaling/transition.hpp"

namespace infodim::scaling {

struct Exponents : Transition {
  Group group;
  std::vector<Crossing> crossings;
  bool refused = false;  ///< The tasks allow no analysis at all.
  Fitted eta;            ///< Undefined for strips of layers.
  bool on_rows = true;   ///< If not, the spectrum is universal, but is not the scaling dimensions.
  Fitted unit;           ///< The gap that stands for a scaling dimension of 1; undefined if the lattice makes it 1.
  double omega = 2;      ///< Of the spectrum's extrapolation.
  std::vector<Level> spectrum;  ///< The first limit is the fit's, if there is one.
  size_t first_doubtful = 0;    ///< The first mode, from 1, whose gap depends on the distance near Tc; 0 if none does.
  std::vector<std::string> warnings;

  bool found() const { return !std::isnan(tc.value); }
  bool doubts(size_t mode) const { return first_doubtful > 0 && mode >= first_doubtful; }
};

/// Those trials that have modes. A gap does not depend on the network or on N, so each size or point may have its own.
std::vector<Group> mode_groups(const FinishedTasks& trials);

/// Of the options, it takes min_size, and tc, nu and omega if they are fixed.
Exponents find_exponents(const Group& group, const Options& options);

std::string describe(const Exponents& result);
void to_json(Json& json, const Exponents& result);

/// The JSON, with the curves, the texts, and the modes or the order parameter of one task near Tc.
Json for_drawing(const Exponents& result);

}  // namespace infodim::scaling
