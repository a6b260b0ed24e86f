#include "campaign/campaign.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <thread>
#include <utility>

#include "campaign/master.hpp"
#include "campaign/slurm.hpp"
#include "campaign/worker.hpp"
#include "data/source.hpp"
#include "kernels/cuda/device.hpp"
#include "store/builder.hpp"
#include "store/reader.hpp"

namespace infodim {
namespace {

Table stored_table(const std::filesystem::path& store) {
  return std::filesystem::exists(store) ? read_store(store) : Table();
}

Plan plan_with_cautions(const Experiment& experiment) {
  Plan plan = plan_tasks(experiment);
  for (const auto& [description, names] : plan.files) {
    const std::string more = names.size() > 1 ? fmt::format(" and {} like it", names.size() - 1) : "";
    fmt::print(stderr, "{}{}: {}.\n", *names.begin(), more, description);
  }
  for (const std::string& caution : plan.cautions) fmt::print(stderr, "Warning: {}.\n", caution);
  return plan;
}

Resources resources_of(const CampaignOptions& options, const Neighbourhood& around) {
  const int gpus = options.device == DeviceChoice::cpu ? 0 : kernels::cuda::visible_gpus();
  const Device device = assign_device(options.device, around.index, gpus);
  int threads = std::max(available_cores() / around.sharing_cores, 1);
  if (const double granted = environment_number("SLURM_CPUS_PER_TASK"); granted > 0) {
    threads = std::min(threads, static_cast<int>(granted));
  }
  if (options.threads > 0) threads = options.threads;
  return {device, device.gpu ? 1 : threads, 0.8 * node_memory_bytes() / around.workers};
}

/// Writes from several nodes can corrupt a file on NFS.
bool master_must_write(const CampaignOptions& options) {
  struct statfs system{};
  const bool on_nfs = statfs(options.store.c_str(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
  return options.writer == Writer::master || (options.writer == Writer::automatic && on_nfs);
}

/// Takes the lock and makes the store hold every task. Returns those to run.
std::vector<PendingTask> prepare_store(const CampaignOptions& options, std::optional<StoreLock>& lock,
                                       CampaignResult& result) {
  const Experiment experiment = read_experiment(options.experiment, options.overrides);
  const Plan plan = plan_with_cautions(experiment);
  lock.emplace(options.store, StoreLock::Mode::claim);
  Reconciled state = reconcile(stored_table(options.store), experiment, plan, options.retry_failed);
  if (state.damaged > 0) {
    fmt::print(stderr, "Warning: {} damaged rows do not match their checksums, and will be computed again.\n",
               state.damaged);
  }
  if (state.changed) write_store(state.table, options.store);
  result = {experiment.name, plan.tasks.size(), state.done, state.failed};
  const Values first = plan.tasks.front().values();
  const auto& criticality = source_of(first).criticality;
  result.has_lattices = criticality && first.contains(criticality(first).control) && !first.contains("beta");
  fmt::print(stderr, "{}: {} tasks, {} done, {} to run.\n", experiment.name, result.tasks, result.done,
             state.to_run.size());
  return std::move(state.to_run);
}

Tally serve_workers(World& world, const std::vector<PendingTask>& tasks, Master::Setup setup) {
  setup.workers.resize(world.workers());
  std::iota(setup.workers.begin(), setup.workers.end(), 1);
  setup.send = [&](int worker, const Order& order) { world.send(worker, encode(order)); };
  Master master(tasks, setup);
  for (int quiet_rounds = 0; master.has_workers(); master.attend()) {
    int messages = 0;
    for (std::optional<Message> message; messages < world.size() && (message = world.poll()); ++messages) {
      master.receive(message->sender, decode_report(message->bytes));
    }
    quiet_rounds = messages > 0 ? 0 : std::min(quiet_rounds + 1, 100);
    if (messages == 0) std::this_thread::sleep_for(std::chrono::milliseconds(quiet_rounds < 100 ? 1 : 5));
  }
  return master.tally();
}

Tally work_alone(const std::vector<PendingTask>& tasks, Master::Setup setup, const Resources& resources) {
  std::deque<Order> orders;
  setup.workers = {0};
  setup.send = [&](int, Order order) { orders.push_back(std::move(order)); };
  RowWriter* writer = std::exchange(setup.writer, nullptr);
  Master master(tasks, setup);
  const auto next_order = [&]() -> std::optional<Order> {
    master.attend();
    if (orders.empty()) return std::nullopt;
    Order order = std::move(orders.front());
    orders.pop_front();
    return order;
  };
  work({[&](Report report) { master.receive(0, std::move(report)); }, next_order}, resources, writer);
  return master.tally();
}

void work_for_master(World& world, const Resources& resources, RowWriter* writer) {
  const auto next_order = [&] {
    const std::optional<Message> message = world.poll();
    return message ? std::optional(decode_order(message->bytes)) : std::nullopt;
  };
  work({[&](const Report& report) { world.send(0, encode(report)); }, next_order}, resources, writer);
}

std::optional<double> seconds_allowed(const CampaignOptions& options, const Stopwatch& since_start) {
  const std::optional<double> by_slurm = slurm_seconds_left();
  if (!options.time_limit_seconds) return by_slurm;
  const double by_user = *options.time_limit_seconds - since_start.seconds();
  return std::min(by_user, by_slurm.value_or(by_user));
}

/// An error from here on ends every rank: the others are busy, and closing the store needs them all.
Tally run_tasks(World& world, const CampaignOptions& options, const std::vector<PendingTask>& tasks,
                const Resources& resources, const StoreLock& lock, const Stopwatch& since_start) {
  const bool master_writes = world.from_master(master_must_write(options) ? 1 : 0) != 0;
  std::optional<RowWriter> opened;
  Tally tally;
  try {
    if (!master_writes || world.is_master())
      opened.emplace(options.store, master_writes ? MPI_COMM_SELF : MPI_COMM_WORLD);
    RowWriter* writer = opened ? &*opened : nullptr;
    if (!world.is_master()) {
      work_for_master(world, resources, writer);
    } else {
      const Master::Setup setup{.lock = lock,
                                .writer = master_writes || world.size() == 1 ? writer : nullptr,
                                .seconds_allowed = seconds_allowed(options, since_start)};
      tally = world.size() == 1 ? work_alone(tasks, setup, resources) : serve_workers(world, tasks, setup);
    }
  } catch (const std::exception& error) {
    world.abort(error.what());
  }
  world.barrier();  // Workers that finish early sleep here, rather than spin in the collective close.
  return tally;
}

}  // namespace

Reconciled preview_campaign(const CampaignOptions& options) {
  const Experiment experiment = read_experiment(options.experiment, options.overrides);
  const Plan plan = plan_with_cautions(experiment);
  return reconcile(stored_table(options.store), experiment, plan, options.retry_failed);
}

CampaignResult run_campaign(World& world, const CampaignOptions& options) {
  const Stopwatch since_start;
  const Neighbourhood around = world.neighbourhood();
  Resources resources;
  std::optional<StoreLock> lock;
  std::vector<PendingTask> tasks;
  CampaignResult result;
  world.agree([&] {
    if (world.is_worker()) resources = resources_of(options, around);
  });
  world.agree([&] {
    if (world.is_master()) tasks = prepare_store(options, lock, result);
  });
  world.agree([&] {
    if (!world.is_master()) lock.emplace(options.store, StoreLock::Mode::join);
  });
  if (world.from_master(tasks.empty() ? 0 : 1) != 0) {
    const Tally tally = run_tasks(world, options, tasks, resources, *lock, since_start);
    result.done += tally.done;
    result.failed += tally.failed;
    result.ran = tally.done + tally.failed;
  }
  world.barrier();  // The lock holds until every rank has closed the store.
  if (result.pending() > 0) result.stop = stop_cause();
  return result;
}

}  // namespace infodim
