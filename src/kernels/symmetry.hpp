// The symmetries of a periodic lattice, and the random one through which a row of a view is seen. Every device computes
// this same function of the key, with integers alone.
#pragma once

#include "kernels/chain.hpp"

namespace infodim::kernels {

/// A configuration has the columns site * channels + channel. With no flag set, the only symmetry is the identity.
struct SymmetryGroup {
  int L = 0, axes = 2, channels = 1;
  bool translates = false;
  bool turns = false;     ///< It reflects axes, and exchanges them.
  bool negates = false;   ///< It changes the sign of every value.
  bool relabels = false;  ///< It permutes the channels, of which there are at most most_states.
};

struct Symmetry {
  int shift[most_axes], stride[most_axes];  ///< By axis, the fastest first.
  bool reflected[most_axes], negated;
  uint8_t label[most_states];
};

/// Uniform over the group.
INFODIM_ANY_DEVICE Symmetry draw_symmetry(const SymmetryGroup& group, Key key, uint32_t row) {
  Words words{};
  uint32_t used = 0;
  const auto below = [&](uint32_t count) {
    if (used % 4 == 0) words = philox(key, {{used / 4, row, 0, 0}});
    return static_cast<int>(uint64_t{words.word[used++ % 4]} * count >> 32);
  };
  // Each new entry changes places with one of those so far, which is Fisher and Yates's shuffle.
  const auto insert = [&](auto* entries, int place, int entry, bool anywhere) {
    const int other = anywhere ? below(place + 1) : place;
    entries[place] = entries[other];
    entries[other] = entry;
  };
  Symmetry symmetry{};
  for (int axis = 0, stride = group.channels; axis < group.axes; ++axis, stride *= group.L) {
    symmetry.shift[axis] = group.translates ? below(group.L) : 0;
    symmetry.reflected[axis] = group.turns && below(2) == 1;
    insert(symmetry.stride, axis, stride, group.turns);
  }
  symmetry.negated = group.negates && below(2) == 1;
  for (int channel = 0; group.relabels && channel < group.channels; ++channel)
    insert(symmetry.label, channel, channel, true);
  return symmetry;
}

/// What a coordinate along one axis adds to moved_column().
INFODIM_ANY_DEVICE int moved_offset(const SymmetryGroup& group, const Symmetry& symmetry, int axis, int coordinate) {
  const int place = symmetry.shift[axis] + (symmetry.reflected[axis] ? group.L - 1 - coordinate : coordinate);
  return (place < group.L ? place : place - group.L) * symmetry.stride[axis];
}

INFODIM_ANY_DEVICE int moved_channel(const SymmetryGroup& group, const Symmetry& symmetry, int channel) {
  return group.relabels ? symmetry.label[channel] : channel;
}

/// The stored column that is seen in the place of this one.
INFODIM_ANY_DEVICE int moved_column(const SymmetryGroup& group, const Symmetry& symmetry, int column) {
  int moved = moved_channel(group, symmetry, column % group.channels);
  for (int axis = 0, site = column / group.channels; axis < group.axes; ++axis, site /= group.L)
    moved += moved_offset(group, symmetry, axis, site % group.L);
  return moved;
}

/// How the rows of a view are made from whole configurations. Column c of row r shows, through row r's symmetry, the
/// configuration's column columns[c]. With noise, it is scale times that, plus noise_scale times the normal that
/// normal_quad() gives columns[c] and r.
struct Cut {
  SymmetryGroup group;
  Key symmetry_key, noise_key;
  float scale = 1, noise_scale = 0;
};

}  // namespace infodim::kernels
