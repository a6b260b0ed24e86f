#include "data/recordings/sliced.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "files/array.hpp"
#include "files/recording.hpp"
#include "kernels/chain.hpp"
#include "lattice/settings.hpp"

namespace infodim {
namespace {

/// Errors come from blocks of lattices, so a few very long ones are cut into about so many, of at least this aspect.
constexpr size_t enough_lattices = 128, shortest_cut_aspect = 32;

void check_axes(const std::string& name, const std::vector<size_t>& axes, size_t components) {
  const bool fits = components > 1 ? axes.size() == 4 && axes[3] == components
                                   : axes.size() == 3 || (axes.size() == 4 && axes[2] == axes[3]);
  if (!fits || axes[2] < 2) {
    throw BadInput(
        fmt::format("{} is {}, but split: slices takes samples × length × width, samples × length × side × side, "
                    "or, with components: C, samples × length × width × C",
                    name, describe_shape(axes)));
  }
  if (axes[1] < axes[2]) {
    throw BadInput(
        fmt::format("{} is {}, which is wider than it is long; save it as samples × length × width, with the "
                    "long axis second",
                    name, describe_shape(axes)));
  }
}

/// Calls visit(row-major index, value) for the first `count` values, until it returns false.
bool visit_values(const std::string& name, size_t count, const auto& visit) {
  const Array array = open_array(name);
  bool going = true;
  array.read([&](size_t index, size_t step, std::span<const double> run) {
    throw_if_interrupted();
    for (size_t i = 0; going && i < run.size() && index < count; ++i, index += step) {
      if (!std::isfinite(run[i])) {
        const size_t sample = array.size() / array.shape[0];
        throw BadInput(fmt::format("{}: sample {}, slice {} holds {}; fill it, or remove the sample", name,
                                   index / sample + 1, index % sample / (sample / array.shape[1]) + 1, run[i]));
      }
      going = visit(index, run[i]);
    }
  });
  return going;
}

/// Empty if there are too many distinct values.
std::optional<View> read_states(const std::string& name, int rows, int sites) {
  check_size(name, rows, sites, 1);
  std::vector<uint8_t> codes(size_t{1} * rows * sites);
  std::vector<double> labels;
  const bool are_few = visit_values(name, codes.size(), [&](size_t index, double value) {
    size_t code = labels.size();  // Without a branch on the value, which would be mispredicted.
    for (size_t i = 0; i < labels.size(); ++i) code = labels[i] == value ? i : code;
    if (code == labels.size()) labels.push_back(value);
    codes[index] = code;
    return labels.size() <= kernels::most_states;
  });
  if (!are_few) return {};

  // States are numbered as they first appear, so that relabelling them, or another format's order, changes no bit.
  std::vector<int> states(labels.size(), -1);
  const int channels = kernels::bits_per_site(std::max<int>(labels.size(), 2));
  View view{rows, sites * channels};
  view.bits.resize(size_t{1} * rows * view.words());
  int seen = 0;
  for (size_t row = 0; row < rows; ++row) {
    uint64_t* bits = &view.bits[row * view.words()];
    for (unsigned site = 0; site < sites; ++site) {
      int& state = states[codes[row * sites + site]];
      if (state < 0) state = seen++;
      const unsigned bit = channels == 1 ? site : site * channels + state;
      bits[bit / 64] |= uint64_t{channels > 1 || state == 1} << (bit % 64);
    }
  }
  return view;
}

View read_reals(const std::string& name, int rows, int columns) {
  check_size(name, rows, columns, sizeof(float));
  View view{rows, columns};
  view.reals.resize(size_t{1} * rows * columns);
  double count = 0, mean = 0, squares = 0;
  visit_values(name, view.reals.size(), [&](size_t /*index*/, double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
    return true;
  });
  const double scale = squares > 0 ? std::sqrt(count / squares) : 0;
  visit_values(name, view.reals.size(), [&](size_t index, double value) {
    view.reals[index] = static_cast<float>((value - mean) * scale);
    return true;
  });
  return view;
}

}  // namespace

SlicedFile read_sliced(const std::string& name, const Slicing& slicing) {
  const std::vector<size_t> axes = open_array(name).shape;
  const auto [distance, most_slices, components] = slicing;
  check_axes(name, axes, components);
  const size_t length = axes[1], side = axes[2], sites = axes.size() == 3 || components > 1 ? side : side * side;
  if (most_slices > axes[0] * length) {
    throw BadInput(fmt::format("{} holds {} slices, fewer than N = {}; lower N", name, axes[0] * length, most_slices));
  }
  const size_t samples = most_slices == 0 ? axes[0] : 1 + (most_slices - 1) / length;
  check_size(name, samples * length, sites * components, 1);
  const int rows = static_cast<int>(samples * length);
  std::optional<View> states = components == 1 ? read_states(name, rows, sites) : std::nullopt;
  SlicedFile file{.slices = states ? std::move(*states) : read_reals(name, rows, sites * components)};
  const int channels = file.slices.width / static_cast<int>(sites);
  file.description =
      fmt::format("{}, as {} lattices of {} slices, each of {} sites with {}", describe_shape(axes), samples, length,
                  sites, states ? fmt::format("{} states", std::max(channels, 2)) : "real numbers");

  const size_t pieces =
      std::max<size_t>(std::min(1 + (enough_lattices - 1) / samples, length / (shortest_cut_aspect * side)), 1);
  file.shape = {.side = static_cast<int>(side),
                .sites = static_cast<int>(sites),
                .channels = channels,
                .binary = file.slices.binary(),
                .length = static_cast<int>(length / pieces),
                .lattices = static_cast<int>(samples * pieces),
                .distance = lattice::slice_distance(distance, static_cast<int>(side))};
  file.left_over = static_cast<int>(length % pieces);
  file.pieces = static_cast<int>(pieces);
  return file;
}

Slices slices_of(const std::shared_ptr<const SlicedFile>& file, Key origin) {
  const auto read = [file](int first, int end) {
    const View& all = file->slices;
    const size_t length = file->shape.length;
    View part{static_cast<int>((end - first) * length), all.width};
    for (size_t lattice = first; lattice < end; ++lattice) {
      const size_t row = lattice * length + lattice / file->pieces * file->left_over;
      if (all.binary()) {
        part.bits.insert(part.bits.end(), all.bits.begin() + row * all.words(),
                         all.bits.begin() + (row + length) * all.words());
      } else {
        part.reals.insert(part.reals.end(), all.reals.begin() + row * all.width,
                          all.reals.begin() + (row + length) * all.width);
      }
    }
    return part;
  };
  return {file->shape, origin, read};
}

}  // namespace infodim
