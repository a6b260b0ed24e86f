#include "data/recordings/prepare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/error.hpp"
#include "data/recordings/copies.hpp"

namespace infodim {
namespace {

Pairs read_pairs(const RecordingSettings& settings, const Pairing& pairing, const ReadRecording& read) {
  const bool is_alone = settings.y_path.empty();
  if (is_alone && settings.transpose == Transpose::y)
    throw BadInput("--transpose y needs a second file; for this one, use --transpose x");
  const auto reading = [&](Transpose side) {
    return Reading{
        .transposed = settings.transpose == side || settings.transpose == Transpose::both,
        .images =
            settings.images || (is_alone && pairing.views != Views::past_future && pairing.views != Views::halves),
        .incomplete_remedy =
            settings.drop_incomplete ? "" : "Fill it, or pass --drop-incomplete to leave such rows out of both views.",
        .header = settings.header,
        .components = settings.components};
  };
  const auto x = read(settings.path, reading(Transpose::x));
  return make_pairs(x, is_alone ? nullptr : read(settings.y_path, reading(Transpose::y)), pairing);
}

void keep_first(int count, Pairs& pairs) {
  if (count > pairs.size()) {
    throw BadInput(
        fmt::format("{} gives {} samples, fewer than N = {}; lower N", pairs.x.recording->name, pairs.size(), count));
  }
  pairs.starts.resize(count);
  pairs.trials.resize(std::min<size_t>(count, pairs.trials.size()));
}

void drop_constant_columns(Pairs& pairs, std::vector<std::string>& notes) {
  const bool keeps_grid = pairs.are_frames();
  for (Side* side : {&pairs.x, &pairs.y}) {
    const std::vector<int> constant = side->constant_columns(pairs.starts);
    const bool are_all = constant.size() == side->columns.size();
    if (are_all && pairs.size() > 1)
      throw BadInput(side->name_columns(constant) + " never change, and that view has no other; choose other columns");
    if (constant.empty() || are_all || keeps_grid) continue;
    notes.push_back(side->name_columns(constant) + ": constant, and left out.");
    const std::set<int> dropped(constant.begin(), constant.end());
    std::erase_if(side->columns, [&](int column) { return dropped.contains(column); });
  }
}

Prepared prepare(const RecordingSettings& settings, Pairs pairs, Key order, std::vector<std::string> notes) {
  if (settings.N > 0) keep_first(settings.N, pairs);
  std::vector<int> all_starts = pairs.starts;
  if (pairs.incomplete > 0)
    notes.push_back(fmt::format("{} samples with a missing value are left out of both views.", pairs.incomplete));
  if (settings.drop_constant) drop_constant_columns(pairs, notes);
  const int copies = drop_copies(pairs);
  if (copies > 0) notes.push_back(fmt::format("{} samples are copies of others, and are left out.", copies));
  if (settings.independent_rows) shuffle_units(pairs, order);
  Timeline timeline(pairs, settings.independent_rows);
  if (timeline.looks_sorted()) {
    notes.emplace_back(
        "The rows look sorted, or a column counts them. If they are independent samples, pass --independent-rows; "
        "leave out any index or time column.");
  }
  return {std::move(pairs), std::move(timeline), std::move(all_starts), copies, std::move(notes)};
}

}  // namespace

const Declarations<RecordingSettings>& RecordingSettings::declared() {
  using R = RecordingSettings;
  static const auto declared =
      Declarations<R>("data")
          .text("path", &R::path,
                "A file, or a folder of frames, from the current folder. It may hold `{L}`, `{T}`, `{T:.2f}` and "
                "`{seed}`.")
          .required()
          .keeps_shape()
          .text("y_path", &R::y_path, "A second one, if that holds Y.")
          .optional()
          .keeps_shape()
          .number("N", &R::N, 4, 1e8, "Use only the first so many samples.")
          .optional()
          .choice("transpose", &R::transpose, {"none", "x", "y", "both"}, "The files whose columns are the samples.")
          .flag("images", &R::images,
                "Three axes are samples, height and width, not trials, time and channels. A lattice always is.")
          .flag("drop_incomplete", &R::drop_incomplete, "Leave samples with a missing value out of both views.")
          .flag("drop_constant", &R::drop_constant, "Leave out columns that never change, as `estimate` does.")
          .flag("independent_rows", &R::independent_rows,
                "Their order means nothing, so shuffle them and leave no gaps.")
          .choice("header", &R::header, {"auto", "yes", "no"},
                  "Whether a text file's first row names its columns, where it could be data too.")
          .number("components", &R::components, 0, 64,
                  "Of each site, along the last of four axes: 2 for XY spins. 0 is 1, but refuses a shape that "
                  "suggests more.");
  return declared;
}

Prepared prepare_recordings(const RecordingSettings& settings, const Pairing& pairing, Key order,
                            const ReadRecording& read) {
  std::vector<std::string> notes;
  const auto read_and_note = [&](const std::string& name, const Reading& reading) {
    auto recording = read(name, reading);
    std::ranges::copy(recording->notes, std::back_inserter(notes));
    return recording;
  };
  try {
    Pairs pairs = read_pairs(settings, pairing, read_and_note);
    return prepare(settings, std::move(pairs), order, notes);
  } catch (const BadInput& error) {
    if (notes.empty()) throw;
    notes.back().pop_back();  // How a file was read is often the cause. An error has no full stop.
    throw BadInput(fmt::format("{}. {}", error.what(), fmt::join(notes, " ")));
  }
}

}  // namespace infodim
