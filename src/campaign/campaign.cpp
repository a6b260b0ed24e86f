#include "campaign/campaign.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "campaign/master.hpp"
#include "campaign/stop.hpp"
#include "campaign/worker.hpp"
#include "experiment/runner.hpp"
#include "files/python.hpp"
#include "kernels/device_choice.hpp"

template <>
struct nlohmann::adl_serializer<infodim::Value> {
  static void to_json(json& to, const infodim::Value& value) {
    std::visit([&](const auto& held) { to = held; }, value);
  }
  static void from_json(const json& from, infodim::Value& value) {
    value = from.is_string() ? infodim::Value(from.get<std::string>()) : infodim::Value(from.get<double>());
  }
};

namespace infodim {

// Messages travel as CBOR, which carries doubles bit for bit, NaN included.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, values, series)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EndedRow, row, status, record)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerProfile, host, device, gpu_uuid, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, profile, ended, wants_work, leaving, stop, heartbeat, fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, row, id, task, crashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, kind, jobs, heartbeat)

namespace {

using nlohmann::json;

/// Slurm's end comes 30 s after our own stop.
constexpr double grace_seconds = 25;

/// Returns whether every worker has left.
bool serve_workers(World& world, const std::vector<PendingTask>& tasks, Master::Setup setup) {
  setup.workers.resize(world.workers());
  std::iota(setup.workers.begin(), setup.workers.end(), 1);
  setup.send = [&](int worker, const Order& order) { world.send(worker, json::to_cbor(order)); };
  Master master(tasks, setup);
  for (int quiet_rounds = 0; master.has_workers(); master.attend()) {
    int messages = 0;
    for (std::optional<Message> message; messages < world.size() && (message = world.poll()); ++messages) {
      master.receive(message->sender, json::from_cbor(message->bytes));
    }
    quiet_rounds = messages > 0 ? 0 : std::min(quiet_rounds + 1, 100);
    if (messages == 0) std::this_thread::sleep_for(std::chrono::milliseconds(quiet_rounds < 100 ? 1 : 5));
  }
  return !master.has_silent_workers();
}

bool work_alone(const std::vector<PendingTask>& tasks, Master::Setup setup, const Resources& resources) {
  std::deque<Order> orders;
  setup.workers = {0};
  setup.send = [&](int, Order order) { orders.push_back(std::move(order)); };
  setup.writes = true;
  Master master(tasks, setup);
  const auto next_order = [&]() -> std::optional<Order> {
    master.attend();
    if (orders.empty()) return std::nullopt;
    Order order = std::move(orders.front());
    orders.pop_front();
    return order;
  };
  return work({[&](Report report) { master.receive(0, std::move(report)); }, next_order, setup.worker_timeout},
              resources, nullptr);
}

void work_for_master(World& world, const Resources& resources, RowWriter* writer, double timeout) {
  const auto next_order = [&] {
    const std::optional<Message> message = world.poll();
    return message ? std::optional(json::from_cbor(message->bytes).get<Order>()) : std::nullopt;
  };
  if (work({[&](const Report& report) { world.send(0, json::to_cbor(report)); }, next_order, timeout}, resources,
           writer))
    return;
  fmt::print(stderr, "infodim: rank {}: the master is silent. The same command resumes.\n", world.rank());
  std::_Exit(exit_resumable);
}

std::optional<double> seconds_allowed(const CampaignOptions& options) {
  const std::optional<double> by_slurm = slurm_seconds_left(), by_user = options.time_limit_seconds;
  return by_slurm && by_user ? std::min(by_slurm, by_user) : std::max(by_slurm, by_user);
}

}  // namespace

int threads_of(const CampaignOptions& options, const Neighbourhood& around) {
  if (options.threads > 0) return options.threads;
  const int cores = std::max(available_cores() / around.sharing_cores, 1);
  const auto granted = static_cast<int>(environment_number("SLURM_CPUS_PER_TASK"));
  return granted > 0 ? std::min(cores, granted) : cores;
}

Resources resources_of(const CampaignOptions& options, const Neighbourhood& around) {
  const int threads = threads_of(options, around);
  return {
      {choose_device(options.device, around.index).gpu, threads}, threads, 0.8 * node_memory_bytes() / around.workers};
}

int run_campaign(World& world, const CampaignOptions& options, const std::function<void(const Books&)>& show) {
  // The master's ends first, so that it can requeue the job.
  Watchdog watchdog(world.is_master() ? seconds_allowed(options) : std::nullopt,
                    grace_seconds + (world.is_master() ? 0 : 3), [&] {
                      fmt::print(stderr, "infodim: rank {} gave up waiting. The same command resumes.\n", world.rank());
                      if (world.is_master() && options.requeue) requeue_if_due(stop_cause(), false);
                      std::_Exit(exit_resumable);
                    });
  const Neighbourhood around = world.neighbourhood();
  Resources resources;
  std::optional<StoreLock> lock;
  Books books;
  const SharedConversions conversions(options.store, world.from_master(getpid()), world.is_master());
  world.agree([&] {
    if (world.is_worker()) resources = resources_of(options, around);
  });
  world.agree([&] {
    if (world.is_master()) books = open_books(options, lock);
  });
  world.agree([&] {
    if (!world.is_master()) lock.emplace(options.store, StoreLock::Mode::join);
  });
  if (world.is_master()) conversions.remove_others();
  log_crashes_to(crash_log_of(options.store));

  const bool has_work = world.from_master(books.to_run.empty() ? 0 : 1) != 0;
  const bool workers_write =
      world.on_all(options.writer == Writer::workers ||
                   (options.writer == Writer::automatic && several_nodes_may_write(options.store)));
  std::optional<RowWriter> store;
  int status = exit_done;
  try {  // An error in here ends every rank: the others are busy, and closing the store needs them all.
    if (has_work && (workers_write || world.is_master()))
      store.emplace(options.store, workers_write ? MPI_COMM_WORLD : MPI_COMM_SELF);
    bool all_left = true;
    if (has_work && world.is_master()) {
      const Master::Setup setup{{}, {}, *lock, *store, !workers_write, options.worker_timeout_seconds};
      all_left =
          world.size() == 1 ? work_alone(books.to_run, setup, resources) : serve_workers(world, books.to_run, setup);
      close_books(options, *store, books);
    } else if (has_work) {
      work_for_master(world, resources, store ? &*store : nullptr, options.worker_timeout_seconds);
    }
    if (world.is_master()) {
      show(books);
      if (options.requeue && books.pending() > 0) requeue_if_due(books.stop, books.ran > 0);
      status = !books.rescued.empty() ? exit_failure
               : books.pending() > 0  ? exit_resumable
               : books.failed > 0     ? exit_failure
                                      : exit_done;
      watchdog.expect_end();
    }
    if (!all_left) {
      fmt::print(stderr, "The results are stored. Only an abort ends the silent ranks, so MPI may complain.\n");
      lock.reset();  // A silent rank writes nothing more, and must not keep the next run out.
      world.abort(status);
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "infodim: {}{}\n", world.size() > 1 ? fmt::format("rank {}: ", world.rank()) : "", error.what());
    world.abort(exit_failure);
  }
  status = world.from_master(status);  // Workers that end early sleep here, rather than spin in the collective close.
  store.reset();
  world.barrier();  // The lock holds until every rank has closed the store.
  return status;
}

}  // namespace infodim
