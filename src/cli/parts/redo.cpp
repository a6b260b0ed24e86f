#include "cli/parts/redo.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "base/error.hpp"
#include "cli/parts/row_filter.hpp"
#include "cli/parts/row_names.hpp"
#include "experiment/plan.hpp"
#include "store/builder.hpp"
#include "store/reader.hpp"

namespace infodim::cli {

namespace fs = std::filesystem;

Redo choose_redo(const scaling::Filter& filter, CampaignOptions& options) {
  const std::string store = options.store.string();
  if (!fs::exists(store)) throw BadInput(fmt::format("--redo: there is no store {}; name it with -o", store));
  if (options.requeue) throw BadInput("--redo would start over at each --requeue; leave one of them out");
  const Table table = read_store(store);
  std::vector<size_t> rows = passing(table, rows_with(table, Status::done), filter);
  const size_t matching = rows.size();

  Plan plan = plan_tasks(read_experiment(options.experiment, options.overrides));
  keep_shard(plan, options.shard);
  std::set<std::string> planned;
  for (const Task& task : plan.tasks) planned.emplace(task.id());
  const std::vector<std::string>& ids = table.find("id")->texts;
  std::erase_if(rows, [&](size_t row) { return !planned.contains(ids[row]); });
  if (rows.empty()) {
    throw BadInput(fmt::format("--redo {}: no finished task of {} in {} passes; name the experiment that made the rows",
                               scaling::describe(filter), options.experiment.string(), store));
  }
  if (rows.size() < matching) {
    fmt::print(stderr, "Warning: {} rows pass --redo, but are not of this experiment, and stay as they are.\n",
               matching - rows.size());
  }
  for (const size_t row : rows) options.redo.insert(ids[row]);
  return {only_rows(table, rows)};
}

void keep_earlier_rows(Redo& redo, const fs::path& store) {
  for (int number = 1; redo.copy.empty() || fs::exists(redo.copy); ++number)
    redo.copy = fs::path(store).replace_extension(fmt::format(".before-redo-{}.h5", number));
  write_store(redo.earlier, redo.copy);
}

Redone compare(const Redo& redo, const Table& now) {
  std::map<std::string_view, size_t> row_of;
  for (const std::string& id : now.find("id")->texts) row_of.try_emplace(id, &id - now.find("id")->texts.data());
  const RowNames names(now);
  Redone redone;
  for (size_t earlier = 0; earlier < redo.earlier.rows(); ++earlier) {
    const size_t row = row_of.at(redo.earlier.find("id")->texts[earlier]);
    if (now.status[row] == Status::pending) {
      ++redone.unfinished;
      continue;
    }
    const std::string difference =
        now.status[row] == Status::done ? first_difference(redo.earlier, earlier, now.record(row)) : "it failed";
    if (difference.empty()) {
      ++redone.same;
    } else {
      redone.differences.push_back(names(row) + ": " + difference);
    }
  }
  if (redone.same == redo.earlier.rows()) fs::remove(redo.copy);
  return redone;
}

std::string describe(const Redone& redone, const Redo& redo) {
  if (redone.same == redo.earlier.rows())
    return fmt::format("All {} tasks that ran again came out the same, to the last bit.\n", redone.same);
  std::string text = fmt::format("Of the {} tasks to run again, {} came out the same and {} differ.\n",
                                 redo.earlier.rows(), redone.same, redone.differences.size());
  for (const std::string& difference : redone.differences | std::views::take(10)) text += "  " + difference + "\n";
  if (!redone.differences.empty()) text += "Results differ between kinds of CPU, on GPUs, and between revisions.\n";
  if (redone.unfinished > 0) text += fmt::format("{} have yet to run; resume without --redo.\n", redone.unfinished);
  return text + fmt::format("The earlier rows are kept in {}.\n", redo.copy.string());
}

}  // namespace infodim::cli
