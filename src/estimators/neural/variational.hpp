// The variational bottleneck (Alemi et al., 2017), for comparison: a normal code with a unit normal prior.
#pragma once

namespace infodim {

struct Variational {
  double beta = 1;  ///< The rate's weight in the loss is 1 / beta, reached linearly over the first third of the steps.
  int kz = 2, width = 128;
  double learning_rate = 1e-3;
  int batch = 256, epochs = 60;
};

/// In nats, on the held-out rows.
struct VariationalBounds {
  double rate;           ///< The mean divergence from the prior, an upper bound.
  double cross_entropy;  ///< The label's entropy, less this, is a lower bound on the relevance.
};

}  // namespace infodim
