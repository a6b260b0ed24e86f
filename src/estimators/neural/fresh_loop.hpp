// The fresh-data protocol: a new batch at every step, so that each step's estimate is a held-out one.
#pragma once

#include "estimators/neural/group.hpp"

namespace infodim {

inline constexpr int spectrum_rows = 10'000;

/// Trials of one shape. Each has the slot of the stream that it learns from.
struct FreshGroup {
  std::vector<size_t> trials;
  std::vector<int> slots;
  std::unique_ptr<CriticGroup> critics;
};

struct FreshStreams {
  std::vector<Values> observables;       ///< Of each.
  std::function<void(int rows)> refill;  ///< Gives every slot the next rows of its stream.
};

/// An estimate is the mean over the last tenth of the steps, with the spectrum of `spectrum_rows` further rows.
void train_on_fresh_data(const FreshStreams& streams, std::span<const FreshGroup> groups, const Receiver& receive,
                         int host_threads);

}  // namespace infodim
