#include "verdict/importance.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>

#include "base/thread_pool.hpp"
#include "estimators/neural/backends.hpp"
#include "estimators/neural/evaluation.hpp"
#include "verdict/judge.hpp"

namespace infodim::verdict {
namespace {

constexpr int most_rows = 512, block_rows = 128, most_columns = 1000;

using Losses = std::array<std::vector<double>, 2>;

View held_out_part(const View& view, Rows rows) {
  View part{rows.count, view.width};
  part.reals.resize(size_t{1} * rows.count * view.width);
  for (size_t row = 0; row < rows.count; ++row) view.read(rows.first + row, &part.reals[row * view.width]);
  return part;
}

Losses losses_of(const Study& study, const Trial& trial, const Estimate& estimate) {
  const Dataset whole = study.dataset(trial);
  const Rows rows{whole.train_rows, std::min(study.held_out, most_rows)};
  Dataset data{held_out_part(whole.x, rows), held_out_part(whole.y, rows)};
  const auto critic = make_critic({&data, estimate.weights}, estimate.architecture, {.eval_batch = block_rows});
  const auto bits = [&] { return information_bits(*critic, {0, rows.count}, block_rows); };
  const double intact = bits();
  Losses losses;
  for (const int side : {0, 1}) {
    View& view = side == 0 ? data.x : data.y;
    const Side& own = side == 0 ? study.pairs.x : study.pairs.y;
    const std::vector<float> values = view.reals;
    for (size_t column = 0; column < own.columns.size() && !own.recording->are_categories; ++column) {
      // The rows are in random order, and this takes each one's value from another block.
      for (size_t cell = column; cell < values.size(); cell += own.columns.size())
        view.reals[cell] = values[(cell + size_t{1} * view.width * (rows.count / 2)) % values.size()];
      losses[side].push_back(intact - bits());
      view.reals = values;
    }
  }
  return losses;
}

}  // namespace

std::array<std::vector<Importance>, 2> importance_of(const Study& study, std::span<const Estimate> estimates,
                                                     int threads) {
  const Pairs& pairs = study.pairs;
  if (estimates[0].weights.empty() || pairs.are_halves || pairs.x.recording->image_height > 0 ||
      pairs.x.width() + pairs.y.width() > most_columns || backend_for(study.architecture, {}, {}) != Backend::cpu) {
    return {};
  }
  std::array<Losses, folds> losses;
  ThreadPool pool(std::min(threads, folds), node_memory_bytes());
  for (int fold = 0; fold < folds; ++fold)
    pool.add(0, [&, fold](bool /*alone*/) { losses[fold] = losses_of(study, study.trials[fold], estimates[fold]); });
  while (!pool.wait(std::chrono::seconds(1)).idle) {
  }

  std::array<std::vector<Importance>, 2> found;
  for (const int side : {0, 1}) {
    const Side& own = side == 0 ? pairs.x : pairs.y;
    if (own.recording->are_categories) continue;
    found[side].resize(own.recording->width);
    double sum = 1e-12;
    for (size_t column = 0; column < own.columns.size(); ++column) {
      std::vector<double> values;
      values.reserve(losses.size());
      for (const Losses& fold : losses) values.push_back(fold[side][column]);
      const auto [mean, variance] = boost::math::statistics::mean_and_sample_variance(values);
      found[side][own.columns[column]] = {mean, std::sqrt(variance / independent_folds), mean};
      sum += std::max(mean, 0.0);
    }
    for (Importance& one : found[side]) one = {one.bits / sum, one.error / sum, one.bits};
  }
  return found;
}

}  // namespace infodim::verdict
