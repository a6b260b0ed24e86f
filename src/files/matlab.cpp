// A variable of a MATLAB .mat file, of any version.
#include <matio.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <map>
#include <memory>

#include "base/device.hpp"
#include "base/error.hpp"
#include "base/hdf5_turn.hpp"
#include "files/array.hpp"

namespace infodim {
namespace {

constexpr size_t chunk_values = 1 << 16;

/// Version 7.3 is HDF5.
void release(matvar_t* variable) {
  const auto turn = hdf5_turn();
  Mat_VarFree(variable);
}

template <class Number>
void convert(const void* data, size_t first, std::span<double> values) {
  std::copy_n(static_cast<const Number*>(data) + first, values.size(), values.begin());
}

const std::map<matio_classes, void (*)(const void*, size_t, std::span<double>)> converters = {
    {MAT_C_DOUBLE, convert<double>},  {MAT_C_SINGLE, convert<float>},    {MAT_C_INT8, convert<int8_t>},
    {MAT_C_UINT8, convert<uint8_t>},  {MAT_C_INT16, convert<int16_t>},   {MAT_C_UINT16, convert<uint16_t>},
    {MAT_C_INT32, convert<int32_t>},  {MAT_C_UINT32, convert<uint32_t>}, {MAT_C_INT64, convert<int64_t>},
    {MAT_C_UINT64, convert<uint64_t>}};

/// libmatio fills what a file lacks with zeros, and says nothing. After its header, a file of version 5 to 7 is a
/// row of elements, each led by its type and its length.
bool is_whole(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const bool is_swapped = file.seekg(126).get() == 'M';
  size_t end = 128;
  for (std::array<char, 4> bytes{}; file.seekg(end + 4).read(bytes.data(), 4);
       end += 8 + size_t{std::bit_cast<uint32_t>(bytes)}) {
    if (is_swapped) std::ranges::reverse(bytes);
  }
  return end <= file_size(path);
}

}  // namespace

Array open_mat(const std::filesystem::path& path, const std::string& wanted) {
  constexpr const char* damaged = "it is no readable MATLAB file, or is cut short; save it again";
  const auto turn = hdf5_turn();
  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!file || (Mat_GetVersion(file.get()) == MAT_FT_MAT5 && !is_whole(path))) throw BadInput(damaged);
  std::vector<std::shared_ptr<matvar_t>> variables;
  std::vector<std::string> names;
  while (matvar_t* about = Mat_VarReadNextInfo(file.get())) {
    variables.emplace_back(about, release);
    names.emplace_back(about->name ? about->name : "");
  }
  const std::shared_ptr<matvar_t> variable = variables[choose_array(names, wanted)];
  if (variable->isComplex != 0)
    throw BadInput("it holds complex numbers; save the real and imaginary parts as columns");
  if (!converters.contains(variable->class_type)) {
    throw BadInput(
        "the variable is a struct, a cell array, text or a sparse matrix; save a full numeric array as a variable of "
        "its own");
  }
  Array array{{variable->dims, variable->dims + variable->rank}, true};
  check_shape(array.shape);
  if (8.0 * array.size() > 0.6 * node_memory_bytes())
    throw BadInput("it is too large to read whole; save it as .npy or HDF5, or save a part");
  if (Mat_VarReadDataAll(file.get(), variable.get()) != 0 || !variable->data) throw BadInput(damaged);
  array.next = [variable, all = array.size(), done = size_t{0}, values = std::vector<double>()]() mutable {
    values.resize(std::min(all - done, chunk_values));
    converters.at(variable->class_type)(variable->data, done, values);
    done += values.size();
    return std::span<const double>(values);
  };
  return array;
}

}  // namespace infodim
