// Chooses the best epoch from the held-out curve as it grows, and says when to stop. Epochs count from 1.
#pragma once

#include <vector>

#include "estimators/neural/settings.hpp"

namespace infodim {

class Stopping {
 public:
  explicit Stopping(const Training& training) : training_(training) {}

  /// Adds the next epoch's held-out estimate. Throws if it is not finite.
  void record(double held_out_bits);

  int epochs() const { return static_cast<int>(curve_.size()); }
  const std::vector<double>& curve() const { return curve_; }

  /// The first maximum of the curve so far, under a centred running median that repeats the end values.
  int best_epoch() const { return best_; }

  /// The first epoch that reaches stop_fraction of that maximum, which is where a trial is measured.
  int chosen_epoch() const;

  bool finished() const;

  /// Whether that epoch may yet be the chosen one. If stop_fraction is 1, at most most_snapshots() may at a time.
  bool may_be_chosen(int epoch) const;
  int most_snapshots() const { return reach() + 1; }

 private:
  int reach() const { return training_.smooth / 2; }
  double smoothed(int epoch) const;
  bool reaches_fraction(int epoch, int of_epoch) const;

  Training training_;
  std::vector<double> curve_;
  int settled_best_ = 0;  ///< Among the epochs whose medians later ones cannot change.
  int best_ = 0;
};

}  // namespace infodim
