// A worker's side of a campaign: ask for work, store each result as it comes, and report.
#pragma once

#include <functional>
#include <optional>

#include "campaign/messages.hpp"

namespace infodim {

struct LinkToMaster {
  std::function<void(Report)> send;
  std::function<std::optional<Order>()> poll;
};

/// Returns at the master's farewell. Without a writer, the rows go to the master.
void work(const LinkToMaster& master, const Resources& resources, RowWriter* writer);

}  // namespace infodim
