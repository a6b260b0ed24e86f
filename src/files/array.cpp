#include "files/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <memory>
#include <numeric>

#include "base/error.hpp"
#include "files/delimited.hpp"
#include "files/naming.hpp"

namespace infodim {
namespace {

namespace fs = std::filesystem;

template <auto Open>
Array plainly(const fs::path& path, const std::string& wanted, const Opening& /*opening*/) {
  return Open(path, wanted);
}

const std::map<std::string, Array (*)(const fs::path&, const std::string&, const Opening&)> formats = {
    {".npy", plainly<open_npy>},   {".npz", plainly<open_npz>},  {".mat", open_mat}, {".h5", plainly<open_hdf5>},
    {".hdf5", plainly<open_hdf5>}, {".hdf", plainly<open_hdf5>}, {".nwb", open_nwb}};

std::vector<std::string> listed(const std::string& text) {
  std::vector<std::string> items;
  if (!text.empty()) boost::split(items, text, boost::is_any_of(","));
  for (std::string& item : items) boost::trim(item);
  return items;
}

std::string extension_of(const fs::path& path) { return boost::to_lower_copy(path.extension().string()); }

Array open_text(const fs::path& path, const std::vector<std::string>& wanted, const Opening& opening) {
  const auto table = std::make_shared<NumberTable>(
      read_delimited(path, {wanted, SIZE_MAX, Missing::allowed, opening.header, opening.are_samples}));
  Array array{.shape = {table->lines.size(), table->columns.size()},
              .next = [table] { return std::span<const double>(table->values); },
              .notes = std::move(table->notes),
              .lines = std::move(table->lines),
              .breaks = std::move(table->breaks),
              .skips_words = table->skips_words};
  for (size_t i = 0; i < table->names.size(); ++i) {
    array.column_labels.push_back(table->names[i].empty() ? fmt::to_string(table->columns[i])
                                                          : "'" + table->names[i] + "'");
  }
  return array;
}

Array open_binary(const ArrayName& name, const Opening& opening) {
  const auto open = [&](const std::string& part) {
    return formats.at(extension_of(name.path))(name.path, part, opening);
  };
  if (extension_of(name.path) == ".npy") return with_columns(open(""), name.columns());
  const size_t colon = name.part.rfind(':');
  try {
    return open(name.part);
  } catch (const BadInput&) {
    if (colon == std::string::npos || name.part.find('=', colon) != std::string::npos) throw;
  }
  return with_columns(open(name.part.substr(0, colon)), listed(name.part.substr(colon + 1)));
}

}  // namespace

Array array_of(std::vector<size_t> shape, bool column_major, std::vector<double> values) {
  check_shape(shape);
  const auto held = std::make_shared<const std::vector<double>>(std::move(values));
  return {std::move(shape), column_major, [held] { return std::span(*held); }};
}

size_t Array::size() const { return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()); }

void Array::read(const std::function<void(size_t, size_t, std::span<const double>)>& visit) const {
  const size_t all = size(), length = column_major ? shape.front() : shape.back();
  for (size_t done = 0; done < all;) {
    for (std::span<const double> part = next(); !part.empty();) {
      size_t index = column_major ? 0 : done;
      for (size_t axis = 0, left = done; column_major && axis < shape.size(); left /= shape[axis++]) {
        index = index * shape[axis] + left % shape[axis];
      }
      const size_t count = std::min(part.size(), length - done % length);
      visit(index, column_major ? all / length : 1, part.first(count));
      part = part.subspan(count);
      done += count;
    }
  }
}

std::string describe_shape(std::span<const size_t> shape) { return fmt::format("{}", fmt::join(shape, " × ")); }

void check_shape(std::span<const size_t> shape) {
  if (shape.empty() || shape.size() > most_array_axes) {
    throw BadInput(fmt::format("the array has {} axes; give it 1 to {}", shape.size(), most_array_axes));
  }
  const double values = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  if (values == 0) throw BadInput(fmt::format("the array is {}, and so holds no values", describe_shape(shape)));
  if (values > most_array_values) {
    throw BadInput(fmt::format("the array is {}, past the limit of {} values; save a part of it", describe_shape(shape),
                               most_array_values));
  }
}

size_t choose_array(const std::vector<std::string>& names, const std::string& wanted) {
  if (names.empty()) throw BadInput("it holds no arrays");
  if (wanted.empty() && names.size() == 1) return 0;
  if (wanted.empty()) {
    throw BadInput(fmt::format("it holds several arrays; add :NAME to the path, with one of {:.400}",
                               fmt::to_string(fmt::join(names, ", "))));
  }
  const auto found = std::ranges::find(names, wanted);
  if (found == names.end())
    throw BadInput(fmt::format("it has no array '{}'; {:.400}", wanted, suggest(wanted, names)));
  if (std::ranges::count(names, wanted) > 1)
    throw BadInput(fmt::format("it holds several arrays named '{}'; save it again with one", wanted));
  return found - names.begin();
}

std::vector<double> Array::values() const {
  std::vector<double> all(size());
  read([&](size_t index, size_t step, std::span<const double> run) {
    for (size_t i = 0; i < run.size(); ++i) all[index + i * step] = run[i];
  });
  return all;
}

// Both a path and an array's name may hold colons.
fs::path ArrayName::file_in(const std::string& name) {
  std::error_code ignored;
  for (size_t end = name.size(); end != std::string::npos && end > 0; end = name.rfind(':', end - 1)) {
    if (fs::exists(name.substr(0, end), ignored)) return name.substr(0, end);
  }
  return {};
}

ArrayName::ArrayName(const std::string& name)
    : path(file_in(name)), part(name.substr(std::min(path.native().size() + 1, name.size()))) {
  if (path.empty())
    throw BadInput(name + ": there is no such file; check the path, which starts from the current folder");
}

std::string ArrayName::extension() const { return extension_of(path); }

bool ArrayName::is_text() const { return !formats.contains(extension()); }

std::vector<std::string> ArrayName::columns() const { return listed(part); }

std::vector<std::string> ArrayName::words() const {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return naming(path, [&] { return npy_words(path); });
  return is_text() || extension == ".npz" || extension == ".mat" ? std::vector<std::string>() : hdf5_words(path, part);
}

Array open_array(const std::string& name, const Opening& opening) {
  const ArrayName parts(name);
  if (parts.is_text()) return open_text(parts.path, parts.columns(), opening);
  Array array = naming(parts.path, [&] { return open_binary(parts, opening); });
  name_notes(parts.path, array.notes);
  array.next = [name, next = std::move(array.next)] { return naming(name, next); };
  return array;
}

}  // namespace infodim
