// What is read from a trained critic, in the same way on every back end and from either loop.
#pragma once

#include <deque>
#include <future>

#include "estimators/neural/critic.hpp"
#include "estimators/neural/estimate.hpp"

namespace infodim {

/// A trial that has left its slot, with all that is needed of its critic.
struct EndedTrial {
  size_t trial = 0;
  Estimate estimate;
  std::exception_ptr failure;
  std::vector<double> covariance;
  std::optional<dimension::Embedded> embedded;  ///< If its dimension is wanted.
  std::shared_ptr<const Dataset> data;          ///< If the linear critic is.
};

/// As many of the training rows, and of the held-out rows that follow them, as the readout takes.
dimension::Embedded embed_for_readout(const std::function<Embeddings(Rows)>& embed, Rows held_out,
                                      const std::vector<int>& stretches);

/// Completes estimates and hands them on, in order and on the calling thread. This is the host's work alone, which so
/// many threads do while a GPU trains.
class ReadOuts {
 public:
  ReadOuts(const Receiver& receive, int threads) : receive_(receive), threads_(threads) {}

  /// The settings must last until finish().
  void add(EndedTrial ended, const GroupSettings& settings);
  void finish() { deliver(0); }

 private:
  void deliver(size_t most_left);

  const Receiver& receive_;
  int threads_;
  std::deque<std::future<EndedTrial>> pending_;
};

}  // namespace infodim
