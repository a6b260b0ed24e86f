// A user's lattices, in the form that can be seen through their symmetries.
#pragma once

#include "data/lattices.hpp"
#include "data/recordings/pairs.hpp"

namespace infodim {

/// The geometry of the square or cubic lattices that the recording's rows are. Throws BadInput if they are none.
lattice::Settings lattice_of(const Recording& recording, const Pairing& pairing);

/// These rows, with every site coded alike. Two values, or `categorical` ones, are states, as a simulated lattice's.
/// Others are real numbers, with one scale. Throws BadInput if the data plainly lack the symmetries.
Lattices lattices_of(const Recording& recording, const std::vector<int>& rows, const lattice::Settings& settings,
                     bool categorical, Key origin);

}  // namespace infodim
