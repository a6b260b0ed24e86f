// The exponents in words, and as JSON for scripts and figures.
#pragma once

#include "scaling/exponents/exponents.hpp"
#include "scaling/output.hpp"

namespace infodim::scaling {

std::string describe(const Exponents& result);

Json as_json(const Exponents& result);

/// The same, with the curves, the texts, and the modes of one task near Tc.
Json for_drawing(const Exponents& result);

}  // namespace infodim::scaling
