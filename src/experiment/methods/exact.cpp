// `method: exact`: a lattice's true information.
#include "lattice/ising/exact/exact.hpp"
#include "base/error.hpp"
#include "data/source.hpp"
#include "experiment/method.hpp"
#include "lattice/enumeration.hpp"

namespace infodim {
namespace {

/// Views of the square Ising lattice that touch have methods of their own, which reach any size.
bool is_square_ising(const lattice::Settings& settings) {
  return settings.model.name == "ising" && settings.axes == 2 && settings.gap == 0;
}

Needs exact_needs(const Values& task) {
  const Source& source = source_of(task);
  if (!source.lattice) throw BadSetting("method", "method: exact needs source: ising or potts");
  const lattice::Settings settings = source.lattice(task);
  if (is_square_ising(settings) || settings.split == lattice::Split::slices) {
    const ising::ExactCost cost = ising::exact_cost(settings);
    return {cost.seconds, cost.bytes};
  }
  check_enumerable(settings, lattice::most_enumerated, "exact");
  return {3e-8 * count_configurations(settings), 1e7};
}

ising::Exact enumerated(const lattice::Settings& settings) {
  Values found = enumerate(settings);
  return {std::get<double>(found.extract("mi_bits").mapped()), 0, found};
}

Record run_exact(const Values& task, const Device& /*device*/) {
  const lattice::Settings settings = source_of(task).lattice(task);
  const ising::Exact exact =
      is_square_ising(settings) ? ising::exact(settings, number(task, "seed")) : enumerated(settings);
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
          .help =
              "The true information of the square Ising lattice with no gap, or of any other that is small enough to "
              "enumerate. "
              "With noise, only its upper bound mi_noiseless_bits.",
          .revision = 1,
          .ignores = {"reduce", "sampler"},
          .results = {{.name = "mi_bits", .unit = "bits", .help = "The information.", .error = "mi_error_bits"},
                      {"mi_error_bits", "bits", "The error of mi_bits within one task."},
                      {"mi_noiseless_bits", "bits",
                       "Under `exact` with noise: the information without it, an upper bound."}},
          .needs = exact_needs,
          .run = run_exact,
          .uses_gpu = false};
}

}  // namespace infodim
