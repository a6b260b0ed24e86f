#include "campaign/worker.hpp"

#include <unistd.h>

#include <array>
#include <thread>

#include "base/interrupt.hpp"
#include "campaign/version.hpp"
#include "experiment/task.hpp"
#include "kernels/cpu/ceiling.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {
namespace {

using namespace std::chrono_literals;

WorkerProfile profile_of(const Resources& resources) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  if (!resources.device.gpu) {
    return {host.data(), std::string("cpu ") + kernels::cpu::instruction_set(), "", resources.threads};
  }
  const kernels::cuda::Gpu gpu = kernels::cuda::describe_gpu(*resources.device.gpu);
  return {host.data(), gpu.name, gpu.uuid, resources.threads};
}

EndedRow to_row(Outcome outcome, const WorkerProfile& profile) {
  Values& cells = outcome.record.values;
  cells.insert(
      {{"id", identity(cells)}, {"version", program_version}, {"commit", program_commit}, {"device", profile.device}});
  return {outcome.row, cells.contains("reason") ? Status::failed : Status::done, std::move(outcome.record)};
}

}  // namespace

void work(const LinkToMaster& master, const Resources& resources, RowWriter* writer) {
  const WorkerProfile profile = profile_of(resources);
  Runner runner(resources);
  bool asking = false, more_work = true;
  for (auto pause = 0ms;;) {
    // Results that end within one pause are stored together, which spreads the cost of syncing over tiny tasks.
    Runner::State state = runner.wait(pause);
    more_work = more_work && !interrupt_requested();
    Report report{.profile = profile,
                  .wants_work = more_work && state.hungry && !asking,
                  .leaving = !more_work && state.idle,
                  .stop = stop_cause()};
    std::vector<EndedRow> rows;
    for (Outcome& outcome : state.outcomes) {
      rows.push_back(to_row(std::move(outcome), profile));
      report.ended.push_back(writer ? EndedRow{rows.back().row, rows.back().status} : rows.back());
    }
    if (writer) writer->write(std::move(rows));

    const bool leaving = report.leaving, just_asked = report.wants_work;
    asking = asking || report.wants_work;
    if (report.wants_work || leaving || !report.ended.empty()) master.send(std::move(report));
    if (leaving) break;

    pause = !asking ? 50ms : just_asked ? 1ms : std::min(pause + 1ms, 50ms);
    while (std::optional<Order> order = master.poll()) {
      if (order->kind == Order::Kind::work) runner.add(order->jobs);
      if (order->kind == Order::Kind::stop) request_interrupt();
      more_work = more_work && order->kind == Order::Kind::work;
      asking = false;
      pause = 0ms;
    }
  }
  for (std::optional<Order> order; !(order = master.poll()) || order->kind != Order::Kind::farewell;) {
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace infodim
