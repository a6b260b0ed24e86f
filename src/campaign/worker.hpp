// A worker's side of a campaign: ask for work, store each result as it comes, and report.
#pragma once

#include <functional>
#include <optional>

#include "campaign/messages.hpp"

namespace infodim {

struct LinkToMaster {
  std::function<void(Report)> send;
  std::function<std::optional<Order>()> poll;
  double timeout;  ///< The seconds of silence after which the master gives a worker up.
};

WorkerProfile profile_of(const Resources& resources);

/// Returns true at the master's farewell, and false if it falls silent. Without a writer, the rows go to the master.
bool work(const LinkToMaster& master, const Resources& resources, RowWriter* writer);

}  // namespace infodim
