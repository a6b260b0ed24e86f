// A dataset of an HDF5 file.
#include <algorithm>
#include <highfive/highfive.hpp>
#include <memory>

#include "base/error.hpp"
#include "base/hdf5_lock.hpp"
#include "files/array.hpp"

namespace infodim {
namespace {

constexpr size_t chunk_values = 1 << 21;

struct OpenDataset {
  std::unique_lock<std::recursive_mutex> lock = lock_hdf5();
  HighFive::SilenceHDF5 silence;
  HighFive::DataSet dataset;
  size_t done = 0;  ///< Along the first axis.
  std::vector<double> values;
};

std::vector<std::string> dataset_names(const HighFive::File& file) {
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5O_info2_t* about, void* list) -> herr_t {
    if (about->type == H5O_TYPE_DATASET) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  H5Ovisit3(file.getId(), H5_INDEX_NAME, H5_ITER_INC, note, &names, H5O_INFO_BASIC);
  return names;
}

std::span<const double> read_slab(OpenDataset& open, std::vector<size_t> shape, size_t values_in_a_row) {
  std::vector<size_t> first(shape.size());
  first[0] = open.done;
  open.done += shape[0] = std::clamp<size_t>(chunk_values / values_in_a_row, 1, shape[0] - open.done);
  open.values.resize(shape[0] * values_in_a_row);
  try {
    open.dataset.select(first, shape).read_raw(open.values.data(), HighFive::create_datatype<double>());
  } catch (const HighFive::Exception&) {
    throw BadInput("its values cannot be read; save it again, compressed with gzip or not at all");
  }
  return open.values;
}

}  // namespace

Array open_hdf5(const std::filesystem::path& path, const std::string& wanted) {
  const auto open = std::make_shared<OpenDataset>();
  Array array;
  try {
    const HighFive::File file(path.string(), HighFive::File::ReadOnly);
    const bool is_named =
        !wanted.empty() && file.exist(wanted) && file.getObjectType(wanted) == HighFive::ObjectType::Dataset;
    const std::vector<std::string> names = is_named ? std::vector{wanted} : dataset_names(file);
    open->dataset = file.getDataSet(names[choose_array(names, wanted)]);
    array.shape = open->dataset.getDimensions();
  } catch (const HighFive::Exception&) {
    throw BadInput("it is not HDF5, is cut short, or is open for writing elsewhere; close it there, or copy it again");
  }
  using Class = HighFive::DataTypeClass;
  // h5py saves Booleans as an enumeration.
  if (const Class type = open->dataset.getDataType().getClass();
      type != Class::Float && type != Class::Integer && type != Class::Enum) {
    throw BadInput("the dataset holds complex numbers, records or text; save real numbers");
  }
  check_shape(array.shape);
  array.next = [open, shape = array.shape, row = array.size() / array.shape[0]] {
    return read_slab(*open, shape, row);
  };
  return array;
}

}  // namespace infodim
