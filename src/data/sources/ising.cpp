#include "data/sources/ising.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "lattice/ising/observables.hpp"
#include "lattice/ising/pilot.hpp"
#include "lattice/ising/sampling.hpp"

namespace infodim {
namespace {

ising::Settings lattice_of(const Values& task) { return ising::Settings::declared().read(task); }

Shape shape(const Values& task) {
  const ising::Settings settings = lattice_of(task);
  if (settings.reduce == ising::Reduce::boundary && settings.split == ising::Split::quadrants) {
    throw BadSetting("reduce",
                     "reduce: boundary does not go with split: quadrants, whose views are also joined through the "
                     "sites of neither; use reduce: none, or split: diagonal or rows");
  }
  if (settings.sampler == ising::Sampler::metropolis && settings.T > 100) {
    throw BadSetting("sampler",
                     "sampler: metropolis does not work above T = 100, where each sweep just turns the whole lattice "
                     "over; use sampler: swendsen_wang");
  }
  // A grid asks again and again about one lattice.
  thread_local std::tuple<int, ising::Split, ising::Reduce> known;
  thread_local ising::Halves halves;
  if (const std::tuple asked(settings.L, settings.split, settings.reduce); asked != known) {
    halves = std::apply(ising::split_sites, known = asked);
  }
  return {settings.N, static_cast<int>(halves.x.size()), static_cast<int>(halves.y.size()), settings.noise == 0};
}

std::string caution(const Values& task) {
  const ising::Settings settings = lattice_of(task);
  if (settings.reduce == ising::Reduce::none || settings.noise == 0) return "";
  return "with noise, reduce: boundary is no longer exact: the boundaries share less information than the halves";
}

View spins_at(const ising::Samples& samples, const std::vector<int>& sites) {
  View view{static_cast<int>(samples.energies.size()), static_cast<int>(sites.size())};
  view.bits.resize(size_t{1} * view.rows * view.words());
  for (size_t row = 0; row < view.rows; ++row) {
    throw_if_interrupted();
    const uint64_t* spins = &samples.spins[row * samples.words()];
    for (unsigned first = 0; first < sites.size(); first += 64) {
      uint64_t word = 0;
      for (unsigned column = std::min<size_t>(first + 64, sites.size()); column-- > first;) {
        const unsigned site = sites[column];
        word = word << 1 | (spins[site / 64] >> (site % 64) & 1);
      }
      view.bits[row * view.words() + first / 64] = word;
    }
  }
  return view;
}

View noisy_spins_at(const ising::Samples& samples, const std::vector<int>& sites, double noise, Key key) {
  View view{static_cast<int>(samples.energies.size()), static_cast<int>(sites.size())};
  view.reals.reserve(size_t{1} * view.rows * view.width);
  const auto [scale, noise_scale] = noisy_scales(noise);
  for (uint32_t row = 0; row < view.rows; ++row) {
    throw_if_interrupted();
    NormalQuad normals{};
    uint32_t quad = -1;
    for (const uint32_t site : sites) {
      if (site / 4 != quad) normals = normal_quad(key, quad = site / 4, row);
      view.reals.push_back(scale * samples.spin(row, site) + noise_scale * normals.value[site % 4]);
    }
  }
  return view;
}

Dataset draw(const Values& task, int held_out, const Device& device) {
  const ising::Settings settings = lattice_of(task);
  const double seed = number(task, "seed");
  const Key origin = ising::origin(settings, seed);
  const ising::Samples samples = ising::sample(settings, seed, held_out, ising::Keep::spins, device);
  const ising::Halves halves = ising::split_sites(settings.L, settings.split, settings.reduce);
  const auto view = [&](const std::vector<int>& sites) {
    return settings.noise == 0 ? spins_at(samples, sites)
                               : noisy_spins_at(samples, sites, settings.noise, stream(origin, Purpose::noise));
  };
  Dataset data{view(halves.x), view(halves.y), settings.N - held_out, origin, ising::observables(samples, settings.T)};
  data.geometry = {{settings.L, settings.L}, halves.x, halves.y};
  return data;
}

Values observe(const Values& task, const Device& device) {
  const ising::Settings settings = lattice_of(task);
  return ising::observables(ising::sample(settings, number(task, "seed"), 0, ising::Keep::totals, device), settings.T);
}

}  // namespace

NoisyScales noisy_scales(double noise) {
  const float scale = 1 / std::hypot(1, noise);
  return {scale, static_cast<float>(noise * scale)};
}

Source ising_source() {
  return {.name = "ising",
          .help = "Equilibrium configurations of the two-dimensional Ising model, cut into two views.",
          .revision = 1,
          .settings = ising::Settings::declared().settings(),
          .view_settings = {"split", "reduce", "noise"},
          .observables = ising::observable_columns(),
          .shape = shape,
          .seconds = [](const Values& task) { return ising::sampling_seconds(lattice_of(task)); },
          .draw = draw,
          .criticality =
              [](const Values&) {
                return Criticality{"L", "T", ising::critical_temperature, 1};
              },
          .caution = caution,
          .observe = observe,
          .draw_on_gpu = draw_ising_on_gpu};
}

}  // namespace infodim
