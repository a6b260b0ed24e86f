// What `bottleneck` reads: a joint table in one of its forms, or a covariance.
#pragma once

#include "bottleneck/solver.hpp"
#include "cli/command.hpp"

namespace infodim::cli {

struct JointInput {
  bottleneck::RealMatrix weights;   ///< Checked, and scaled so that the largest is 1.
  std::vector<std::string> labels;  ///< Of the rows, if they were counted from samples.
};

JointInput read_joint(const Arguments& arguments);
bottleneck::Statistic read_statistic(const Arguments& arguments, const bottleneck::RealMatrix& weights);
bottleneck::Gaussian read_gaussian(const Arguments& arguments);

/// The numbers of a flag such as --beta 2,5; none if it is absent.
std::vector<double> number_list(const Arguments& arguments, const char* name, double low, double high);

}  // namespace infodim::cli
