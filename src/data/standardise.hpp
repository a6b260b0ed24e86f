// Brings continuous views to zero mean and unit variance, without which the hybrid critic may learn nothing.
#pragma once

#include <array>
#include <vector>

#include "base/setting.hpp"
#include "data/dataset.hpp"

namespace infodim {

struct Standardisation {
  bool standardise = true;

  static const Declarations<Standardisation>& declared();
};

/// Of each column, in double precision. A constant column has a variance of exactly zero.
struct ColumnMoments {
  std::vector<double> means, variances;

  double mean_variance() const;
};

ColumnMoments column_moments(const View& view, Rows rows);

/// What standardises a row. A constant column becomes zero, in the held-out rows too: nothing was learnt about it.
class Standardiser {
 public:
  explicit Standardiser(const ColumnMoments& moments);

  void operator()(float* row) const;

  const std::vector<double>& scales() const { return scales_; }

 private:
  std::vector<double> means_, scales_;
};

/// By the training rows. Images take one scale for all pixels, and binary views are left as they are. Returns
/// the moments that it took.
std::array<ColumnMoments, 2> standardise(Dataset& data);

}  // namespace infodim
