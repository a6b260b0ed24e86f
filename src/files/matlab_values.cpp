#include "files/matlab_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/value.hpp"
#include "files/bins.hpp"
#include "files/recording.hpp"

namespace infodim {
namespace {

constexpr size_t values_at_once = 1 << 16;
constexpr const char* damaged = "the variable is damaged; copy or save it again";

using Variables = std::vector<matvar_t*>;

template <class Number>
void convert(const void* data, size_t first, std::span<double> values) {
  std::copy_n(static_cast<const Number*>(data) + first, values.size(), values.begin());
}

const std::map<matio_types, void (*)(const void*, size_t, std::span<double>)> converters = {
    {MAT_T_DOUBLE, convert<double>},  {MAT_T_SINGLE, convert<float>},    {MAT_T_INT8, convert<int8_t>},
    {MAT_T_UINT8, convert<uint8_t>},  {MAT_T_INT16, convert<int16_t>},   {MAT_T_UINT16, convert<uint16_t>},
    {MAT_T_INT32, convert<int32_t>},  {MAT_T_UINT32, convert<uint32_t>}, {MAT_T_INT64, convert<int64_t>},
    {MAT_T_UINT64, convert<uint64_t>}};

size_t count_of(const matvar_t& variable) {
  return std::accumulate(variable.dims, variable.dims + variable.rank, size_t{1}, std::multiplies());
}

std::vector<std::string> fields_of(matvar_t* variable) {
  char* const* names = Mat_VarGetStructFieldnames(variable);
  return {names, names + (names ? Mat_VarGetNumberOfFields(variable) : 0)};
}

/// Of a cell array, or that field of each struct in an array.
Variables elements_of(matvar_t* variable, const std::string& field = "") {
  const std::vector<std::string> fields = fields_of(variable);
  if (field.empty() ? variable->class_type != MAT_C_CELL : fields.empty())
    throw BadInput(fmt::format("that variable is no {}; check the name", field.empty() ? "cell array" : "struct"));
  if (!field.empty() && std::ranges::count(fields, field) == 0)
    throw BadInput(fmt::format("the struct has no field '{}'; {:.400}", field, suggest(field, fields)));
  Variables found(count_of(*variable));
  for (size_t i = 0; i < found.size(); ++i) {
    found[i] = field.empty() ? Mat_VarGetCell(variable, i) : Mat_VarGetStructFieldByName(variable, field.c_str(), i);
    if (!found[i]) throw BadInput(damaged);
  }
  return found;
}

Variables follow(matvar_t* root, std::string way) {
  Variables reached = {root};
  const auto take_step = [&] {
    const size_t end = std::min(way.find_first_of(".{(", 1), way.size());
    return std::exchange(way, way.substr(end)).substr(1, end - 1);
  };
  while (!way.empty()) {
    const char kind = way[0];
    const std::string index = kind == '.' ? "" : take_step();
    const std::string field = kind != '{' && way.starts_with('.') ? take_step() : "";
    Variables next;
    for (matvar_t* variable : reached) {
      const Variables all = elements_of(variable, field);
      const double place = parse_number(index.substr(0, index.size() - 1)).value_or(0);
      if (kind != '.' && (place < 1 || place > all.size() || place != std::floor(place)))
        throw BadInput(fmt::format("there is no element {}{}; give a number from 1 to {}", kind, index, all.size()));
      kind == '.' ? void(next.insert(next.end(), all.begin(), all.end()))
                  : next.push_back(all[static_cast<size_t>(place) - 1]);
    }
    reached = std::move(next);
  }
  return reached.size() == 1 && reached[0]->class_type == MAT_C_CELL ? elements_of(reached[0]) : reached;
}

Array full_from_sparse(const matvar_t& matrix) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(matrix.data);
  const size_t rows = matrix.dims[0], columns = matrix.dims[1];
  check_size("the sparse matrix", std::max(rows, columns), std::min(rows, columns), sizeof(double));
  if (sparse.njc != columns + 1 || sparse.jc[columns] > std::min(sparse.nir, sparse.ndata)) throw BadInput(damaged);
  std::vector<double> entries(sparse.jc[columns]), values(rows * columns);
  converters.at(matrix.data_type)(sparse.data, 0, entries);
  for (size_t column = 0; column < columns; ++column) {
    for (size_t entry = sparse.jc[column]; entry < sparse.jc[column + 1]; ++entry) {
      if (entry >= entries.size() || sparse.ir[entry] >= rows) throw BadInput(damaged);
      values[column * rows + sparse.ir[entry]] = entries[entry];
    }
  }
  return array_of({rows, columns}, true, std::move(values));
}

Array numbers_of(matvar_t* variable, const std::shared_ptr<matvar_t>& owner) {
  if (const std::vector<std::string> fields = fields_of(variable); !fields.empty())
    throw BadInput(fmt::format("that is a struct; add a dot and one of its fields: {:.400}",
                               fmt::to_string(fmt::join(fields, ", "))));
  if (variable->isComplex != 0)
    throw BadInput("it holds complex numbers; save the real and imaginary parts as columns");
  if (variable->class_type < MAT_C_SPARSE || variable->class_type > MAT_C_UINT64 ||
      !converters.contains(variable->data_type))
    throw BadInput("that is text, an object, or cells within cells; name a matrix of numbers, as in :data.counts{2}");
  Array array{{variable->dims, variable->dims + variable->rank}, true};
  check_shape(array.shape);
  if (!variable->data) throw BadInput(damaged);
  if (variable->class_type == MAT_C_SPARSE) return full_from_sparse(*variable);
  array.next = [owner, variable, all = array.size(), done = size_t{0}, values = std::vector<double>()]() mutable {
    values.resize(std::min(all - done, values_at_once));
    converters.at(variable->data_type)(variable->data, done, values);
    done += values.size();
    return std::span<const double>(values);
  };
  return array;
}

Array joined_trials(const Variables& trials, const std::shared_ptr<matvar_t>& owner, bool transposed) {
  std::vector<double> values;
  std::vector<int> starts;
  size_t rows = 0, width = 0;
  for (matvar_t* trial : trials) {
    Array part = numbers_of(trial, owner);
    if (transposed) std::ranges::reverse(part.shape);
    part.column_major = !transposed;
    if (part.shape.size() != 2 || (rows > 0 && part.shape[1] != width)) {
      throw BadInput(
          fmt::format("element {} is {}, but trials are time × channels, with the same channels in each; pass "
                      "--transpose for channels × time, or --bin for each unit's spike times",
                      starts.size() + 1, describe_shape(part.shape)));
    }
    starts.push_back(rows);
    rows += part.shape[0];
    width = part.shape[1];
    std::ranges::copy(part.values(), std::back_inserter(values));
  }
  Array array =
      array_of(transposed ? std::vector{width, rows} : std::vector{rows, width}, transposed, std::move(values));
  if (starts.size() < rows) array.trial_starts = starts;
  return array;
}

}  // namespace

Array matlab_array(const std::shared_ptr<matvar_t>& variable, const std::string& way, const Opening& opening) {
  const Variables found = follow(variable.get(), way);
  if (found.size() == 1) return numbers_of(found[0], variable);
  const auto is_vector = [](const matvar_t* one) { return count_of(*one) <= std::max(one->dims[0], one->dims[1]); };
  if (opening.bin == 0 || !std::ranges::all_of(found, is_vector))
    return joined_trials(found, variable, opening.transposed);
  std::vector<std::vector<double>> spikes;
  for (matvar_t* unit : found)
    spikes.push_back(count_of(*unit) == 0 ? std::vector<double>() : numbers_of(unit, variable).values());
  return Bins::covering(spikes, opening.bin).counts(spikes);
}

}  // namespace infodim
