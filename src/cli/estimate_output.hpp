// What `estimate` prints.
#pragma once

#include "scaling/output.hpp"
#include "verdict/baselines.hpp"
#include "verdict/judge.hpp"

namespace infodim::cli {

scaling::Json estimate_json(const verdict::Study& study, const verdict::Judgement& found,
                            const verdict::Baselines& baselines);
std::string estimate_text(const verdict::Study& study, const verdict::Judgement& found,
                          const verdict::Baselines& baselines);

}  // namespace infodim::cli
