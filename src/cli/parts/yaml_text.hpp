// Writes tasks' settings as an experiment file has them.
#pragma once

#include "base/value.hpp"

namespace infodim::cli {

/// In quotes, with escapes.
std::string yaml_quoted(const std::string& text);

/// One document, without the defaults. The `control` takes the values that are listed, and the seeds run from the
/// first.
std::string yaml_document(Values settings, const std::string& control, const std::vector<double>& listed,
                          double first_seed, double seeds);

}  // namespace infodim::cli
