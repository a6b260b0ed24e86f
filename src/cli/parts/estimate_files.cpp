#include "cli/parts/estimate_files.hpp"

#include <fstream>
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
  RowFile(const std::filesystem::path& path, int rows, size_t columns) : path_(path), absent_(columns, NAN) {
    if (!path.empty()) (file_ = std::ofstream(path, std::ios::binary)) << npy_preamble(rows, columns);
  }

  void write(std::span<const int> rows, const Points& values) {
    const RowMajor<float> floats = values.cast<float>();
    for (size_t i = 0; i < rows.size(); ++i) {
      skip_to(rows[i]);
      put(floats.data() + i * absent_.size());
    }
  }

  void end_at(int rows) {
    skip_to(rows);
    if (path_.empty() || file_.flush()) return;
    if (file_.is_open() && is_regular_file(path_)) std::filesystem::remove(path_);
    throw std::runtime_error("cannot write " + path_.string());
  }

 private:
  void skip_to(int row) {
    while (written_ < row) put(absent_.data());
  }
  void put(const float* values) {
    file_.write(reinterpret_cast<const char*>(values), sizeof(float) * absent_.size());
    ++written_;
  }

  std::filesystem::path path_;
  std::ofstream file_;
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
                     std::span<const int> starts, const std::filesystem::path& axes_path,
                     const std::filesystem::path& coordinates_path) {
  RowFile axes(axes_path, recording->rows, encoder.to_axes.cols()),
      coordinates(coordinates_path, recording->rows, encoder.to_coordinates.cols());
  for (size_t first = 0; first < starts.size(); first += chunk_rows) {
    const auto some = starts.subspan(first, std::min(chunk_rows, starts.size() - first));
    const Points outputs = encoder.encode(recording, some);
    axes.write(some, verdict::affine(outputs, encoder.to_axes));
    coordinates.write(some, verdict::affine(outputs, encoder.to_coordinates));
  }
  axes.end_at(recording->rows);
  coordinates.end_at(recording->rows);
}

Json write_encodings(const verdict::Answer& answer, const Recording* colour, const std::filesystem::path& folder) {
  // An earlier run's files would pass for this one's.
  for (const char* name :
       {"encoders.h5", "trained.npy", "embedding_x.npy", "embedding_y.npy", "coordinates_x.npy", "coordinates_y.npy"})
    std::filesystem::remove(folder / name);
  if (answer.estimates.empty()) return nullptr;
  const verdict::Study& study = answer.study;
  const verdict::Trial& trial = study.trials[answer.consensus.typical];
  const Estimate& estimate = answer.estimates[answer.consensus.typical];
  if (!estimate.readout) return nullptr;
  const std::array<Encoder, 2> encoders = encoders_of(study, trial, estimate);
  save_encoders(encoders, folder / "encoders.h5");

  std::string trained(study.pairs.x.recording->rows, '\0');
  const std::vector<int> samples = study.samples(trial);
  for (int i = 0; i < study.train_rows(trial.kind); ++i) trained[study.pairs.starts[samples[i]]] = 1;
  write_text(folder / "trained.npy", npy_mask_preamble(trained.size()) + trained);

  std::vector<int> shown;
  for (size_t i = 0; i < study.all_starts.size(); i += 1 + study.all_starts.size() / most_shown)
    shown.push_back(study.all_starts[i]);
  const Recording& y = *study.pairs.y.recording;
  Json drawn = {{"colour", colours_of(colour || !y.are_categories ? colour : &y, shown)},
                {"readout", readout_json(*estimate.readout)}};
  for (const std::string view : {"x", "y"}) {
    const Encoder& own = encoders[view == "y"];
    const auto& recording = view == "x" ? study.pairs.x.recording : study.pairs.y.recording;
    write_embedding(own, recording, study.all_starts, folder / ("embedding_" + view + ".npy"),
                    folder / ("coordinates_" + view + ".npy"));
    const Points outputs = own.encode(recording, shown);
    drawn[view] = {{"axes", first_columns(verdict::affine(outputs, own.to_axes))},
                   {"coordinates", first_columns(verdict::affine(outputs, own.to_coordinates))}};
  }
  return drawn;
}

}  // namespace infodim::cli
