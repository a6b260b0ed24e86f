// `method: bottleneck`: the information bottleneck of a source that has a joint table.
#include "base/error.hpp"
#include "bottleneck/solver.hpp"
#include "bottleneck/tables.hpp"
#include "experiment/method.hpp"
#include "lattice/enumeration.hpp"

namespace infodim {
namespace {

struct Bottleneck {
  enum class Merging { minimal, none };

  double beta = 1;
  Merging statistic = Merging::minimal;

  static const Declarations<Bottleneck>& declared() {
    static const auto declared =
        Declarations<Bottleneck>("estimator")
            .number("beta", &Bottleneck::beta, 1e-6, 1e6, "The weight of the relevance against the rate.")
            .required()
            .also_in("training")
            .choice("statistic", &Bottleneck::statistic, {"minimal", "none"},
                    "Whether rows with equal conditionals are merged first.");
    return declared;
  }
};

/// What a table depends on.
Values table_settings(Values task) {
  for (const Setting& setting : Bottleneck::declared().settings()) task.erase(setting.name);
  return task;
}

Needs bottleneck_needs(const Values& task) {
  const Source& source = source_of(task);
  if (source.name == "worked_example") {
    Values samples = table_settings(task);
    samples.erase("seed");
    return {
        .seconds = source.seconds(task) / 4, .bytes = source.shape(task).bytes(), .shared_samples = to_text(samples)};
  }
  if (!source.lattice) {
    throw BadSetting(
        "method",
        "method: bottleneck needs source: worked_example, ising or potts; for a table, use infodim bottleneck");
  }
  check_enumerable(source.lattice(task), bottleneck::most_lattice_entries, "bottleneck");
  return {1, 3e7};
}

/// The information is NaN if it is the table's own.
bottleneck::Classified table_of(const Values& task) {
  if (text(task, "source") == "worked_example")
    return bottleneck::classify(WorkedExample::declared().read(task), source_of(task).draw(task, 0, {}));
  return {bottleneck::lattice_table(source_of(task).lattice(task)), NAN};
}

Record solve(const Values& task, const bottleneck::Classified& table) {
  using namespace bottleneck;
  const auto [beta, merging] = Bottleneck::declared().read(task);
  const Reduction reduced =
      reduce(table.counts,
             merging == Bottleneck::Merging::minimal ? minimal_statistic(table.counts) : no_statistic(table.counts));
  const bottleneck::Solution point =
      solve(Problem(reduced.joint), beta, {.seed = static_cast<uint32_t>(std::fmod(number(task, "seed"), 0x1p32))});
  const double information = std::isnan(table.information) ? reduced.information : table.information;
  Record row{{{"rate", point.rate},
              {"relevance", point.relevance},
              {"lagrangian", point.lagrangian()},
              {"information", information},
              {"delta", information - reduced.information + reduced.delta},
              {"classes", 1.0 * reduced.joint.rows()},
              {"clusters", 1.0 * point.clusters},
              {"iterations", 1.0 * point.iterations},
              {"dual_gap", point.dual_gap}}};
  if (!point.converged) row.values["mi_caution"] = "not_converged";
  return row;
}

void run_together(std::span<const Values> tasks, const Device& /*device*/, const Deliver& deliver) {
  std::map<Values, bottleneck::Classified> tables;
  for (size_t i = 0; i < tasks.size(); ++i) {
    const Values settings = table_settings(tasks[i]);
    if (!tables.contains(settings)) tables = {{settings, table_of(tasks[i])}};
    try {
      deliver(i, solve(tasks[i], tables.at(settings)), nullptr);
    } catch (const std::runtime_error&) {
      deliver(i, {}, std::current_exception());
    }
  }
}

}  // namespace

Method bottleneck_method() {
  return {
      .name = "bottleneck",
      .help =
          "The information bottleneck, on the enumerated halves of a lattice or on the worked example's nearest mean.",
      .revision = 1,
      .settings = settings_of<Bottleneck>(),
      .ignores = {"ising.N", "potts.N", "sampler", "noise"},
      .results = {{"rate", "nats", "I(X;T), between the code and the source."},
                  {"relevance", "nats", "I(X;C), between the code and the target."},
                  {"lagrangian", "nats", "rate − β relevance."},
                  {"information", "nats", "I(T;C); for the worked example, estimated from the posterior."},
                  {"delta", "nats",
                   "How much of that the solved table lacks. Unless it is 0, the curve is a lower bound."},
                  {"classes", "", "The rows of the solved table."},
                  {"clusters", "", "The values that the code takes."},
                  {"iterations", "", "Of Blahut and Arimoto's algorithm."},
                  {"dual_gap", "nats", "The most that any further decoder was found to promise."},
                  {"mi_caution", "", "`not_converged` if the solver reached its limit.", 16, Quantity::Kind::caution}},
      .needs = bottleneck_needs,
      .run_together = run_together,
      .uses_gpu = false};
}

}  // namespace infodim
