#include "store/defaults.hpp"

#include <cmath>

#include "experiment/catalogue.hpp"
#include "store/checksum.hpp"

namespace infodim {
namespace {

std::optional<Value> cell(const Column* column, size_t row) {
  return column && column->has(row) ? std::optional(column->at(row)) : std::nullopt;
}

std::map<const TaskKind*, std::vector<size_t>> rows_by_kind(const Table& table) {
  std::map<const TaskKind*, std::vector<size_t>> rows;
  const std::array selectors = {table.find("source"), table.find("method")};
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.status[row] == Status::damaged) continue;
    Values task;
    for (const Column* column : selectors) {
      if (column && column->is_text() && column->has(row)) task[column->about.name] = column->at(row);
    }
    if (const TaskKind* kind = find_kind(task)) rows[kind].push_back(row);
  }
  return rows;
}

/// A frozen value that an earlier release stored where it does not apply is taken out, for the same reason.
void complete(Table& table, const Setting& setting, const std::vector<size_t>& rows) {
  std::vector<const Column*> subjects;
  subjects.reserve(setting.conditions.size());
  for (const Condition& condition : setting.conditions) subjects.push_back(table.find(condition.setting));
  const Column* found = table.find(setting.name);
  std::vector<size_t> wrong;
  for (const size_t row : rows) {
    bool applies = true;
    for (size_t i = 0; i < subjects.size(); ++i)
      applies = applies && setting.conditions[i].holds(cell(subjects[i], row));
    if (applies ? !found || !found->has(row) : cell(found, row) == setting.frozen()) wrong.push_back(row);
  }
  if (wrong.empty()) return;
  const int bytes = setting.is_text() ? static_cast<int>(to_text(*setting.frozen()).size()) : 0;
  Column& column = table.add_column({setting.name, setting.unit, setting.help, bytes}, Role::setting);
  for (const size_t row : wrong) {
    if (column.is_text()) {
      column.texts.at(row) = column.has(row) ? "" : std::get<std::string>(*setting.frozen());
    } else {
      column.numbers.at(row) = column.has(row) ? NAN : std::get<double>(*setting.frozen());
    }
  }
  table.amended = true;
}

}  // namespace

void complete_from_declarations(Table& table) {
  for (const auto& [kind, rows] : rows_by_kind(table)) {
    for (const Setting& setting : kind->settings) {
      if (setting.frozen()) complete(table, setting, rows);
    }
    for (Column& column : table.columns) {
      const auto declared = std::ranges::find(kind->results, column.about.name, &Quantity::name);
      if (declared == kind->results.end()) continue;
      column.about.kind = declared->kind;
      column.about.error = declared->error;
    }
  }
  if (!table.amended) return;
  const std::vector<uint32_t> sums = checksums(table);
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.status[row] == Status::done || table.status[row] == Status::failed) table.checksums[row] = sums[row];
  }
}

}  // namespace infodim
