// Whether an HDF5 file holds all the values of a dataset. The library fills what is absent with zeros, and says
// nothing.
#pragma once

#include <highfive/H5DataSet.hpp>
#include <string>

namespace infodim {

/// Throws BadInput, naming the file, if the values lie in another that is missing or short.
/// Returns a note if a part was never written, or else nothing.
std::string check_storage(const HighFive::DataSet& dataset);

}  // namespace infodim
