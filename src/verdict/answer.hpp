// From a question about recordings to all that `estimate` says of it.
#pragma once

#include "verdict/baselines.hpp"
#include "verdict/consensus.hpp"
#include "verdict/controls.hpp"
#include "verdict/importance.hpp"

namespace infodim::verdict {

struct Question {
  RecordingSettings recordings;
  Pairing pairing;
  Choices choices;
  std::vector<int> lags;  ///< One to use, or several to scan. Without any, the views have their usual one.
};

struct AtLag {
  int lag;
  double bits, error_bits;  ///< Held-out.
};

struct Answer {
  Study study;
  std::vector<AtLag> scan;
  std::optional<int> lag;  ///< At which all the rest was found.
  std::vector<Estimate> estimates;
  Baselines baselines;
  Judgement judgement;
  Scrutiny scrutiny;
  Consensus consensus;
  std::array<std::vector<Importance>, 2> importance;
  double label_bits = NAN;  ///< The entropy of Y, if that holds categories.
};

/// Throws BadInput.
Answer answer(const Question& question, const ReadRecording& read, const Trainer& trainer);

}  // namespace infodim::verdict
