#include "report/inspection/thermodynamics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/source.hpp"
#include "lattice/sampling.hpp"
#include "scaling/curves.hpp"

namespace infodim::report {
namespace {

constexpr size_t most_lags = 20;

/// Each site's value or, where it has several columns, the place of its state among them. Returns the most columns.
int read_sites(const View& view, const std::vector<int>& sites, int row, std::vector<float>& grid) {
  std::vector<float> values(view.width);
  view.read(row, values.data());
  size_t most = 1;
  for (size_t first = 0, end = 0; first < sites.size(); first = end) {
    while (end < sites.size() && sites[end] == sites[first]) ++end;
    const auto own = std::span(values).subspan(first, end - first);
    grid[sites[first]] = own.size() == 1 ? own[0] : static_cast<float>(std::ranges::max_element(own) - own.begin());
    most = std::max(most, own.size());
  }
  return static_cast<int>(most);
}

Thermodynamics from_views(const Dataset& data) {
  const auto& [extents, x_sites, y_sites] = data.geometry;
  std::vector<float> grid(std::accumulate(extents.begin(), extents.end(), 1, std::multiplies()), NAN);
  Thermodynamics found;
  for (int row = 0; row < data.x.rows; ++row) {
    read_sites(data.y, y_sites, row, grid);
    const int states = read_sites(data.x, x_sites, row, grid);
    std::map<float, double> shares;
    double sites = 0, sum = 0, energy = 0, commonest = 0;
    for (int site = 0; site < grid.size(); ++site) {
      if (std::isnan(grid[site])) continue;
      ++sites;
      sum += grid[site];
      if (states > 1) commonest = std::max(commonest, ++shares[grid[site]]);
      for (int axis = static_cast<int>(extents.size()), stride = 1; axis-- > 0; stride *= extents[axis]) {
        const bool is_last = site / stride % extents[axis] == extents[axis] - 1;
        const float next = grid[is_last ? site - (extents[axis] - 1) * stride : site + stride];
        if (!std::isnan(next)) energy -= states > 1 ? static_cast<float>(grid[site] == next) : grid[site] * next;
      }
    }
    found.magnetisations.push_back(states > 1 ? (states * commonest / sites - 1) / (states - 1) : sum / sites);
    found.energies.push_back(energy / sites);
  }
  return found;
}

Thermodynamics from_sampler(const lattice::Settings& settings, double seed, int held_out) {
  const lattice::Samples samples = sample(settings, seed, held_out, lattice::Keep::totals);
  const double sites = settings.sites();
  Thermodynamics found;
  for (const int total : samples.magnetisations)
    found.magnetisations.push_back(total / sites / (settings.model.states - 1));
  for (const int total : samples.energies) found.energies.push_back(total / sites);
  return found;
}

/// Of the means over each lattice's rows, among which the lattices take turns. Only lattices of one chain are paired.
std::vector<double> autocorrelation(std::span<const double> rows, bool absolute, size_t rows_together, size_t chain) {
  std::vector<double> series(rows.size() / rows_together);
  for (size_t row = 0; row < rows.size(); ++row) series[row % series.size()] += rows[row] / rows_together;
  if (absolute) std::ranges::transform(series, series.begin(), [](double own) { return std::abs(own); });
  const double mean = scaling::mean(series);
  std::vector<double> found;
  for (size_t lag = 0; lag <= std::min(most_lags, series.size() / 4); ++lag) {
    double sum = 0, pairs = 0;
    for (size_t i = lag; i < series.size(); ++i) {
      if (i % chain < lag) continue;
      sum += (series[i] - mean) * (series[i - lag] - mean);
      ++pairs;
    }
    found.push_back(sum / pairs);
  }
  std::ranges::transform(found, found.begin(), [variance = found[0]](double own) { return own / variance; });
  return found;
}

}  // namespace

Thermodynamics measure_thermodynamics(const Values& task, const Inside& inside) {
  const Source& source = source_of(task);
  const Dataset& data = inside.data;
  if (data.geometry.x_sites.empty()) return {};
  const size_t together = inside.rows_of_a_lattice;
  Thermodynamics found = source.lattice && together == 1
                             ? from_sampler(source.lattice(task), number(task, "seed"), data.held_out().count)
                             : from_views(data);
  // A file's rows are shuffled, unless none is held out.
  const Thermodynamics in_order = source.lattice || together > 1 ? found : from_views(source.draw(task, 0, {}));
  const size_t chain = source.lattice ? lattice::samples_per_chain : SIZE_MAX;
  const size_t rows = together > 1 ? data.train_rows : in_order.energies.size();
  found.magnetisation_memory = autocorrelation(std::span(in_order.magnetisations).first(rows), true, together, chain);
  found.energy_memory = autocorrelation(std::span(in_order.energies).first(rows), false, together, chain);
  found.lattices = rows / together;
  return found;
}

}  // namespace infodim::report
