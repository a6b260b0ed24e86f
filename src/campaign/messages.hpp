// What workers and the master say to each other.
#pragma once

#include <string>
#include <vector>

#include "campaign/stop.hpp"
#include "campaign/world.hpp"
#include "experiment/runner.hpp"
#include "store/row_writer.hpp"

namespace infodim {

struct WorkerProfile {
  std::string host;
  std::string device;    ///< As in the store's column.
  std::string gpu_uuid;  ///< Empty for a CPU worker.
  int threads = 1;
};

/// From a worker.
struct Report {
  WorkerProfile profile;
  std::vector<EndedRow> ended;  ///< With their records only where the master is to write them.
  bool wants_work = false;
  bool leaving = false;  ///< Its last report.
  StopCause stop = StopCause::none;
};

/// From the master.
struct Order {
  enum class Kind { work, no_more_work, stop, farewell };

  Kind kind = Kind::work;
  std::vector<Job> jobs;
};

Bytes encode(const Report& report);
Bytes encode(const Order& order);
Report decode_report(const Bytes& bytes);
Order decode_order(const Bytes& bytes);

}  // namespace infodim
