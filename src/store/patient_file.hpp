// A new HDF5 file whose writes never fail in the eyes of HDF5, which cannot close a file cleanly once one has.
#pragma once

#include <exception>
#include <highfive/highfive.hpp>

#include "store/descriptor.hpp"

namespace infodim {

struct PatientFile {
  Descriptor descriptor;
  std::exception_ptr failure;  ///< Of the first write that failed. None is tried after it.

  /// It must be closed before this object ends.
  HighFive::File create();
};

}  // namespace infodim
