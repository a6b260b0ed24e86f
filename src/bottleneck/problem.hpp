// What every iteration on a joint table shares: its marginals, and the score of a decoder for each row.
#pragma once

#include "base/random.hpp"
#include "bottleneck/joint.hpp"

namespace infodim::bottleneck {

/// The cost of an iteration grows with each of these.
inline constexpr int most_classes = 100'000, most_targets = 4096;

inline constexpr int most_row_starts = 256;

struct Problem {
  /// Throws BadInput past those limits.
  explicit Problem(const RealMatrix& joint);

  RealMatrix joint, conditionals;  ///< p(t, c) and p(c | t)
  Eigen::VectorXd source;          ///< p(t)
  Eigen::RowVectorXd target;       ///< p(c)
  Eigen::ArrayXd divergences;      ///< Of each row's conditional from p(c).

  /// [rows][decoders]: the mean, over p(c | t), of ln(r(c) / p(c)). Each decoder r is a row.
  RealMatrix scores(const RealMatrix& decoders) const;

  /// Decoders to start from: the rows' conditionals, or a selection if they are many, and then random mixtures.
  RealMatrix starts(int mixtures, Random& random) const;
};

enum class Left { as_it_is, transposed };

RealMatrix product(const RealMatrix& left, const RealMatrix& right, Left how = Left::as_it_is);

/// Of each row from the reference.
Eigen::ArrayXd divergences_of(const RealMatrix& shares, const Eigen::RowVectorXd& reference);

/// Turns each row of logarithms into shares, in place. Returns each row's log-sum-exp.
Eigen::VectorXd softmax_rows(RealMatrix& logits);

}  // namespace infodim::bottleneck
