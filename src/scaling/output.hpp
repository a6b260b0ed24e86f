// An analysis as data: JSON for scripts and figures, CSV for other plotting programs. What is undefined is null.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "scaling/analysis.hpp"

namespace infodim::scaling {

using Json = nlohmann::ordered_json;

Json as_json(const Value& value);
Json as_json(const Values& values);
Json as_json(const Fitted& fitted);
Json as_json(const FinishedTask& trial);
Json as_json(const Peaks& peaks);
Json as_json(const std::vector<Crossing>& crossings);
Json as_json(const Analysis& analysis);

/// The same, with the scaled points, the master curve and the sentences that a figure or a page needs.
Json for_drawing(const Analysis& analysis);

/// Indented, and valid even if a user's text is not UTF-8.
std::string dump(const Json& json);

/// Every point, raw and scaled, and whether the fit used it.
std::string points_csv(std::span<const Analysis> analyses);
std::string master_csv(std::span<const Analysis> analyses);

}  // namespace infodim::scaling
