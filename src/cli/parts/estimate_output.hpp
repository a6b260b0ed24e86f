// What `estimate` prints.
#pragma once

#include "scaling/output.hpp"
#include "verdict/answer.hpp"

namespace infodim::cli {

scaling::Json estimate_json(const verdict::Answer& answer);

std::string estimate_text(const verdict::Answer& answer);

/// "1 dimension, closed on itself or curved: 2 coordinates, 7 modes"
std::string dimension_sentence(const verdict::Answer& answer);

}  // namespace infodim::cli
