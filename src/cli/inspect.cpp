// infodim inspect: computes one task again, and writes what is inside it.
#include <fmt/format.h>

#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/parts/drawing.hpp"
#include "cli/parts/flags.hpp"
#include "cli/parts/row_filter.hpp"
#include "cli/parts/row_names.hpp"
#include "experiment/catalogue.hpp"
#include "files/npy_header.hpp"
#include "report/inspection.hpp"
#include "store/reader.hpp"
#include "store/usable.hpp"

namespace infodim::cli {
namespace {

namespace fs = std::filesystem;
using scaling::Json;

constexpr int most_drawn_rows = 2000;

void add_inspect_options(po::options_description& options) {
  add_flags(options, {{"output,o", "DIR", "where to write the arrays and the figures", any_text()}, json_flag});
  add_filter_flag(options, "where", "one must be left of");
  add_style_flag(options);
}

size_t one_row(const Table& table, const Arguments& arguments) {
  const std::vector<size_t> rows = passing(table, usable_rows(table).rows, filter_flag(arguments));
  if (rows.size() == 1) return rows[0];
  if (rows.empty()) throw BadInput(arguments.files[0] + ": no task is done; see infodim status");
  const Table chosen = only_rows(table, rows);
  throw BadInput(
      fmt::format("{} tasks pass, and inspect takes one; add --where '{}', or --where id=ID from infodim export",
                  rows.size(), RowNames(chosen)(0)));
}

void write_rows(std::ostream& file, const RowMajor<float>& rows) {
  file.write(reinterpret_cast<const char*>(rows.data()), static_cast<std::streamsize>(sizeof(float) * rows.size()));
}

void write_array(Output& output, const std::string& name, const auto& matrix) {
  write_rows(output.open(name + ".npy") << npy_preamble(matrix.rows(), matrix.cols()), matrix.template cast<float>());
}

Output::Names expected_files() {
  Output::Names files = {"task.json", "x.npy", "y.npy", "observables.npy"};
  for (const char* side : {"x", "y"}) {
    for (const char* kind : {"embedding", "modes", "importance"}) files.push_back(fmt::format("{}_{}.npy", side, kind));
  }
  return with_figures(files, {"modes", "sites", "autocorrelation"});
}

/// The store, and the files that the task reads.
Output::Names inputs_of(const std::string& store, const Values& task) {
  Output::Names files;
  if (const auto& outside = source_of(task).outside) {
    const std::string names = outside(task).name;
    boost::iter_split(files, names, boost::first_finder(" and "));
    files.push_back(names);
  }
  files.push_back(store);
  return files;
}

Json some_of(const auto& values) {
  const size_t count = values.size();
  Json kept = Json::array();
  for (size_t row = 0; row < count; row += 1 + (count - 1) / most_drawn_rows) kept.push_back(values[row]);
  return kept;
}

/// Returns what the figures need.
Json write_arrays(const Values& task, const report::Inside& inside, Output& output) {
  const Dataset& data = inside.data;
  for (const auto& [name, view] : {std::pair("x.npy", &data.x), {"y.npy", &data.y}}) {
    std::ostream& file = output.open(name) << npy_preamble(view->rows, view->width);
    for (int row = 0; row < view->rows && file; ++row) write_rows(file, read_rows(*view, Rows{row, 1}));
  }
  for (int i = 0; const LayerWeights& layer : inside.weights) {
    const std::string name = fmt::format("layer_{}_", i++);
    write_array(output, name + "weights", RowMajor<float>::Map(layer.weights.data(), layer.inputs, layer.outputs));
    if (!layer.bias.empty())
      write_array(output, name + "bias", RowMajor<float>::Map(layer.bias.data(), 1, layer.outputs));
  }
  const report::Thermodynamics own = measure_thermodynamics(task, inside);
  Json drawn = {{"extents", data.geometry.extents},
                {"sites", {{"x", data.geometry.x_sites}, {"y", data.geometry.y_sites}}},
                {"are_slices", inside.rows_of_a_lattice > 1},
                {"magnetisation", some_of(own.magnetisations)},
                {"energy", some_of(own.energies)},
                {"autocorrelation", {{"abs_m", own.magnetisation_memory}, {"energy", own.energy_memory}}},
                {"lattices", own.lattices}};
  if (!own.energies.empty()) {
    Points both(data.x.rows, 2);
    both << Points::Map(own.magnetisations.data(), data.x.rows, 1), Points::Map(own.energies.data(), data.x.rows, 1);
    write_array(output, "observables", both);
  }
  if (inside.encoders.empty()) return drawn;
  const std::array found = report::find_shared_modes(inside);
  for (const std::string side : {"x", "y"}) {
    const auto& [embedding, modes, importance] = found[side == "y"];
    write_array(output, side + "_embedding", embedding);
    write_array(output, side + "_modes", modes);
    write_array(output, side + "_importance", importance);
    for (Eigen::Index k = 0; k < importance.rows(); ++k) {
      drawn["modes"][side].push_back(some_of(modes.col(k)));
      drawn["importance"][side].push_back(std::vector(importance.row(k).begin(), importance.row(k).end()));
    }
  }
  return drawn;
}

int inspect_main(const Arguments& arguments) {
  const Table table = read_store(arguments.files[0]);
  const size_t row = one_row(table, arguments);
  const Values task = table.values(row, Role::setting);
  if (!find_kind(task)) throw BadInput("this release lacks the task's source or method; use the one that ran it");
  const fs::path folder = arguments.get("output");
  Output output("inspect", folder, expected_files(), inputs_of(arguments.files[0], task));

  const report::Inside inside = report::recompute(task);
  const std::string name = RowNames(table)(row), difference = first_difference(table, row, inside.results);
  const Json answer = {{"id", table.find("id")->texts[row]},
                       {"label", name},
                       {"settings", scaling::as_json(task)},
                       {"results", scaling::as_json(inside.results.values)},
                       {"same", difference.empty()},
                       {"difference", difference.empty() ? Json() : Json(difference)},
                       {"rows", inside.data.x.rows},
                       {"train_rows", inside.data.train_rows},
                       {"notes", inside.notes}};
  output.write("task.json", scaling::dump(answer));
  Json drawn = write_arrays(task, inside, output);
  drawn["label"] = name;
  draw({{"inspection", drawn}}, output, style_flag(arguments));
  output.commit();

  if (arguments.has("json")) {
    fmt::print("{}", scaling::dump(answer));
    return exit_done;
  }
  if (difference.empty()) {
    fmt::print("{} came out the same as in the store, to the last bit.\n", name);
  } else {
    fmt::print(
        "Warning: {} did not come out as in the store: {}. Results differ between kinds of CPU, on GPUs, and between "
        "revisions, so this is a like task, not the stored one.\n",
        name, difference);
  }
  for (const std::string& note : inside.notes) fmt::print("Note: {}.\n", note);
  fmt::print("Its arrays and figures are in {}. Of its {} rows, the first {} are for training.\n", folder.string(),
             inside.data.x.rows, inside.data.train_rows);
  return exit_done;
}

}  // namespace

extern const Command inspect_command = {"inspect",
                                        "STORE --where FILTER -o DIR",
                                        "Compute one task again, and write its samples, embeddings and weights.",
                                        1,
                                        1,
                                        add_inspect_options,
                                        inspect_main};

}  // namespace infodim::cli
