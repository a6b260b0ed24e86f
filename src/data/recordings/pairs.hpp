// Cuts recordings into pairs of views, without copying their values.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "base/setting.hpp"
#include "data/dataset.hpp"
#include "files/recording.hpp"
#include "lattice/splits.hpp"

namespace infodim {

/// `automatic` is two recordings if there are two, else the past and the future of frames, else a split lattice.
enum class Views { automatic, past_future, halves, diagonal, rows };

struct Pairing {
  Views views = Views::automatic;
  int window = 0, lag = 1;  ///< A window of 0 is 2 for frames, and else 1.
  int trial_length = 0;
  lattice::Split split = lattice::Split::diagonal;
  lattice::Reduce reduce = lattice::Reduce::none;
  double gap = 0;
  lattice::Symmetries symmetries = lattice::Symmetries::none;

  int y_lag = 0;          ///< Between two recordings: the rows by which Y follows X.
  bool transfer = false;  ///< X's past against Y's present, given the pasts of Y and Z. Not a setting.

  static const Declarations<Pairing>& declared();

  lattice::Split lattice_split() const {
    return views == Views::automatic ? split : views == Views::rows ? lattice::Split::rows : lattice::Split::diagonal;
  }
  bool needs_lattices() const { return gap > 0 || symmetries != lattice::Symmetries::none; }
};

/// Some columns of `window` consecutive rows, from `offset` rows after a sample's start.
struct Side {
  std::shared_ptr<const Recording> recording;
  std::vector<int> columns;
  int offset = 0, window = 1;

  int width() const { return static_cast<int>(columns.size()) * window; }
  void read(int start, float* to) const;

  /// Row i is the sample that begins at starts[i].
  View view(std::vector<int> starts) const;

  /// Whether those samples are whole numbers, or have few levels, and so may agree by chance.
  bool is_discrete(const std::vector<int>& starts) const;

  /// Those that have one value in all these samples.
  std::vector<int> constant_columns(const std::vector<int>& starts) const;

  /// "x.csv: columns 'CA1', 'CA3'"
  std::string name_columns(const std::vector<int>& chosen) const;
};

struct Pairs {
  Side x, y;
  std::vector<int> starts;  ///< The row at which each sample begins.
  std::vector<int> trials;  ///< Each sample's trial; empty if there are none.
  bool are_halves = false;
  int incomplete = 0;             ///< Samples that were dropped for a missing value.
  std::vector<int> trial_firsts;  ///< The first row of each trial.
  std::vector<Side> given;        ///< Z first, if there is one.
  std::vector<int> conditions;    ///< Of each trial, if Z sorts the trials into repeated ones, as stimuli do.

  int size() const { return static_cast<int>(starts.size()); }
  /// The rows that a sample spans.
  int span() const { return std::max(x.offset + x.window, y.offset + y.window); }
  bool are_frames() const { return x.recording->image_height > 0 && x.columns.size() == x.recording->width; }

  /// Of the samples that begin at these rows: the view, with what is given beside it.
  View with_given(View view, const std::vector<int>& rows) const;
  int given_width() const;

  /// Sets the starts and the trials from the sides. Throws BadInput if no sample is whole.
  void find_samples(int trial_length);

  /// Keeps these samples, in this order.
  void keep(std::span<const int> samples);

  /// Each once, even if both views are of one. Categories stay as they are.
  void replace_recordings(
      const std::function<std::shared_ptr<const Recording>(const std::shared_ptr<const Recording>&)>& replacement);

  /// x and y; halves are dealt anew for each key.
  std::array<Side, 2> sides(Key key) const;
};

/// The recording, with a row for each of the other's. Bins are matched by their times, and a row for each trial is
/// repeated through that trial. Any other recording stays as it is.
std::shared_ptr<const Recording> by_row(const std::shared_ptr<const Recording>& recording, const Recording& other,
                                        int trial_length);

Geometry geometry_of(const Side& x, const Side& y);

/// Of the trials, or of those of one condition, from which a mean response is taken.
inline constexpr int fewest_repeats = 5;

/// `y` and `z` may be null. Either may hold a label for each trial. Throws BadInput if the recordings do not go
/// together, or with the views.
Pairs make_pairs(const std::shared_ptr<const Recording>& x, const std::shared_ptr<const Recording>& y,
                 const Pairing& pairing, const std::shared_ptr<const Recording>& z = nullptr);

}  // namespace infodim
