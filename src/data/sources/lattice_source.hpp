// Makes a source of samples from a model on a lattice.
#pragma once

#include "data/source.hpp"
#include "lattice/settings.hpp"

namespace infodim {

/// `own_settings` come after those of every lattice.
Source lattice_source(std::string name, std::string help, const std::vector<Setting>& own_settings,
                      lattice::Model (*model_of)(const Values& task, int axes));

/// The columns of Samples::spins that show each view's sites.
lattice::Halves view_columns(const lattice::Settings& settings);

/// A noisy spin has mean 0 and variance 1 + noise^2, so it is standardised exactly, with no pass over the rows.
struct NoisyScales {
  float spin, normal;
};

NoisyScales noisy_scales(double noise);

/// Such a source's Source::draw_on_gpu.
std::vector<Drawn> draw_lattices_on_gpu(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                        const Device& device);

}  // namespace infodim
