// The information between binary views, as the sum over Y's columns of H(y_i | earlier) - H(y_i | earlier, X). Each
// entropy is the log loss of a small classifier. It has no ceiling, is no bound, and gives no dimension.
#pragma once

#include <vector>

#include "base/device.hpp"
#include "base/setting.hpp"
#include "data/dataset.hpp"

namespace infodim {

/// Columns in both views together.
inline constexpr int chain_rule_most_columns = 4096;

struct ChainRule {
  int folds = 5;
  int batch = 0;  ///< Classifiers fitted at once; 0 suits it to the device. Not a setting.

  static const Declarations<ChainRule>& declared();
};

struct ChainRuleEstimate {
  /// Midway between the estimates on held-out rows and on training rows. Fitting noise lowers the one about as much
  /// as it raises the other.
  double mi_bits = 0;
  /// In quadrature: the standard error over rows, half the gap between those two, and what the classifiers miss.
  double mi_error_bits = 0;
  double mi_test_bits = 0;  ///< On held-out rows.
  bool unresolved = false;  ///< Correlations too weak to be noticed could carry as much as was found.
};

/// Each of `folds` runs of consecutive rows is held out in turn, so data.train_rows plays no part. Draws no random
/// numbers. Needs two rows or more in each fold.
ChainRuleEstimate estimate_by_chain_rule(const Dataset& data, const ChainRule& settings, const Device& device = {});

/// The same with the data's own held-out rows as the only fold. The error leaves out the scatter over rows.
ChainRuleEstimate estimate_on_split(const Dataset& data, const Device& device);

/// A column, turned to agree with the one predicted. X's columns are numbered first, then Y's.
struct Voter {
  int column;
  float sign;
};

/// Predicts one column of Y from the mean of all its voters, and the means of some runs of them.
struct Classifier {
  int target;
  bool sees_x;
  std::vector<Voter> voters;  ///< The best attested first.
  std::vector<int> run_ends;  ///< Each run starts where the last ended, and the first at 0.
};

struct ChainRulePlan {
  /// Two for each column of Y, without X and with it; none if X has no voter, since their losses would cancel.
  std::vector<Classifier> classifiers;
  /// What the training rows suggest that these miss, in links that are too rare or too faint to be learnt.
  double missed_nats = 0;
};

/// A column votes if its correlation with the target exceeds so many standard errors.
inline constexpr double voter_threshold = 4;

/// For binary views. No row of `held_out` has any effect.
ChainRulePlan plan_chain_rule(const View& x, const View& y, Rows held_out);

}  // namespace infodim
