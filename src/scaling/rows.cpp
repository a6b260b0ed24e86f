#include "scaling/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.hpp"
#include "scaling/average.hpp"

namespace infodim::scaling {
namespace {

void check_row(const Row& row) {
  if (row.size <= 0) {
    throw BadInput(fmt::format("line {}: the size is {}, but must be positive; check --columns", row.line, row.size));
  }
  if (row.point.error <= 0) {
    throw BadInput(
        fmt::format("line {}: the error is {}, but must be positive; give the value's standard error, or "
                    "remove the row",
                    row.line, row.point.error));
  }
  for (const double number : {row.size, row.point.control, row.point.value, row.point.error, 1 / row.point.error}) {
    if (std::abs(number) > 1e30) {
      throw BadInput(
          fmt::format("line {}: numbers must stay below 1e30, and errors above 1e-30; use other units", row.line));
    }
  }
}

Point merged(const Point& earlier, const Row& before, const Row& row) {
  const Point& point = row.point;
  if (point == before.point) return earlier;  // A copy is no second measurement.
  const double combined = std::hypot(earlier.error, point.error);
  if (std::abs(point.value - earlier.value) > 5 * combined) {
    throw BadInput(fmt::format(
        "lines {} and {} both have size {} and control {}, but their values {} and {} disagree; "
        "keep one series in the table, or check --columns. If the rows are seeds without errors, name only three",
        before.line, row.line, row.size, point.control, before.point.value, point.value));
  }
  return {point.control, std::lerp(earlier.value, point.value, std::pow(earlier.error / combined, 2)),
          earlier.error * point.error / combined};
}

}  // namespace

Curves curves_from_rows(std::vector<Row> rows, std::vector<std::string>& warnings) {
  if (rows.size() > most_rows) {
    throw BadInput(fmt::format("{} rows are more than the limit of {}; thin or bin them", rows.size(), most_rows));
  }
  std::ranges::for_each(rows, check_row);
  std::ranges::stable_sort(rows, {},
                           [](const Row& row) { return std::tuple(row.size, row.point.control, row.point.value); });
  Curves curves;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (curves.empty() || curves.back().size != rows[i].size) curves.push_back({rows[i].size});
    std::vector<Point>& points = curves.back().points;
    if (!points.empty() && points.back().control == rows[i].point.control) {
      points.back() = merged(points.back(), rows[i - 1], rows[i]);
    } else {
      points.push_back(rows[i].point);
    }
  }
  if (curves.size() > most_sizes_in_a_table) {
    throw BadInput(fmt::format("{} different sizes are more than the limit of {}; check --columns", curves.size(),
                               most_sizes_in_a_table));
  }
  if (const size_t repeats = rows.size() - count_points(curves); repeats > 0) {
    warnings.push_back(
        fmt::format("{} rows repeat a size and control. Copies count once; the others are averaged. If they are seeds, "
                    "and the fourth column is no error, name three with --columns",
                    repeats));
  }
  const auto is_whole = [](const Curve& curve) { return curve.size == std::floor(curve.size); };
  if (!std::ranges::all_of(curves, is_whole)) {
    warnings.emplace_back("not every size is a whole number. If the columns are in another order, give --columns");
  }
  return curves;
}

Curves curves_from_seeds(const std::vector<Row>& rows, std::vector<std::string>& warnings) {
  std::map<double, TrialsByControl> values;
  std::vector<Row> points;
  for (Row row : rows) {
    row.point.error = 1;
    check_row(row);
    std::vector<double>& own = values[row.size][row.point.control];
    if (own.empty()) points.push_back(row);
    own.push_back(row.point.value);
  }
  Curves curves = curves_from_rows(std::move(points), warnings);
  for (Curve& curve : curves) {
    for (auto& [control, seeds] : values[curve.size]) std::ranges::sort(seeds);
    curve = average(curve.size, values[curve.size]);
    if (std::isnan(curve.points[0].error)) {
      throw BadInput(
          fmt::format("size {} has one row for each control, and there is no column of errors; add one, or "
                      "give a row for each seed",
                      curve.size));
    }
  }
  return curves;
}

}  // namespace infodim::scaling
