#include "cli/parts/estimate_files.hpp"

#include <nlohmann/json.hpp>

#include "cli/parts/drawing.hpp"
#include "files/npy_header.hpp"

namespace infodim::cli {
namespace {

using scaling::Json;
using verdict::Encoder;

constexpr size_t chunk_rows = 4096, most_shown = 2000;

class RowFile {
 public:
  RowFile(std::ostream* file, int rows, size_t columns) : file_(file), absent_(columns, NAN) {
    if (file_) *file_ << npy_preamble(rows, columns);
  }

  void write(std::span<const int> rows, const Points& values) {
    const RowMajor<float> floats = values.cast<float>();
    for (size_t i = 0; i < rows.size(); ++i) {
      skip_to(rows[i]);
      put(floats.data() + i * absent_.size());
    }
  }

  void skip_to(int row) {
    while (written_ < row) put(absent_.data());
  }

 private:
  void put(const float* values) {
    if (file_) file_->write(reinterpret_cast<const char*>(values), sizeof(float) * absent_.size());
    ++written_;
  }

  std::ostream* file_;
  std::vector<float> absent_;
  int written_ = 0;
};

Json first_columns(const Points& values) {
  Json columns = Json::array();
  for (int i = 0; i < values.cols() && i < 2; ++i) {
    const Eigen::VectorXd column = values.col(i);
    columns.push_back(std::vector(column.begin(), column.end()));
  }
  return columns;
}

Json colours_of(const Recording* colour, const std::vector<int>& starts) {
  if (!colour) return {{"name", "row"}, {"values", starts}, {"categories", nullptr}};
  std::vector<double> values;
  for (const int start : starts) {
    const auto row = std::span(colour->values).subspan(size_t{1} * start * colour->width, colour->width);
    values.push_back(colour->are_categories      ? std::ranges::max_element(row) - row.begin()
                     : colour->incomplete[start] ? NAN
                                                 : colour->offsets[0] + colour->units[0] * row[0]);
  }
  return {{"name", std::filesystem::path(colour->name).filename().string()},
          {"values", values},
          {"categories", colour->are_categories ? Json(colour->column_labels) : Json()}};
}

Json readout_json(const dimension::Readout& readout) {
  Json modes = Json::array(), spectra = Json::array();
  for (const auto& [correlation, is_harmonic] : readout.modes)
    modes.push_back({{"correlation", correlation}, {"harmonic", is_harmonic}});
  for (const auto& [rows, shares] : readout.local_spectra) spectra.push_back({{"rows", rows}, {"shares", shares}});
  return {{"modes", modes}, {"noise_floor", readout.noise_floor}, {"local_spectra", spectra}};
}

}  // namespace

void write_embedding(const Encoder& encoder, const std::shared_ptr<const Recording>& recording,
                     std::span<const int> starts, std::ostream* axes_file, std::ostream* coordinates_file) {
  RowFile axes(axes_file, recording->rows, encoder.to_axes.cols()),
      coordinates(coordinates_file, recording->rows, encoder.to_coordinates.cols());
  for (size_t first = 0; first < starts.size(); first += chunk_rows) {
    const auto some = starts.subspan(first, std::min(chunk_rows, starts.size() - first));
    const Points outputs = encoder.encode(recording, some);
    axes.write(some, affine(outputs, encoder.to_axes));
    coordinates.write(some, affine(outputs, encoder.to_coordinates));
  }
  axes.skip_to(recording->rows);
  coordinates.skip_to(recording->rows);
}

Output::Names estimate_file_names(bool has_figures) {
  const Output::Names data = {"estimate.json",   "encoders.h5",       "trained.npy",      "embedding_x.npy",
                              "embedding_y.npy", "coordinates_x.npy", "coordinates_y.npy"};
  return has_figures ? with_figures(data, {"evidence", "shared-axes", "dimension", "lags", "importance"}) : data;
}

Json write_encodings(const verdict::Answer& answer, const Recording* colour, Output& output) {
  if (answer.estimates.empty()) return nullptr;
  const verdict::Study& study = answer.study;
  const verdict::Trial& trial = study.trials[answer.consensus.typical];
  const Estimate& estimate = answer.estimates[answer.consensus.typical];
  if (!estimate.readout) return nullptr;
  const std::array<Encoder, 2> encoders = encoders_of(study, trial, estimate);
  output.write("encoders.h5", encoders_file(encoders));

  std::string trained(study.pairs.x.recording->rows, '\0');
  const std::vector<int> samples = study.samples(trial);
  for (int i = 0; i < study.train_rows(trial.kind); ++i) trained[study.pairs.starts[samples[i]]] = 1;
  output.write("trained.npy", npy_mask_preamble(trained.size()) + trained);

  std::vector<int> shown;
  for (size_t i = 0; i < study.all_starts.size(); i += 1 + study.all_starts.size() / most_shown)
    shown.push_back(study.all_starts[i]);
  const Recording& y = *study.pairs.y.recording;
  Json drawn = {{"colour", colours_of(colour || !y.are_categories ? colour : &y, shown)},
                {"readout", readout_json(*estimate.readout)}};
  for (const std::string view : {"x", "y"}) {
    const Encoder& own = encoders[view == "y"];
    const auto& recording = view == "x" ? study.pairs.x.recording : study.pairs.y.recording;
    write_embedding(own, recording, study.all_starts, &output.open("embedding_" + view + ".npy"),
                    &output.open("coordinates_" + view + ".npy"));
    const Points outputs = own.encode(recording, shown);
    drawn[view] = {{"axes", first_columns(affine(outputs, own.to_axes))},
                   {"coordinates", first_columns(affine(outputs, own.to_coordinates))}};
  }
  return drawn;
}

}  // namespace infodim::cli
