// Rising broken lines that make skewed or long-tailed columns nearly normal, and so keep their information.
#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace infodim {

/// Takes x to slope × x plus, for each bend, its change × max(x - its place, 0).
struct BrokenLine {
  struct Bend {
    double place, change;
  };

  double slope = 1;
  std::vector<Bend> bends;

  double operator()(double x) const;
};

/// For each column, from its first rows. One that is nearly normal already has no bends.
std::vector<BrokenLine> normal_scores(const View& view, int rows);

/// The view and the lines must outlive it.
View bent(const View& view, const std::vector<BrokenLine>& lines);

}  // namespace infodim
