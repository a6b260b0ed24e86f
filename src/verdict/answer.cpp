#include "verdict/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"

namespace infodim::verdict {
namespace {

Study study_at(Question question, std::optional<int> lag, const ReadRecording& read) {
  Pairing& pairing = question.pairing;
  const bool is_signed = !question.recordings.y_path.empty() && pairing.views == Views::automatic && !pairing.transfer;
  if (lag && !is_signed && *lag < 1)
    throw BadInput(fmt::format("the future cannot follow the past by {} rows; give a lag of 1 or more", *lag));
  if (lag) (is_signed ? pairing.y_lag : pairing.lag) = *lag;
  return {prepare_recordings(question.recordings, pairing, question.choices.row_order(), read), question.choices};
}

/// One trial for each fold at each lag. Those with too few samples are left out.
std::vector<AtLag> scan_lags(Question question, const ReadRecording& read, const Trainer& trainer) {
  question.choices.is_control = true;
  std::vector<Study> studies;
  studies.reserve(question.lags.size());
  for (const int lag : question.lags) studies.push_back(study_at(question, lag, read));
  std::vector<AtLag> scan;
  for (size_t i = 0; const std::vector<Estimate>& estimates : trainer.run(studies)) {
    const int lag = question.lags[i++];
    if (estimates.empty()) continue;
    const auto [bits, error] = held_out_mean(estimates);
    scan.push_back({lag, bits, error});
  }
  return scan;
}

void note_scan(Answer& found) {
  const AtLag best = std::ranges::max(found.scan, {}, &AtLag::bits);
  std::vector<int> rivals;
  for (const AtLag& other : found.scan) {
    if (other.lag != best.lag && other.bits > best.bits - best.error_bits) rivals.push_back(other.lag);
  }
  std::vector<std::string>& notes = found.study.notes;
  if (!rivals.empty())
    notes.push_back(fmt::format("These lags are within an error of the best: {}.", fmt::join(rivals, ", ")));
  if (best.lag == found.scan.front().lag || best.lag == found.scan.back().lag)
    notes.emplace_back("The best lag is at an end of the scan; widen --lags if the peak may lie beyond it.");
}

double label_entropy(const Pairs& pairs) {
  double bits = 0;
  for (const int column : pairs.y.columns) {
    double share = 0;
    for (const int start : pairs.starts) share += pairs.y.recording->at(start + pairs.y.offset, column) / pairs.size();
    bits -= share > 0 ? share * std::log2(share) : 0;
  }
  return bits;
}

}  // namespace

Answer answer(const Question& question, const ReadRecording& read, const Trainer& trainer) {
  const std::vector<AtLag> scan = question.lags.size() > 1 ? scan_lags(question, read, trainer) : std::vector<AtLag>();
  std::optional<int> lag;
  if (!question.lags.empty()) lag = scan.empty() ? question.lags[0] : std::ranges::max(scan, {}, &AtLag::bits).lag;
  Answer found{study_at(question, lag, read), scan, lag};
  Study& study = found.study;
  study.choices.comparisons = std::max<int>(scan.size(), 1);

  found.estimates = std::move(trainer.run({&study, 1})[0]);
  found.baselines = baselines_of(study);
  found.judgement = judge(study, found.estimates, found.baselines.are_linked);
  found.scrutiny = scrutinise(study, found.judgement, trainer);
  found.consensus = consensus_of(study, found.estimates, found.judgement);
  if (found.judgement.p_value < level) found.importance = importance_of(study, found.estimates, trainer.threads);
  if (found.judgement.is_dependent() && !scan.empty()) note_scan(found);
  if (study.pairs.y.recording->are_categories) {
    found.label_bits = label_entropy(study.pairs);
    found.judgement.ceiling_bits = std::fmin(found.judgement.ceiling_bits, found.label_bits);
    found.scrutiny.growth.limit_bits = std::min(found.scrutiny.growth.limit_bits, found.label_bits);
  }
  return found;
}

}  // namespace infodim::verdict
