// A variable of a MATLAB .mat file, of any version.
#include <matio.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>
#include <numeric>

#include "base/device.hpp"
#include "base/error.hpp"
#include "base/hdf5_lock.hpp"
#include "files/matlab_values.hpp"

namespace infodim {
namespace {

/// Version 7.3 is HDF5.
void release(matvar_t* variable) {
  const auto lock = lock_hdf5();
  Mat_VarFree(variable);
}

struct Element {
  uint32_t type, length;
  size_t start;
};

/// After its header, a file of version 5 to 7 is a row of elements, one for each variable.
std::vector<Element> elements_of(std::ifstream& file) {
  const bool is_swapped = file.seekg(126).get() == 'M';
  std::vector<Element> elements;
  size_t start = 128;
  for (std::array<uint32_t, 2> tag{}; file.seekg(start).read(reinterpret_cast<char*>(tag.data()), sizeof tag);) {
    for (uint32_t& word : tag) word = is_swapped ? __builtin_bswap32(word) : word;
    elements.push_back({tag[0], tag[1], start + sizeof tag});
    start += sizeof tag + tag[1];
  }
  file.clear();
  return elements;
}

/// libmatio stops inflating before the checksum. A stream without its end is let pass, since MATLAB has written such.
bool inflates_cleanly(std::ifstream& file, const Element& element) {
  z_stream stream{};
  int status = inflateInit(&stream);
  std::vector<Bytef> packed(1 << 16), discarded(1 << 18);
  file.seekg(element.start);
  for (size_t left = element.length; status == Z_OK;) {
    if (stream.avail_in == 0) {
      stream.next_in = packed.data();
      stream.avail_in = file.read(reinterpret_cast<char*>(packed.data()), std::min(left, packed.size())).gcount();
      left -= stream.avail_in;
    }
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END || status == Z_BUF_ERROR;
}

}  // namespace

Array open_mat(const std::filesystem::path& path, const std::string& wanted, const Opening& opening) {
  constexpr const char* damaged = "it is no readable MATLAB file, or is cut short or damaged; copy or save it again";
  const auto lock = lock_hdf5();
  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!file) throw BadInput(damaged);
  std::ifstream bytes(path, std::ios::binary);
  const auto elements = Mat_GetVersion(file.get()) == MAT_FT_MAT5 ? elements_of(bytes) : std::vector<Element>();
  // libmatio would fill what the file lacks with zeros, and say nothing.
  if (!elements.empty() && elements.back().start + elements.back().length > file_size(path)) throw BadInput(damaged);
  std::vector<std::shared_ptr<matvar_t>> variables;
  std::vector<std::string> names;
  while (matvar_t* about = Mat_VarReadNextInfo(file.get())) {
    variables.emplace_back(about, release);
    names.emplace_back(about->name ? about->name : "");
  }
  if (names.size() > 1 && names.back().empty()) names.pop_back();  // MATLAB's own data, for any objects in the file.
  const std::string root = wanted.substr(0, wanted.find_first_of(".{("));
  const size_t chosen = choose_array(names, root);
  const matvar_t& about = *variables[chosen];
  if (about.class_type != MAT_C_SPARSE &&
      std::accumulate(about.dims, about.dims + about.rank, 8.0, std::multiplies()) > 0.6 * node_memory_bytes())
    throw BadInput("it is too large to read whole; save it as .npy or HDF5, or save a part");
  if (chosen < elements.size() && elements[chosen].type == MAT_T_COMPRESSED &&
      !inflates_cleanly(bytes, elements[chosen])) {
    throw BadInput(damaged);
  }
  const std::shared_ptr<matvar_t> variable(Mat_VarRead(file.get(), names[chosen].c_str()), release);
  if (!variable) throw BadInput(damaged);
  return matlab_array(variable, wanted.substr(root.size()), opening);
}

}  // namespace infodim
