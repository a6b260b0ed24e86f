#include "data/lattices.hpp"

#include <fmt/format.h>

#include <cmath>
#include <tuple>

#include "base/error.hpp"
#include "base/interrupt.hpp"

namespace infodim {
namespace {

using kernels::Cut;
using kernels::Symmetry;

/// Successive columns of a view that lie in one line along the fastest axis.
struct Run {
  int line, first, count;  ///< `first` is counted within the line.
};

std::vector<Run> runs_of(const std::vector<int>& columns, int line_width) {
  std::vector<Run> runs;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (i == 0 || columns[i] != columns[i - 1] + 1 || columns[i] % line_width == 0)
      runs.push_back({columns[i] / line_width, columns[i] % line_width, 0});
    ++runs.back().count;
  }
  return runs;
}

/// kernels::moved_column() for each column of a view, from one table for all its lines, which spares the divisions.
class Mover {
 public:
  Mover(const kernels::SymmetryGroup& group, const std::vector<int>& columns)
      : group_(group),
        along_(group.L * group.channels),
        moved_(columns.size()),
        runs_(runs_of(columns, along_.size())) {}

  const std::vector<int>& operator()(const Symmetry& symmetry) {
    for (int site = 0, *to = along_.data(); site < group_.L; ++site) {
      const int offset = moved_offset(group_, symmetry, 0, site);
      for (int channel = 0; channel < group_.channels; ++channel)
        *to++ = offset + moved_channel(group_, symmetry, channel);
    }
    int* to = moved_.data();
    for (const auto& [line, first, count] : runs_) {
      const int start = moved_offset(group_, symmetry, 1, line % group_.L) +
                        (group_.axes == 3 ? moved_offset(group_, symmetry, 2, line / group_.L) : 0);
      to = std::transform(&along_[first], &along_[first] + count, to, [start](int offset) { return start + offset; });
    }
    return moved_;
  }

 private:
  kernels::SymmetryGroup group_;
  std::vector<int> along_, moved_;
  std::vector<Run> runs_;
};

void gather_bits(const uint64_t* stored, std::span<const int> moved, bool negated, uint64_t* to) {
  for (size_t first = 0; first < moved.size(); first += 64) {
    const size_t count = std::min<size_t>(moved.size() - first, 64);
    uint64_t word = negated ? ~uint64_t{0} >> (64 - count) : 0;
    for (size_t i = 0; i < count; ++i) {
      const unsigned bit = moved[first + i];
      word ^= (stored[bit / 64] >> (bit % 64) & 1) << i;
    }
    *to++ = word;
  }
}

void cut_rows(const Lattices& lattices, Rows rows, uint32_t round, Dataset& data) {
  const Cut cut = lattices.cutting.of_round(round);
  const View& whole = lattices.whole;
  const std::array columns = {&lattices.columns.x, &lattices.columns.y};
  std::array movers = {Mover(cut.group, *columns[0]), Mover(cut.group, *columns[1])};
  for (size_t row = rows.first; row < rows.first + rows.count; ++row) {
    throw_if_interrupted();
    const Symmetry symmetry = draw_symmetry(cut.group, cut.symmetry_key, row);
    for (const int side : {0, 1}) {
      View& view = side == 0 ? data.x : data.y;
      const std::vector<int>& moved = movers[side](symmetry);
      if (view.binary()) {
        gather_bits(&whole.bits[row * whole.words()], moved, symmetry.negated, &view.bits[row * view.words()]);
        continue;
      }
      float* values = &view.reals[row * view.width];
      const float sign = symmetry.negated ? -1 : 1;
      std::ranges::transform(moved, values, [&](int column) {
        return sign * (whole.binary() ? 2.0F * whole.bit(row, column) - 1 : whole.reals[row * whole.width + column]);
      });
      if (lattices.cutting.noise > 0) add_noise(cut, row, *columns[side], values);
    }
  }
}

}  // namespace

Lattices::Lattices(View configurations, bool binary, const lattice::Settings& settings, Key origin)
    : whole(std::move(configurations)), cutting{{}, settings.noise, origin} {
  using enum lattice::Symmetries;
  const int channels = whole.width / settings.sites();
  const bool has_labels = binary && channels > 1;
  cutting.group = {.L = settings.L,
                   .axes = settings.axes,
                   .channels = channels,
                   .translates = settings.symmetries != none,
                   .turns = settings.symmetries == spatial || settings.symmetries == all,
                   .negates = settings.symmetries == all && !has_labels,
                   .relabels = settings.symmetries == all && has_labels};
  const lattice::Halves sites = settings.halves();
  columns = {lattice::columns_of(sites.x, channels), lattice::columns_of(sites.y, channels)};
}

Cut Cutting::of_round(uint32_t round) const {
  const float scale = 1 / std::hypot(1, noise);  // A noisy spin has the variance 1 + noise^2.
  Cut cut{{group.L, group.axes, group.channels},
          {},
          stream(origin, Purpose::noise),
          scale,
          static_cast<float>(noise * scale)};
  if (round == 0) return cut;
  cut.group = group;
  const Words words = philox(stream(origin, Purpose::translations), {{round, 0, 0, 0}});
  cut.symmetry_key = {words.word[0], words.word[1]};
  cut.noise_key = {words.word[2], words.word[3]};
  return cut;
}

Shape shape_of_cuts(const lattice::Settings& settings, int rows, int channels, bool binary) {
  // A grid asks again and again about one lattice.
  thread_local std::tuple<int, lattice::Split, lattice::Reduce, int, int> known;
  thread_local lattice::Halves halves;
  const std::tuple asked(settings.L, settings.split, settings.reduce, settings.axes,
                         lattice::gap_distance(settings.gap, settings.L));
  if (asked != known) halves = std::apply(lattice::split_sites, known = asked);
  if (halves.x.empty() || halves.y.empty()) {
    throw BadSetting("gap", fmt::format("gap = {} leaves a view of L = {} no sites; lower it, or use split: rows",
                                        settings.gap, settings.L));
  }
  return {.rows = rows,
          .x_width = channels * static_cast<int>(halves.x.size()),
          .y_width = channels * static_cast<int>(halves.y.size()),
          .binary = binary && settings.noise == 0,
          .lattice_bytes = settings.symmetries == lattice::Symmetries::none
                               ? 0
                               : 1.0 * rows * settings.sites() * channels * (binary ? 0.125 : 4)};
}

Dataset cut_views(Lattices lattices, int held_out) {
  const int rows = lattices.whole.rows;
  const kernels::SymmetryGroup group = lattices.cutting.group;
  Dataset data{.train_rows = rows - held_out, .origin = lattices.cutting.origin};
  data.geometry = {std::vector<int>(group.axes, group.L), lattices.columns.x, lattices.columns.y};
  for (const auto& [view, sites] : {std::pair(&data.x, &data.geometry.x_sites), {&data.y, &data.geometry.y_sites}}) {
    for (int& column : *sites) column /= group.channels;
    *view = {.rows = rows, .width = static_cast<int>(sites->size()), .changes = lattices.cutting.has_symmetries()};
    lattices.whole.binary() && lattices.cutting.noise == 0 ? view->bits.resize(size_t{1} * rows * view->words())
                                                           : view->reals.resize(size_t{1} * rows * view->width);
  }
  cut_rows(lattices, {0, rows}, 0, data);
  if (lattices.cutting.has_symmetries()) data.lattices = std::make_shared<const Lattices>(std::move(lattices));
  return data;
}

void cut_anew(Dataset& data, Rows rows, uint32_t round) { cut_rows(*data.lattices, rows, round, data); }

void add_noise(const Cut& cut, uint32_t row, std::span<const int> columns, float* values) {
  NormalQuad normals{};
  uint32_t quad = -1;
  for (const uint32_t column : columns) {
    if (column / 4 != quad) normals = normal_quad(cut.noise_key, quad = column / 4, row);
    *values = cut.scale * *values + cut.noise_scale * normals.value[column % 4];
    ++values;
  }
}

}  // namespace infodim
