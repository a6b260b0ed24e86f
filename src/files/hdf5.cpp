// A dataset of an HDF5 file.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <highfive/highfive.hpp>
#include <memory>

#include "base/error.hpp"
#include "base/hdf5_lock.hpp"
#include "files/array.hpp"
#include "files/hdf5_storage.hpp"

namespace infodim {
namespace {

constexpr size_t values_per_read = 1 << 21;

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
  open.done += shape[0] = std::clamp<size_t>(values_per_read / values_in_a_row, 1, shape[0] - open.done);
  open.values.resize(shape[0] * values_in_a_row);
  try {
    const HighFive::Selection slab = open.dataset.select(first, shape);
    if (open.dataset.getDataType().getClass() == HighFive::DataTypeClass::BitField) {
      // The library turns bits only into bits.
      struct Bits : HighFive::DataType {
        Bits() { _hid = H5Tcopy(H5T_NATIVE_B64); }
      };
      std::vector<uint64_t> words(open.values.size());
      slab.read_raw(words.data(), Bits());
      std::ranges::copy(words, open.values.begin());
    } else {
      slab.read_raw(open.values.data(), HighFive::create_datatype<double>());
    }
  } catch (const HighFive::Exception&) {
    throw BadInput("its values cannot be read; save it again, compressed with gzip or not at all");
  }
  return open.values;
}

/// The program turns the library's own locking off, since that fails on file systems that have no locks.
bool is_being_written(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(file);
  return is_locked;
}

void check_link(const HighFive::File& file, const std::string& name) {
  H5L_info2_t link;
  if (H5Lget_info2(file.getId(), name.c_str(), &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL ||
      H5Oexists_by_name(file.getId(), name.c_str(), H5P_DEFAULT) > 0) {
    return;
  }
  std::vector<char> value(link.u.val_size);
  const char *target = "", *object = "";
  H5Lget_val(file.getId(), name.c_str(), value.data(), value.size(), H5P_DEFAULT);
  H5Lunpack_elink_val(value.data(), value.size(), nullptr, &target, &object);
  throw BadInput(fmt::format("'{}' links to '{}' in {}, which is missing or unreadable; put that file back beside it",
                             name, object, target));
}

/// From the attribute `columns`, if that has a text for each.
std::vector<std::string> column_labels(const HighFive::DataSet& dataset, std::span<const size_t> shape) {
  if (shape.size() != 2 || !dataset.hasAttribute("columns")) return {};
  const HighFive::Attribute names = dataset.getAttribute("columns");
  if (!names.getDataType().isVariableStr() || names.getSpace().getDimensions() != std::vector{shape[1]}) return {};
  auto labels = names.read<std::vector<std::string>>();
  for (std::string& label : labels) label.insert(0, "'").append("'");
  return labels;
}

}  // namespace

std::vector<std::string> hdf5_words(const std::filesystem::path& path, const std::string& wanted) try {
  const OpenDataset quietly;
  const HighFive::DataSet dataset = HighFive::File(path.string()).getDataSet(wanted);
  if (dataset.getDataType().getClass() != HighFive::DataTypeClass::String) return {};
  return dataset.read<std::vector<std::string>>();
} catch (const HighFive::Exception&) {
  return {};  // open_hdf5() says what is wrong with it.
}

Array open_hdf5(const std::filesystem::path& path, const std::string& wanted) {
  const auto open = std::make_shared<OpenDataset>();
  if (is_being_written(path)) throw BadInput("it is open for writing elsewhere; close it there");
  Array array;
  try {
    const HighFive::File file(path.string(), HighFive::File::ReadOnly);
    check_link(file, wanted);
    const bool is_named =
        !wanted.empty() && file.exist(wanted) && file.getObjectType(wanted) == HighFive::ObjectType::Dataset;
    const std::vector<std::string> names = is_named ? std::vector{wanted} : dataset_names(file);
    open->dataset = file.getDataSet(names[choose_array(names, wanted)]);
    array.shape = open->dataset.getDimensions();
  } catch (const HighFive::Exception&) {
    throw BadInput("it is not HDF5, is cut short, or is open for writing elsewhere; close it there, or copy it again");
  }
  using Class = HighFive::DataTypeClass;
  // h5py saves Booleans as an enumeration, and PyTables as a bitfield.
  if (const Class type = open->dataset.getDataType().getClass();
      type != Class::Float && type != Class::Integer && type != Class::Enum && type != Class::BitField) {
    throw BadInput("the dataset holds complex numbers, records or text; save real numbers");
  }
  check_shape(array.shape);
  array.column_labels = column_labels(open->dataset, array.shape);
  if (std::string note = check_storage(open->dataset); !note.empty()) array.notes.push_back(std::move(note));
  array.next = [open, shape = array.shape, row = array.size() / array.shape[0]] {
    return read_slab(*open, shape, row);
  };
  return array;
}

}  // namespace infodim
