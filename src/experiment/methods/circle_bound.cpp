// `method: circle_bound`: what a separable critic can reach with two dimensions for each normal pair.
#include "estimators/classical/circle_bound.hpp"
#include "base/error.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

Needs circle_bound_needs(const Values& task) {
  if (text(task, "source") != "gaussian") throw BadSetting("method", "method: circle_bound needs source: gaussian");
  return {0.1};
}

Record run_circle_bound(const Values& task, const Device& /*device*/) {
  const double bits = number(task, "bits"), pairs = number(task, "latent");
  const Circle best = best_circle(bits / pairs);
  return {{{"mi_bits", pairs * best.mi_bits},
           {"mi_gap_bits", bits - pairs * best.mi_bits},
           {"circle_lambda", best.lambda},
           {"circle_kappa", best.kappa},
           {"mi_true_bits", bits}}};
}

}  // namespace

Method circle_bound_method() {
  return {
      .name = "circle_bound",
      .help = "The best estimate of the critic λ cos κ(u − v) on each pair of `source: gaussian`. It needs no samples.",
      .revision = 1,
      .ignores = {"N", "map", "observed", "noise", "standardise"},
      .defaults = {{"latent", 1.0}},
      .results = {{"mi_bits", "bits", "The information that it shows."},
                  {"mi_gap_bits", "bits", "How far that falls short of the truth."},
                  {"circle_lambda", "", "The best λ."},
                  {"circle_kappa", "", "The best κ."}},
      .needs = circle_bound_needs,
      .run = run_circle_bound,
      .uses_gpu = false};
}

}  // namespace infodim
