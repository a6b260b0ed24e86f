// Makes a source of samples from a model on a lattice.
#pragma once

#include "data/lattices.hpp"
#include "data/source.hpp"

namespace infodim {

/// `own_settings` come after those of every lattice.
Source lattice_source(std::string name, std::string help, const std::vector<Setting>& own_settings,
                      lattice::Model (*model_of)(const Values& task, int axes));

/// `spins` are as in Samples, or empty if they are on a GPU.
Lattices lattices_of(lattice::Settings settings, double seed, std::vector<uint64_t> spins);

/// Such a source's Source::draw_on_gpu.
std::vector<Drawn> draw_lattices_on_gpu(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                        const Device& device);

}  // namespace infodim
