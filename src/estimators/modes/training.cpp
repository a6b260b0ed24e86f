#include "estimators/modes/training.hpp"

#include <cmath>
#include <numbers>

#include "base/random.hpp"

namespace infodim::modes {
namespace {

/// A batch is strings of slices, each the partner of the one before, so that most embeddings serve as both X and Y.
constexpr int longest_string = 8;

/// Rises for the first tenth of the steps, and then falls to nothing.
double one_cycle(double progress) {
  return progress < 0.1 ? progress / 0.1 : (1 + std::cos(std::numbers::pi * (progress - 0.1) / 0.9)) / 2;
}

/// Whether some function of a slice changes its sign from one to the next, as in an antiferromagnet. Even an untrained
/// network shows that.
bool alternates(Network& network, const View& slices, const SliceShape& shape, const Settings& settings) {
  const int lattices = std::min(slices.rows / shape.length, 1 + 20'000 / shape.length);
  const Eigenmodes modes = network.moments_of(slices, lattices, 1).modes(settings.kz);
  return (modes.correlations.array() < -0.1).any();
}

}  // namespace

Features trace_gradient(const Features& slices, int lag) {
  const Eigen::Index rows = slices.rows(), pairs = rows - lag, size = slices.cols();
  Moments moments(size);
  moments.add(slices, lag);
  const Eigenmodes modes = moments.modes(size);

  // A mode f of unit variance has the correlation 1 - mean(step of f squared) / 2.
  const Features values = modes.of(slices);
  const Features steps = (values.bottomRows(pairs) - values.topRows(pairs)) / pairs;
  const Eigen::VectorXd losses = 2.0 / rows * (1 - modes.correlations.array());
  Features by_mode = -values * losses.asDiagonal();
  by_mode.bottomRows(pairs) += steps;
  by_mode.topRows(pairs) -= steps;

  Features gradient = Features::Zero(rows, size);
  add_product(by_mode, modes.vectors.transpose(), gradient);
  return gradient;
}

void train(Network& network, const View& slices, const SliceShape& shape, const Settings& settings, Key origin) {
  // At an odd lag the trace would shun a mode that alternates.
  const int lag = shape.distance + (shape.distance % 2 == 1 && alternates(network, slices, shape, settings) ? 1 : 0);
  const int links = std::min(longest_string, 1 + shape.length / lag / 2), strings = settings.batch / links;
  Random random(stream(origin, Purpose::batches));
  std::vector<Pick> picks(strings * links);
  for (int step = 1; step <= settings.steps; ++step) {
    for (int string = 0; string < strings; ++string) {
      const int lattice = random.below(slices.rows / shape.length);
      const int first = lattice * shape.length + random.below(shape.length - (links - 1) * lag);
      const int shift = random.below(shape.sites);  // A periodic lattice, moved sideways, is another sample.
      for (int link = 0; link < links; ++link) picks[link * strings + string] = {first + link * lag, shift};
    }
    const double rate = settings.learning_rate * one_cycle((step - 0.5) / settings.steps);
    network.learn(trace_gradient(network.embed(slices, picks), strings), kernels::adam_step(rate, step));
  }
}

}  // namespace infodim::modes
