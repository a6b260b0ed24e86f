// The numbers inside a MATLAB variable that has been read: a matrix, full or sparse, within any structs and cells.
#pragma once

#include <matio.h>

#include <memory>

#include "files/array.hpp"

namespace infodim {

/// `way` is as in MATLAB: .field, {3} and (3), in any number. Several matrices at its end are trials, or with a bin
/// each unit's spike times. Throws BadInput.
Array matlab_array(const std::shared_ptr<matvar_t>& variable, const std::string& way, const Opening& opening);

}  // namespace infodim
