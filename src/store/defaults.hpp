// Makes a store of an earlier release read like one of this release.
#pragma once

#include "store/table.hpp"

namespace infodim {

/// Gives each intact row the frozen value of every setting that applies and that it lacks, with a checksum to match.
/// Gives each result column the kind that its source or method declares.
void complete_from_declarations(Table& table);

}  // namespace infodim
