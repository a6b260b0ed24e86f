// The trials on which a verdict rests: their rows, and how they are trained.
#pragma once

#include "data/recordings/levels.hpp"
#include "data/recordings/prepare.hpp"
#include "estimators/neural/settings.hpp"

namespace infodim::verdict {

inline constexpr int folds = 5, fewest_samples = 100;

struct Choices {
  bool chain_rule = false;
  bool random_split = false;
  int most_rows = 100'000;  ///< That one trial trains on.
  double seed = 0;
  Values settings;  ///< Of the critic and its training, where the user gave them.

  /// Shuffles independent rows.
  Key row_order() const;
};

/// A null trial has Y shifted. The last two train on a part of the rows.
enum class Kind { real, null, half, quarter };

struct Trial {
  Kind kind;
  int fold, repeat;
};

class Study : public Prepared {
 public:
  /// Adds to the notes. Throws BadInput if the views do not suit the method.
  Study(Prepared prepared, const Choices& choices);

  Choices choices;
  Architecture architecture;
  std::vector<Trial> trials;  ///< None if the samples are too few. The first is a real one.
  int gap_rows = 0, held_out = 0;

  int train_rows(Kind kind) const {
    return kind == Kind::half ? train_rows_ / 2 : kind == Kind::quarter ? train_rows_ / 4 : train_rows_;
  }
  Training training(Kind kind) const;
  std::array<Side, 2> sides(const Trial& trial) const;

  /// Standardised by its training rows; for the chain rule, coded as bits. `further` samples, given by their starts,
  /// follow the held-out ones.
  Dataset dataset(const Trial& trial, const std::vector<int>& further = {}) const;

 private:
  void check_discrete() const;
  void split();
  void note_constant_in_training();

  std::vector<Partition> partitions_;
  int train_rows_ = 0;
};

}  // namespace infodim::verdict
