// Fits the chain rule's classifiers as one batched model: logistic regressions with one tanh unit each.
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimators/neural/libtorch_module.hpp"
#include "estimators/neural/torch/tensors.hpp"

namespace infodim {
namespace {

// A classifier's inputs, in order: a constant, the mean of all its voters, its tanh unit, and the means of its runs.
enum Input : int { constant, all_voters, tanh_unit, first_run };

constexpr int most_newton_steps = 40;

/// [columns][rows], the held-out rows last.
at::Tensor columns_of(const Dataset& data, Rows held_out, const at::TensorOptions& options) {
  std::vector<int> rows(data.x.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::rotate(rows.begin() + held_out.first, rows.begin() + held_out.first + held_out.count, rows.end());
  return at::cat({gather(data.x, rows).t(), gather(data.y, rows).t()}).to(options).contiguous();
}

/// [classifiers][rows]. In an ordered system every column votes, so this is one dense product.
at::Tensor means_of_all_voters(const at::Tensor& columns, std::span<const Classifier> classifiers) {
  const int64_t width = columns.size(0);
  std::vector<float> shares(classifiers.size() * width);
  for (size_t i = 0; i < classifiers.size(); ++i) {
    const std::vector<Voter>& voters = classifiers[i].voters;
    for (const Voter voter : voters) shares[i * width + voter.column] = voter.sign / voters.size();
  }
  return to_tensor(shares, {std::ssize(classifiers), width}, columns.options()).mm(columns);
}

/// [classifiers][inputs][rows], with only the runs filled in. Inputs that a classifier lacks stay zero.
at::Tensor means_of_runs(const at::Tensor& columns, std::span<const Classifier> classifiers) {
  size_t most_runs = 0;
  for (const Classifier& classifier : classifiers) most_runs = std::max(most_runs, classifier.run_ends.size());
  std::vector<int64_t> members, starts;
  std::vector<float> shares;
  for (const Classifier& classifier : classifiers) {
    const size_t next_classifier = starts.size() + first_run + most_runs;
    starts.resize(starts.size() + first_run, std::ssize(members));
    int start = 0;
    for (const int end : classifier.run_ends) {
      starts.push_back(std::ssize(members));
      for (int i = start; i < end; ++i) {
        members.push_back(classifier.voters[i].column);
        shares.push_back(classifier.voters[i].sign / (end - start));
      }
      start = end;
    }
    starts.resize(next_classifier, std::ssize(members));
  }
  const at::TensorOptions options = columns.options(), indices = options.dtype(at::kLong);
  const auto bags = at::embedding_bag(columns, at::tensor(members, indices), at::tensor(starts, indices), false,
                                      /*mode: sum*/ 0, false, at::tensor(shares, options));
  return std::get<0>(bags).view({std::ssize(classifiers), -1, columns.size(1)});
}

/// Newton's method on the log loss with a Gaussian prior. `inputs` is [classifiers][inputs][rows], times the targets,
/// and weights are [classifiers][1][inputs]. It ends once no step promises more than `tolerance` nats over all rows.
at::Tensor fit(const at::Tensor& inputs, at::Tensor weights, bool from_zero, double tolerance) {
  // The mean of all voters may need to give near certainty, so it is hardly restrained.
  std::vector<float> precisions(inputs.size(1), 1);
  precisions[constant] = 0.1;
  precisions[all_voters] = 0.01;
  const at::Tensor precision = at::tensor(precisions, inputs.options()), prior = precision.diag();
  at::Tensor accepted = weights, least_loss = at::full({inputs.size(0), 1, 1}, INFINITY, inputs.options());
  at::Tensor weighted = at::empty_like(inputs);
  for (int i = 0; i < most_newton_steps; ++i) {
    const at::Tensor odds_against = weights.bmm(inputs).neg_(), miss = odds_against.sigmoid();
    const at::Tensor loss = at::softplus(odds_against).sum(2, true) + (precision * weights.square()).sum(2, true) / 2;
    const at::Tensor descent = miss.bmm(inputs.mT()) - precision * weights;
    const at::Tensor curvature = at::mul_out(weighted, inputs, miss - miss.square()).bmm(inputs.mT()) + prior;
    at::Tensor step = at::linalg_solve(curvature, descent.mT()).mT();
    const at::Tensor promised = (step * descent).sum(2, true) / 2;
    if (from_zero && i == 0) {
      // This step is the least-squares fit, far too timid where that is good. Stretch it to the odds that it earns.
      const at::Tensor explained = (2 * promised / inputs.size(2)).clamp(1e-3, 0.999);
      step = step * explained.atanh() / explained;
    }
    // A step that raised the loss, beyond rounding, is halved.
    const at::Tensor better = loss <= least_loss * 1.00001;
    accepted = at::where(better, weights, accepted);
    least_loss = at::where(better, loss, least_loss);
    weights = at::where(better, weights + step, (weights + accepted) / 2);
    if ((better & (promised < tolerance)).all().item<bool>()) return weights;
  }
  return accepted;
}

/// [classifiers][rows]. Overwrites `inputs`.
at::Tensor log_losses(const at::Tensor& inputs, int train_rows) {
  const at::Tensor training = inputs.narrow(2, 0, train_rows);
  at::Tensor weights = fit(training, at::zeros({inputs.size(0), 1, inputs.size(1)}, inputs.options()), true, 4);
  // A field that acts through unseen columns saturates, which a linear term cannot follow.
  const int64_t varying = inputs.size(1) - all_voters;
  const at::Tensor field = weights.narrow(2, all_voters, varying).bmm(inputs.narrow(1, all_voters, varying));
  inputs.narrow(1, tanh_unit, 1).copy_(field.tanh());
  weights = fit(training, weights, false, 0.25);
  // No odds are believed beyond what the rows could show. So two classifiers that never err cancel exactly.
  const double longest_odds = std::log(2.0 * train_rows);
  return at::softplus(-weights.bmm(inputs).clamp(-longest_odds, longest_odds)).squeeze(1);
}

}  // namespace

std::vector<float> chain_rule_gains(const Dataset& data, Rows held_out, std::span<const Classifier> classifiers,
                                    int batch, const Device& device, void (*poll)()) {
  const c10::InferenceMode no_gradients;
  const at::Tensor columns = columns_of(data, held_out, options_on(device, at::kFloat));
  at::Tensor gains = at::zeros(data.x.rows, columns.options().dtype(at::kDouble)), all_means;
  const int block = batch * std::max(128 / batch, 1);  // The dense product is slow for few classifiers at a time.
  for (size_t first = 0; first < classifiers.size(); first += batch) {
    poll();
    const auto next = [&](size_t count) {
      return classifiers.subspan(first, std::min(count, classifiers.size() - first));
    };
    if (first % block == 0) all_means = means_of_all_voters(columns, next(block));
    std::vector<int64_t> targets;
    std::vector<float> signs;
    for (const Classifier& classifier : next(batch)) {
      targets.push_back(classifier.target);
      signs.push_back(classifier.sees_x ? -1 : 1);
    }
    const at::Tensor inputs = means_of_runs(columns, next(batch));
    inputs.select(1, constant).fill_(1);
    inputs.select(1, all_voters).copy_(all_means.narrow(0, static_cast<int64_t>(first % block), inputs.size(0)));
    inputs.mul_(columns.index_select(0, at::tensor(targets, columns.options().dtype(at::kLong))).unsqueeze(1));
    gains += at::tensor(signs, columns.options()).matmul(log_losses(inputs, data.x.rows - held_out.count));
  }
  return to_floats(gains);
}

}  // namespace infodim
