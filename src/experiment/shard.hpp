// Divides a plan among independent jobs.
#pragma once

#include "experiment/plan.hpp"

namespace infodim {

struct Shard {
  int index = 1, count = 1;  ///< The index counts from 1.
};

/// Keeps that share of the tasks. The shares cost about the same, and depend on nothing but the plan.
void keep_shard(Plan& plan, Shard shard);

}  // namespace infodim
