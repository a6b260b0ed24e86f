// `source: file` under `split: slices`, which takes none of the pipeline for recordings.
#pragma once

#include "data/source.hpp"

namespace infodim {

/// The same source, which now cuts slices where a task asks for them. `path_of` names a task's file.
Source with_slices(Source file, std::string (*path_of)(const Values& task));

}  // namespace infodim
