#include "bottleneck/critical.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::bottleneck {
namespace {

constexpr int most_rounds = 2000, fewest_runs = 8;

/// Taking away the marginals' product takes away the first singular value, which is 1.
double spectral_beta(const Problem& problem) {
  const RealMatrix independent = problem.source * problem.target;
  const RealMatrix scaled = (problem.joint - independent).array() / independent.array().max(1e-300).sqrt();
  const RealMatrix gram =
      scaled.rows() < scaled.cols() ? RealMatrix(scaled * scaled.transpose()) : RealMatrix(scaled.transpose() * scaled);
  const double square = symmetric_eigensystem(gram).values[0];
  return square < 1e-24 ? INFINITY : std::max(1 / square, 1.0);
}

}  // namespace

// The onset is the least ratio KL(u, p(t)) / KL(u W, p(c)) over distributions u of the source.
CriticalBetas critical_betas(const Problem& problem, uint32_t seed) {
  const double spectral = spectral_beta(problem);
  double onset = spectral;
  if (std::isinf(spectral)) return {onset, spectral};
  const Eigen::RowVectorXd source = problem.source.transpose();
  const Eigen::ArrayXd single = -problem.source.array().log();
  onset = std::min(onset, (single > 1e-5).select(single / problem.divergences.max(1e-300), onset).minCoeff());

  Random random({seed, 10});
  RealMatrix decoders = problem.starts(64, random);
  Eigen::ArrayXd ratios = Eigen::ArrayXd::Constant(decoders.rows(), spectral);
  ratios.tail(32) *= 4;  // Some runs start sharp, to reach the far minima of a first-order transition.
  for (int round = 1; round <= most_rounds && decoders.rows() > 0; ++round) {
    RealMatrix shares =
        (ratios.matrix().asDiagonal() * problem.scores(decoders).transpose()).rowwise() + source.array().log().matrix();
    softmax_rows(shares);
    const RealMatrix next = product(shares, problem.conditionals);
    const Eigen::ArrayXd numerators = divergences_of(shares, source),
                         found = numerators / divergences_of(next, problem.target);
    std::vector<int> runs;
    for (int i = 0; i < found.size(); ++i) {
      if (numerators[i] < 1e-5 || !std::isfinite(found[i]) || found[i] <= 0) continue;
      onset = std::min(onset, found[i]);
      if (round == 1 || std::abs(found[i] - ratios[i]) > 1e-13 * found[i]) runs.push_back(i);
    }
    if (round % 25 == 0) {
      std::ranges::sort(runs, {}, [&](int i) { return found[i]; });
      runs.resize(std::min(runs.size(), std::max<size_t>(runs.size() / 2, fewest_runs)));
    }
    decoders = next(runs, Eigen::placeholders::all);
    ratios = found(runs);
  }
  return {std::max(onset, 1.0), spectral};
}

}  // namespace infodim::bottleneck
