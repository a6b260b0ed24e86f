// One answer for the dimension, from the readouts of all trials.
#include <algorithm>

#include "verdict/answer.hpp"

namespace infodim::verdict {
namespace {

using dimension::Readout;
using Readouts = std::vector<const Readout*>;

/// Directions that correlate by less than this are common, so rows that could not show them set no upper limit.
constexpr double weakest_usual = 0.3;

Readouts readouts_of(const Study& study, std::span<const Estimate> estimates, Kind kind) {
  Readouts found;
  for (size_t i = 0; i < estimates.size(); ++i) {
    if (const auto& readout = estimates[i].readout; readout && study.trials[i].kind == kind) found.push_back(&*readout);
  }
  return found;
}

/// The value that this share of the others lie below.
auto quantile(const Readouts& readouts, double share, const auto& value_of) {
  std::vector<std::decay_t<std::invoke_result_t<decltype(value_of), const Readout*>>> values;
  for (const Readout* readout : readouts) values.push_back(std::invoke(value_of, readout));
  std::ranges::sort(values);
  return values[std::lround(share * (values.size() - 1))];
}

std::vector<double> mean_correlations(const Readouts& readouts) {
  std::vector<double> means(quantile(readouts, 0.5, [](const Readout* one) { return one->modes.size(); }));
  for (size_t rank = 0; rank < means.size(); ++rank) {
    double count = 0;
    for (const Readout* one : readouts) {
      if (rank < one->modes.size()) means[rank] += (one->modes[rank].correlation - means[rank]) / ++count;
    }
  }
  std::ranges::sort(means, std::greater());
  return means;
}

}  // namespace

Consensus consensus_of(const Study& study, std::span<const Estimate> estimates, const Judgement& found) {
  Consensus all;
  Readouts real = readouts_of(study, estimates, Kind::real);
  if (!found.is_dependent() || real.empty()) return all;
  const double trials = real.size();
  const auto share = [&](const auto& holds) { return std::ranges::count_if(real, holds) / trials; };
  all.mode_correlations = mean_correlations(real);
  all.weakest_visible = quantile(real, 0.5, &Readout::weakest_visible);
  std::erase_if(real, [](const Readout* one) { return one->coordinates == 0; });
  all.least = 0;
  if (real.size() < trials / 2) return all;

  const int usual = quantile(real, 0.5, &Readout::most);
  const auto reads_usual = [&](const Readout* one) { return one->least == usual && one->most == usual; };
  const auto excludes_usual = [&](const Readout* one) { return one->least > usual || one->most < usual; };
  const bool is_settled = share(reads_usual) >= 0.6 && share(excludes_usual) <= 0.2;
  const bool has_signs = share([&](const Readout* one) { return one->may_be_more && one->most >= usual; }) >= 0.4;
  const bool is_rising = found.verdict == Verdict::too_few_samples;
  all.least = is_settled ? usual : quantile(real, 0.1, &Readout::least);
  const Readouts half = readouts_of(study, estimates, Kind::half);
  all.grows = half.empty() || quantile(half, 0.5, &Readout::most) < all.least;
  if (!all.grows && !has_signs && !is_rising && all.weakest_visible <= weakest_usual)
    all.most = is_settled ? usual : quantile(real, 0.9, &Readout::most);
  if (is_settled && !has_signs && !is_rising) all.dimension = usual;

  const int states = quantile(real, 0.5, &Readout::states);
  if (all.dimension == 0 && states > 0 && share([&](const Readout* one) { return one->states == states; }) >= 0.6)
    all.states = states;

  const int coordinates = quantile(real, 0.5, &Readout::coordinates);
  const auto fit = [&](const Estimate& one) {
    return one.readout ? 2 * reads_usual(&*one.readout) + (one.readout->coordinates == coordinates) : 0;
  };
  all.typical = std::ranges::max_element(estimates.first(folds), {}, fit) - estimates.begin();
  return all;
}

}  // namespace infodim::verdict
