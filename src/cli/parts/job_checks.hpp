// What `submit` can know to be wrong with a job before it waits in the queue. Each throws BadInput.
#pragma once

#include "campaign/books.hpp"
#include "cli/parts/batch_script.hpp"

namespace infodim::cli {

/// That the shell can parse the `setup` lines.
void check_setup(const BatchJob& job);

/// That every task fits in the job's `mem`, or else in the largest node of its partition.
void check_memory(const BatchJob& job, const std::vector<PendingTask>& tasks);

}  // namespace infodim::cli
