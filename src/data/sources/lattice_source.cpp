#include "data/sources/lattice_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <tuple>

#include "base/interrupt.hpp"
#include "data/slices.hpp"
#include "lattice/chains.hpp"
#include "lattice/observables.hpp"
#include "lattice/pilot.hpp"

namespace infodim {
namespace {

using lattice::Samples;
using lattice::Settings;
using lattice::Spacing;

/// Each configuration gives `repeats` rows: these bits of it, then the same shifted by their number, and so on.
struct Cut {
  std::vector<int> bits;
  int repeats = 1;
};

View exact_view(const Samples& samples, const Cut& cut) {
  View view{static_cast<int>(samples.energies.size()) * cut.repeats, static_cast<int>(cut.bits.size())};
  view.bits.resize(size_t{1} * view.rows * view.words());
  for (size_t row = 0; row < view.rows; ++row) {
    throw_if_interrupted();
    const uint64_t* spins = &samples.spins[row / cut.repeats * samples.words];
    if (cut.repeats > 1) {  // Slices, whose bits are adjacent.
      add_bits(spins, row % cut.repeats * view.width, view.width, &view.bits[row * view.words()], 0);
      continue;
    }
    for (unsigned first = 0; first < view.width; first += 64) {
      uint64_t word = 0;
      for (unsigned column = std::min<unsigned>(first + 64, view.width); column-- > first;) {
        const unsigned bit = cut.bits[column];
        word = word << 1 | (spins[bit / 64] >> (bit % 64) & 1);
      }
      view.bits[row * view.words() + first / 64] = word;
    }
  }
  return view;
}

/// `first` numbers the first configuration among the task's.
View view_of(const Samples& samples, const Cut& cut, double noise, Key origin, uint32_t first = 0) {
  if (noise == 0) return exact_view(samples, cut);
  View view{static_cast<int>(samples.energies.size()) * cut.repeats, static_cast<int>(cut.bits.size())};
  view.reals.reserve(size_t{1} * view.rows * view.width);
  const auto [scale, noise_scale] = noisy_scales(noise);
  const Key key = stream(origin, Purpose::noise);
  for (uint32_t row = 0; row < view.rows; ++row) {
    throw_if_interrupted();
    NormalQuad normals{};
    uint32_t quad = -1;
    const uint32_t sample = row / cut.repeats, shift = row % cut.repeats * view.width;
    for (uint32_t bit : cut.bits) {
      bit += shift;
      if (bit / 4 != quad) normals = normal_quad(key, quad = bit / 4, first + sample);
      view.reals.push_back(scale * samples.spin(sample, bit) + noise_scale * normals.value[bit % 4]);
    }
  }
  return view;
}

SliceShape slice_shape(const Settings& settings) {
  check(settings);
  return {.side = settings.L,
          .sites = settings.slice_sites(),
          .channels = kernels::bits_per_site(settings.model.states),
          .binary = settings.noise == 0,
          .length = settings.length(),
          .lattices = settings.lattices(),
          .distance = lattice::slice_distance(settings.distance, settings.L)};
}

/// Errors from blocks of lattices need no independent ones, and a cluster update renews most of what two slices share
/// in fewer sweeps than it renews the energy.
enum class Spaced { independently, closely };

Spacing spacing_of(Settings settings, double seed, Spaced spaced, const Device& device) {
  if (spaced == Spaced::independently) return measure_spacing(settings, seed, device);
  // A lattice relaxes as fast as a stretch of it that holds a few correlation lengths, whose pilot is cheaper.
  constexpr int enough_sites = 1 << 14, least_aspect = 4;
  settings.aspect =
      std::min(settings.aspect, std::max(enough_sites / settings.L / settings.slice_sites(), least_aspect));
  Spacing spacing = measure_spacing(settings, seed, device);
  spacing.sweeps = std::ceil(spacing.autocorrelation_sweeps);
  return spacing;
}

Slices slices_of(const Settings& settings, double seed, Spaced spaced, const Device& device) {
  Slices slices{slice_shape(settings), origin(settings, seed)};
  Cut cut{std::vector<int>(slices.shape.columns()), settings.length()};
  std::iota(cut.bits.begin(), cut.bits.end(), 0);
  const auto totals = std::make_shared<Samples>(Samples{.spacing = spacing_of(settings, seed, spaced, device)});
  slices.read = [=, key = slices.origin](int first, int end) {
    const Samples part = sample_part(settings, seed, totals->spacing, first, end, device);
    std::ranges::copy(part.energies, std::back_inserter(totals->energies));
    std::ranges::copy(part.magnetisations, std::back_inserter(totals->magnetisations));
    return view_of(part, cut, settings.noise, key, first);
  };
  // A GPU gives each chain a block of its own, and so needs many at once.
  const double chain_bytes = 4.0 * lattice::samples_per_chain * settings.length() * (slices.shape.columns() + 2);
  slices.together = lattice::samples_per_chain * (device.gpu ? std::clamp<int>(2e9 / chain_bytes, 1, 512) : 1);
  slices.observables = [=] { return observables(*totals, settings); };
  return slices;
}

Shape shape(const Settings& settings) {
  if (settings.split == lattice::Split::slices) return slice_shape(settings).of_pairs();
  check(settings);
  // A grid asks again and again about one lattice.
  thread_local std::tuple<int, lattice::Split, lattice::Reduce, int> known;
  thread_local lattice::Halves halves;
  if (const std::tuple asked(settings.L, settings.split, settings.reduce, settings.axes); asked != known) {
    halves = std::apply(lattice::split_sites, known = asked);
  }
  const int channels = kernels::bits_per_site(settings.model.states);
  return {settings.N, channels * static_cast<int>(halves.x.size()), channels * static_cast<int>(halves.y.size()),
          settings.noise == 0};
}

std::string caution(const Settings& settings) {
  if (settings.model.first_order) {
    return fmt::format(
        "with q = {} and {} axes the transition is of first order. It has no critical exponents, and near it a chain, "
        "which starts ordered, may stay in the wrong phase",
        settings.model.states, settings.axes);
  }
  if (settings.reduce == lattice::Reduce::none || settings.noise == 0) return "";
  return "with noise, reduce: boundary is no longer exact: the boundaries share less information than the halves";
}

Geometry geometry_of(const Settings& settings, lattice::Halves columns) {
  for (std::vector<int>* view : {&columns.x, &columns.y}) {
    for (int& column : *view) column /= kernels::bits_per_site(settings.model.states);
  }
  return {std::vector<int>(settings.axes, settings.L), std::move(columns.x), std::move(columns.y)};
}

Dataset draw(const Settings& settings, double seed, int held_out, const Device& device) {
  if (settings.split == lattice::Split::slices)
    return paired(slices_of(settings, seed, Spaced::independently, device), held_out);
  const Key key = origin(settings, seed);
  const Samples samples = sample(settings, seed, held_out, lattice::Keep::spins, device);
  const lattice::Halves columns = view_columns(settings);
  return {view_of(samples, {columns.x}, settings.noise, key),
          view_of(samples, {columns.y}, settings.noise, key),
          settings.N - held_out,
          key,
          observables(samples, settings),
          geometry_of(settings, columns)};
}

}  // namespace

lattice::Halves view_columns(const Settings& settings) {
  const int channels = kernels::bits_per_site(settings.model.states);
  const auto columns_of = [&](const std::vector<int>& sites) {
    std::vector<int> columns(channels * sites.size());
    for (int i = 0; i < columns.size(); ++i) columns[i] = sites[i / channels] * channels + i % channels;
    return columns;
  };
  const lattice::Halves sites = settings.halves();
  return {columns_of(sites.x), columns_of(sites.y)};
}

NoisyScales noisy_scales(double noise) {
  const float scale = 1 / std::hypot(1, noise);
  return {scale, static_cast<float>(noise * scale)};
}

Source lattice_source(std::string name, std::string help, const std::vector<Setting>& own_settings,
                      lattice::Model (*model_of)(const Values& task, int axes)) {
  const auto read = [model_of](const Values& task) {
    Settings settings = Settings::declared().read(task);
    settings.model = model_of(task, settings.axes);
    return settings;
  };
  Source source{.name = std::move(name),
                .help = std::move(help),
                .revision = 1,
                .settings = Settings::declared().settings(),
                .view_settings = {"split", "reduce", "noise", "aspect", "distance"},
                .observables = lattice::observable_columns()};
  std::ranges::copy(own_settings, std::back_inserter(source.settings));
  source.shape = [=](const Values& task) { return shape(read(task)); };
  source.seconds = [=](const Values& task) { return sampling_seconds(read(task)); };
  source.draw = [=](const Values& task, int held_out, const Device& device) {
    return draw(read(task), number(task, "seed"), held_out, device);
  };
  source.criticality = [=](const Values& task) {
    const lattice::Model model = read(task).model;
    return Criticality{"L", "T", model.critical_temperature, model.nu};
  };
  source.caution = [=](const Values& task) { return caution(read(task)); };
  source.observe = [=](const Values& task, const Device& device) {
    return observables(sample(read(task), number(task, "seed"), 0, lattice::Keep::totals, device), read(task));
  };
  source.draw_on_gpu = draw_lattices_on_gpu;
  source.lattice = read;
  source.slice_shape = [=](const Values& task) { return slice_shape(read(task)); };
  source.slices = [=](const Values& task, const Device& device) {
    return slices_of(read(task), number(task, "seed"), Spaced::closely, device);
  };
  return source;
}

}  // namespace infodim
