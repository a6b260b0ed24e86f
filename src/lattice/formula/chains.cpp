#include "lattice/formula/chains.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <ranges>

#include "base/interrupt.hpp"
#include "lattice/formula/sweeps.hpp"
#include "lattice/models.hpp"

namespace infodim::lattice {
namespace {

constexpr int largest_cell = 6, annealing_sweeps = 100, annealing_tries = 3, sweeps_to_a_leap = 8;

Offset extents_of(int side, int length, int axes) {
  return axes == 2 ? Offset{side, length, 1} : Offset{side, side, length};
}

/// A small periodic lattice in its lowest state of a few tries.
template <class Spin>
struct Cell {
  Cell(const Hamiltonian& model, const Settings& settings, int side, Key key, uint32_t chain) : side(side) {
    Sweeps<Spin> cell(model, extents_of(side, side, settings.axes));
    for (int attempt = 0; attempt < annealing_tries; ++attempt) {
      cell.begin(stream(key, Purpose::search), annealing_tries * chain + attempt);
      for (int sweep = 0; sweep < annealing_sweeps; ++sweep)
        cell.update_sites(settings.T * std::pow(1000, 0.5 - 1.0 * sweep / annealing_sweeps));
      if (const double own = cell.energy() / cell.spins.size(); spins.empty() || own < energy)
        std::tie(energy, spins) = std::tie(own, cell.spins);
    }
  }

  int place_of(const Offset& at) const { return at[0] % side + side * (at[1] % side + side * (at[2] % side)); }

  int side;
  double energy = 0;  ///< Per site.
  std::vector<Spin> spins;
};

/// The smallest cell that does about as well as any.
template <class Spin>
int best_cell(const Hamiltonian& model, const Settings& settings, Key key) {
  Cell<Spin> best(model, settings, 1, key, 0);
  for (int side = 2; side <= largest_cell; ++side) {
    if (settings.L % side != 0) continue;
    if (Cell<Spin> cell(model, settings, side, key, 0); cell.energy < best.energy - settings.T / 50)
      best = std::move(cell);
  }
  return best.side;
}

/// Up to three states that differ in the energy of a lattice filled with them, lowest first. Near a first order each
/// may be a phase that neither annealing nor random spins find.
std::vector<uint8_t> uniform_phases(const Hamiltonian& model) {
  std::map<double, uint8_t> by_energy;
  for (size_t state = 0; state < model.spins.states.size(); ++state) {
    double energy = 0;
    for (const Interaction& interaction : model.interactions) {
      std::array<uint8_t, most_term_sites> states{};
      std::fill_n(states.begin(), interaction.term->sites.size(), state);
      energy += interaction(states);
    }
    by_energy.emplace(static_cast<float>(energy), state);
  }
  std::vector<uint8_t> phases;
  std::ranges::copy(by_energy | std::views::values | std::views::take(3), std::back_inserter(phases));
  return phases;
}

/// `places` are the sites' in the cell.
template <class Spin>
void record(const Sweeps<Spin>& lattice, const Spins& kinds, const std::vector<int>& places, Recorded recorded,
            Samples& samples) {
  const int states = static_cast<int>(kinds.states.size()), bits = kernels::bits_per_site(states);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(std::max(states, 4), std::ranges::max(places) + 1);
  const size_t first_word = samples.spins.size();
  if (recorded == Recorded::spins) samples.spins.resize(first_word + samples.words);
  for (size_t site = 0; site < places.size(); ++site) {
    const Spin& spin = lattice.spins[site];
    if constexpr (Sweeps<Spin>::is_discrete) {
      ++sums(spin, places[site]);
      const size_t bit = bits == 1 ? site : site * bits + spin;
      if (recorded == Recorded::spins)
        samples.spins[first_word + bit / 64] |= uint64_t{bits > 1 || spin == 1} << (bit % 64);
    } else {
      sums.col(places[site]).head<4>() += spin.template cast<double>();
      if (recorded == Recorded::spins)
        samples.vectors.insert(samples.vectors.end(), spin.data(), spin.data() + kinds.components);
    }
  }
  Eigen::Vector4d total = states == 0 ? Eigen::Vector4d(sums.rowwise().sum()) : Eigen::Vector4d::Zero();
  for (int state = 0; state < states; ++state) total += sums.row(state).sum() * kinds.states[state];
  samples.energies.push_back(lattice.energy());
  samples.magnetisations.push_back(recorded == Recorded::probe ? sums.norm() + total.norm() : total.norm());
}

template <class Spin>
Samples run_spins(const Hamiltonian& model, const Settings& settings, std::span<const kernels::Chain> chains,
                  Recorded recorded) {
  Sweeps<Spin> lattice(model, extents_of(settings.L, settings.length(), settings.axes));
  const int side = best_cell<Spin>(model, settings, chains[0].key);
  const std::vector<uint8_t> phases = uniform_phases(model);
  std::vector<int> places;
  Samples samples{.words = words_of(settings)};
  for (const kernels::Chain& chain : chains) {
    lattice.begin(chain.key, chain.id);
    if ((&chain - chains.data()) % 2 == 0) {
      const Cell<Spin> cell(model, settings, side, chain.key, chain.id);
      for (int site = static_cast<int>(places.size()); site < settings.sites(); ++site)
        places.push_back(cell.place_of(lattice.position(site)));
      std::ranges::transform(places, lattice.spins.begin(), [&](int place) { return cell.spins[place]; });
    }
    if constexpr (Sweeps<Spin>::is_discrete) {
      const size_t turn = (&chain - chains.data()) % 8;
      if (turn % 2 == 0 && turn > 0 && turn / 2 <= phases.size())
        std::ranges::fill(lattice.spins, phases[turn / 2 - 1]);
    }
    for (int64_t sweep = 1 - chain.burn_in; sweep <= int64_t{chain.samples} * chain.spacing; ++sweep) {
      throw_if_interrupted();
      lattice.update_sites(settings.T);
      lattice.update_clusters(settings.T);
      if constexpr (Sweeps<Spin>::is_discrete) {
        if (sweep % sweeps_to_a_leap == 0) lattice.update_labels(settings.T);
      }
      if (sweep <= 0 || sweep % chain.spacing != 0) continue;
      lattice.translate();
      record(lattice, model.spins, places, recorded, samples);
    }
  }
  return samples;
}

/// The built-in sampler is many times as fast, and its clusters always equilibrate.
Samples run_as_ising(const Hamiltonian& model, Settings settings, std::span<const kernels::Chain> chains,
                     Recorded recorded) {
  settings.model = ising::model(settings.axes);
  settings.T *= settings.model.unlike_cost / model.ising_cost;
  std::vector<kernels::Chain> own;
  for (const kernels::Chain& chain : chains) {
    kernels::Chain& same = own.emplace_back(chain_at(settings, chain.key));
    std::tie(same.id, same.burn_in, same.spacing, same.samples) =
        std::tie(chain.id, chain.burn_in, chain.spacing, chain.samples);
  }
  Samples samples = run_planned(settings, own, recorded == Recorded::spins ? Keep::spins : Keep::totals, {});
  const double sites = settings.sites(), down = model.spins.states[0][0], up = model.spins.states[1][0];
  for (double& energy : samples.energies)
    energy = sites * model.ordered_energy + model.ising_cost * (energy + settings.axes * sites) / 2;
  for (double& total : samples.magnetisations)
    total = recorded == Recorded::probe ? total : (sites * (up + down) + total * (up - down)) / 2;
  return samples;
}

}  // namespace

Samples run_formula(const Settings& settings, std::span<const kernels::Chain> chains, Recorded recorded) {
  const Hamiltonian model(*settings.model.formula, settings.axes, settings.L);
  if (model.ising_cost > 0 && model.spins.components == 1) return run_as_ising(model, settings, chains, recorded);
  return model.spins.states.empty() ? run_spins<Vector>(model, settings, chains, recorded)
                                    : run_spins<uint8_t>(model, settings, chains, recorded);
}

void check_agreement(const Samples& samples, std::span<const kernels::Chain> chains) {
  std::vector<double> means, errors;
  for (auto first = samples.energies.begin(); const kernels::Chain& chain : chains) {
    const auto [mean, variance] = boost::math::statistics::mean_and_sample_variance(std::span(first, chain.samples));
    first += chain.samples;
    if (chain.samples < samples_per_chain / 2) continue;
    means.push_back(mean);
    errors.push_back(std::sqrt(variance / chain.samples));
  }
  if (means.size() < 2) return;
  const auto median = [](std::vector<double> values) { return boost::math::statistics::median(values); };
  const double usual = median(means), usual_error = median(errors);
  for (size_t i = 0; i < means.size(); ++i) {
    // Closely spaced samples have twice this error.
    if (std::abs(means[i] - usual) > 12 * std::hypot(errors[i], usual_error) + 1e-5 * std::abs(usual))
      throw NotEquilibrated("one of them keeps an energy of its own");
  }
}

}  // namespace infodim::lattice
