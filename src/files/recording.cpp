#include "files/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "base/device.hpp"
#include "base/error.hpp"
#include "files/array.hpp"

namespace infodim {
namespace {

void lay_out(const Array& array, const Reading& reading, Recording& recording) {
  const std::vector<size_t>& shape = recording.shape = array.shape;
  const bool has_trials = shape.size() == 4 || (shape.size() == 3 && !reading.images);
  // MATLAB has no vectors, only matrices of one row.
  const size_t rows = has_trials                                                  ? shape[0] * shape[1]
                      : shape.size() == 2 && shape[0] == 1 && array.lines.empty() ? shape[1]
                                                                                  : shape[0];
  check_size(recording.name, rows, array.size() / rows, sizeof(float));
  recording.rows = rows;
  recording.width = array.size() / rows;
  if (shape.size() == (has_trials ? 4 : 3)) recording.image_height = shape[shape.size() - 2];
  for (size_t first = 0; has_trials && first < rows; first += shape[1]) recording.trial_starts.push_back(first);
}

BadInput missing(const Recording& recording, size_t row, size_t column, double value, const std::string& remedy) {
  const bool is_text = !recording.lines.empty();
  return BadInput{fmt::format("{}: row {}{}, column {}{} is {}. {}", recording.name, row + 1,
                              is_text ? fmt::format(" (line {})", recording.lines[row]) : "",
                              recording.column_label(column), is_text ? "" : " (counting from 1)",
                              is_text ? "empty, or not a finite number" : fmt::to_string(value), remedy)};
}

}  // namespace

void check_size(const std::string& name, size_t rows, size_t columns, size_t value_bytes) {
  if (rows > most_recording_rows || columns > most_recording_columns) {
    throw BadInput(fmt::format(
        "{}: {} samples × {} features pass the limits of {} × {}; rows are samples, so transpose it or save a part",
        name, rows, columns, most_recording_rows, most_recording_columns));
  }
  if (const double bytes = 1.0 * rows * columns * value_bytes; bytes > 0.6 * node_memory_bytes()) {
    throw BadInput(
        fmt::format("{}: {} samples × {} features need {}, past the limit of 60% of this machine's {}; save a part",
                    name, rows, columns, readable_size(bytes), readable_size(node_memory_bytes())));
  }
}

std::string Recording::column_label(int column) const {
  return column_labels.empty() ? fmt::to_string(column + 1) : column_labels[column];
}

std::string Recording::describe() const {
  std::string text = fmt::format("{} samples × {} feature{}", rows, width, width == 1 ? "" : "s");
  if (image_height > 0) text += fmt::format(", images of {} × {}", image_height, width / image_height);
  if (!trial_starts.empty()) text += fmt::format(", in {} trials", trial_starts.size());
  return text;
}

Recording read_recording(const std::string& name, const Reading& reading) {
  if (std::error_code ignored; std::filesystem::is_directory(name, ignored)) return read_frames(name);
  Array array = open_array(name);
  if (reading.transposed) {
    std::ranges::reverse(array.shape);
    array = {array.shape, !array.column_major, array.next};
  }
  Recording recording{name};
  lay_out(array, reading, recording);
  recording.column_labels = std::move(array.column_labels);
  recording.lines = std::move(array.lines);
  recording.values.resize(array.size());
  recording.incomplete.resize(recording.rows);

  // A column's first value becomes 0, and the first that differs from it 1 or -1.
  const size_t width = recording.width;
  const bool one_unit = recording.image_height > 0;
  std::vector<double> offsets(width, NAN), units(width, 0);
  array.read([&](size_t index, size_t step, std::span<const double> run) {
    for (const double value : run) {
      const size_t row = index / width, column = index % width;
      if (std::isfinite(value)) {
        if (std::isnan(offsets[column])) offsets[column] = value;
        double& unit = units[one_unit ? 0 : column];
        if (unit == 0) unit = std::abs(value - offsets[column]);
        const double scaled = unit == 0 ? 0 : (value - offsets[column]) / unit;
        if (!(std::abs(scaled) < 1e38)) {
          throw BadInput(
              fmt::format("{}: column {} spans more than 38 orders of magnitude, as {} in row {} shows; round its tiny "
                          "values, or take logarithms",
                          name, recording.column_label(column), value, row + 1));
        }
        recording.values[index] = static_cast<float>(scaled);
        recording.whole_numbers = recording.whole_numbers && value == std::floor(value);
      } else if (reading.incomplete_remedy.empty()) {
        recording.incomplete[row] = true;
      } else {
        throw missing(recording, row, column, value, reading.incomplete_remedy);
      }
      index += step;
    }
  });
  return recording;
}

}  // namespace infodim
