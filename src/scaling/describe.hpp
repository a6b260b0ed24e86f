// An analysis in words, for the terminal and the report.
#pragma once

#include "scaling/analysis.hpp"

namespace infodim::scaling {

/// "2.2713 ± 0.0080": the error to two digits, and the value to the same place.
std::string with_error(Measured measured);

/// With both errors, or "(fixed)".
std::string describe(const Fitted& fitted);
std::string describe(const Omega& omega);

/// "2.2713 ± 0.0080 ± 0.0019": the statistical error, and then any systematic one.
std::string briefly(const Fitted& fitted);

/// "x from -3 to 3", or "all points".
std::string describe(Window window);

/// The form that was fitted.
const char* formula_of(const Collapse& collapse);

/// Whether the data collapse, and if not why, in a sentence or two.
std::string verdict(const Analysis& analysis);

/// The narrower window or range to try; empty if there is none.
std::string advice(const Analysis& analysis);

/// A sentence each on the height and the position, if there are enough peaks, and one on any near the ceiling.
std::vector<std::string> describe_trends(const Peaks& peaks);

/// All of it, as lines of text.
std::string describe(const Analysis& analysis);

}  // namespace infodim::scaling
