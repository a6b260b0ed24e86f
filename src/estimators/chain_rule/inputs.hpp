// Orders the columns of Y, and chooses what each is predicted from, by their correlations on the training rows alone.
#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace infodim {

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
