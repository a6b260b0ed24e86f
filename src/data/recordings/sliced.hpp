// A user's strips or snapshots, cut into slices.
#pragma once

#include <memory>
#include <string>

#include "data/slices.hpp"

namespace infodim {

enum class Angles { automatic, none, radians, degrees };

struct Slicing {
  int distance = 0;    ///< As the setting.
  int most = 0;        ///< Unless it is 0, only the first samples that hold so many slices, or snapshots, are kept.
  int components = 1;  ///< Of a site. More than one are real numbers, along the array's last axis.
  int side = 0;        ///< If known. It unfolds an axis of all the sites.
  Angles angles = Angles::automatic;
  bool keeps_snapshots = false;  ///< Whether lattices that are no strips are analysed whole.

  auto operator<=>(const Slicing&) const = default;
};

struct SlicedFile {
  std::string description;
  SliceShape shape;
  /// A row for each slice. Up to 32 distinct values are states, coded as a simulated lattice's are, so their labels
  /// mean nothing. More are angles, or else real numbers with one mean and one scale for all sites.
  View slices;
  bool are_snapshots = false;
  int pieces = 1, left_over = 0;  ///< The lattices that each sample gives, and its slices that are in none.
};

/// `name` is as for open_array(), and holds samples x the two or three axes of a lattice. Throws BadInput.
SlicedFile read_sliced(const std::string& name, const Slicing& slicing);

/// Shares the file.
Slices slices_of(const std::shared_ptr<const SlicedFile>& file, Key origin);

}  // namespace infodim
