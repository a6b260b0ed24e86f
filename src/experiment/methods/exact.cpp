// `method: exact`: the Ising model's true information.
#include "lattice/ising/exact/exact.hpp"
#include "base/error.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

Needs needs(const Values& task) {
  if (text(task, "source") != "ising") throw BadSetting("method", "method: exact needs source: ising");
  const ising::ExactCost cost = ising::exact_cost(ising::Settings::declared().read(task));
  return {cost.seconds, cost.bytes};
}

Record run(const Values& task, const Device& /*device*/) {
  const ising::Settings settings = ising::Settings::declared().read(task);
  const ising::Exact exact = ising::exact(settings, number(task, "seed"));
  Record row{exact.observables};
  // The truth under noise is unknown. The noiseless value only bounds it, so it must not stand in mi_bits.
  if (settings.noise > 0) {
    row.values["mi_noiseless_bits"] = exact.mi_bits;
  } else {
    row.values.insert({{"mi_bits", exact.mi_bits}, {"mi_error_bits", exact.mi_error_bits}});
  }
  return row;
}

}  // namespace

Method exact_method() {
  return {.name = "exact",
          .help = "The Ising model's true information. With noise, only its upper bound mi_noiseless_bits.",
          .revision = 1,
          .ignores = {"reduce", "sampler"},
          .results = {{.name = "mi_bits", .unit = "bits", .help = "The information.", .error = "mi_error_bits"},
                      {"mi_error_bits", "bits", "The error of mi_bits within one task."},
                      {"mi_noiseless_bits", "bits",
                       "Under `exact` with noise: the information without it, an upper bound."}},
          .needs = needs,
          .run = run};
}

}  // namespace infodim
