// The flags of `estimate` that say what is asked, and of which files.
#pragma once

#include "cli/parts/flags.hpp"
#include "verdict/answer.hpp"

namespace infodim::cli {

void add_question_flags(po::options_description& options);

verdict::Question question_of(const Arguments& arguments);

/// With X and Y exchanged.
verdict::Question reversed(verdict::Question question);

}  // namespace infodim::cli
