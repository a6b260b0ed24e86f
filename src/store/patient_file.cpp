#include "store/patient_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "store/format.hpp"

namespace infodim {
namespace {

struct Opened : H5FD_t {
  PatientFile* file;
  haddr_t allocated;
};

herr_t attempt(H5FD_t* opened, const auto& step) {
  PatientFile& file = *static_cast<Opened*>(opened)->file;
  try {
    if (!file.failure) step(file.descriptor);
  } catch (const std::system_error&) {
    file.failure = std::current_exception();
  }
  return 0;
}

H5FD_class_t driver() {
  H5FD_class_t own{};
#if H5_VERSION_GE(1, 13, 2)
  own.version = H5FD_CLASS_VERSION;
  own.value = 256;  // The first number that is not HDF5's own. It is not stored.
#endif
  own.name = "patient";
  own.maxaddr = std::numeric_limits<off_t>::max();
  own.fc_degree = H5F_CLOSE_WEAK;
  own.fapl_size = sizeof(void*);
  own.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    return new Opened{{}, *static_cast<PatientFile* const*>(H5Pget_driver_info(access)), 0};
  };
  own.close = [](H5FD_t* opened) { return delete static_cast<Opened*>(opened), 0; };
  own.query = [](const H5FD_t*, unsigned long* features) {
    return *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA, 0;
  };
  own.get_eoa =
      own.get_eof = [](const H5FD_t* opened, H5FD_mem_t) { return static_cast<const Opened*>(opened)->allocated; };
  own.set_eoa = [](H5FD_t* opened, H5FD_mem_t, haddr_t end) {
    return static_cast<Opened*>(opened)->allocated = end, 0;
  };
  own.read = [](H5FD_t* opened, H5FD_mem_t, hid_t, haddr_t place, size_t count, void* to) {
    std::memset(to, 0, count);
    return attempt(opened, [&](const Descriptor& file) { file.read({static_cast<char*>(to), count}, place); });
  };
  own.write = [](H5FD_t* opened, H5FD_mem_t, hid_t, haddr_t place, size_t count, const void* from) {
    return attempt(opened, [&](const Descriptor& file) { file.write({static_cast<const char*>(from), count}, place); });
  };
  own.truncate = [](H5FD_t* opened, hid_t, hbool_t) {
    return attempt(opened, [&](const Descriptor& file) { file.resize(static_cast<Opened*>(opened)->allocated); });
  };
  return own;
}

}  // namespace

HighFive::File PatientFile::create() {
  static const H5FD_class_t own = driver();
  static const hid_t registered = H5FDregister(&own);
  HighFive::FileAccessProps access;
  access.add(store_format::Property{
      [self = this](hid_t list) { H5Pset_driver(list, registered, static_cast<const void*>(&self)); }});
  return HighFive::File("new store", HighFive::File::Truncate, access);
}

}  // namespace infodim
