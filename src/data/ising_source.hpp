// The two halves of an Ising lattice as a source of samples.
#pragma once

#include "data/source.hpp"

namespace infodim {

Source ising_source();

}  // namespace infodim
