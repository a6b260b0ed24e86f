// How samples follow each other: their trials, how long they stay correlated, and splits and shifts that respect both.
#pragma once

#include "data/recordings/pairs.hpp"

namespace infodim {

struct Partition {
  std::vector<int> training, held_out;  ///< Samples.
};

class Timeline {
 public:
  /// With `independent`, the order is taken to mean nothing, and nothing is measured.
  Timeline(const Pairs& pairs, bool independent);

  /// A unit is a trial if there are ten or more, and else a sample.
  int units() const { return static_cast<int>(firsts_.size()) - 1; }
  bool has_trials() const { return units() < firsts_.back(); }

  /// The lag, in units, at which every column's autocorrelation has fallen to its noise; 1 if there is none.
  int memory() const { return memory_; }
  /// The lesser of the two views' own. Rows may be shuffled unless both views have a memory.
  int common_memory() const { return common_memory_; }
  /// Units left out on each side of a held-out block: the memory, as far as the data can spare that.
  int gap() const { return gap_; }
  /// Whether each view has a column that stays correlated across a gap, so that no rows are truly held out.
  bool leaks() const { return leaks_; }
  /// Whether the order looks like that of independent rows that were sorted.
  bool looks_sorted() const { return looks_sorted_; }
  bool looks_like_series() const { return looks_like_series_; }
  /// Whether a column rises in even steps, as an index or a time does.
  bool has_counter() const { return has_counter_; }

  /// Holds out this share of the units, in evenly spaced blocks, of which the first starts `phase` of that spacing in.
  Partition blocks(double share, double phase) const;

  /// For a campaign, whose tasks need a fixed shape: fewest_kept() samples, of which the last `held_out` lie in such
  /// blocks. If that is 0, they are the first ones in their order.
  std::vector<int> exactly(int held_out, double phase) const;
  int fewest_kept() const;

  /// For each sample, the one at its place in the unit that lies `shift` later, around the end. If `around` is
  /// given, that is the end of each stretch of so many units, of which the last takes the rest.
  std::vector<int> shifted(int shift, int around = 0) const;

  /// Of these samples, as in Dataset.
  std::vector<int> stretches(std::span<const int> samples) const;

 private:
  std::vector<int> firsts_;  ///< Each unit's first sample, and then the count of all.
  int memory_ = 1, common_memory_ = 1, gap_ = 0, blocks_ = 2;
  bool looks_sorted_ = false, looks_like_series_ = false, has_counter_ = false, leaks_ = false;
};

/// Whole trials, if Timeline takes those as units.
void shuffle_units(Pairs& pairs, Key key);

}  // namespace infodim
