#include "report/finished.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "estimators/neural/evaluation.hpp"
#include "experiment/catalogue.hpp"
#include "store/usable.hpp"

namespace infodim::report {

FinishedStore::FinishedStore(const Table& table, const scaling::Options& flags) {
  const UsableRows usable = usable_rows(table);
  notes = usable.notes;
  for (const size_t row : usable.rows) {
    scaling::FinishedTask& task = trials.emplace_back(table.values(row, Role::setting), table.record(row));
    if (const TaskKind* kind = find_kind(task.settings)) {
      if (kind->source->criticality) task.criticality = kind->source->criticality(task.settings);
      task.columns = kind->results;
    }
    task.settings.erase("content");
  }
  if (!table.experiments.empty() && !table.experiments.back().analysis.empty()) {
    const auto section = nlohmann::json::parse(table.experiments.back().analysis);
    for (const auto& [key, value] : section.items()) scaling::set_option(options, key, value);
  }
  options = overlay(options, flags);
  const auto note = [&](Status status, const char* what) {
    if (const size_t count = table.count(status); count > 0)
      notes.push_back(fmt::format("{} of the {} tasks {}", count, table.rows(), what));
  };
  note(Status::pending, "have not finished; the same infodim run command resumes them");
  note(Status::failed, "failed and are left out; infodim status gives the reasons");
  note(Status::damaged, "have damaged rows and are left out; the same infodim run command computes them again");
  const auto near_ceiling = std::ranges::count_if(trials, [](const scaling::FinishedTask& trial) {
    return trial.result("mi_test_bits") > trial.result("mi_test_ceiling_bits") - ceiling_margin_bits;
  });
  if (near_ceiling > 0) {
    notes.push_back(
        fmt::format("{} tasks come within {} bits of the critic's ceiling, where the information reads low and the "
                    "dimension may be wrong either way",
                    near_ceiling, ceiling_margin_bits));
  }
}

scaling::FinishedTasks FinishedStore::all() const {
  scaling::FinishedTasks pointers;
  pointers.reserve(trials.size());
  for (const scaling::FinishedTask& trial : trials) pointers.push_back(&trial);
  return pointers;
}

}  // namespace infodim::report
