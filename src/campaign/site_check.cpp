#include "campaign/site_check.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "campaign/campaign.hpp"
#include "campaign/messages.hpp"
#include "campaign/worker.hpp"
#include "experiment/cpu_bench.hpp"
#include "experiment/gpu_bench.hpp"
#include "kernels/cuda/device.hpp"
#include "store/builder.hpp"
#include "store/reader.hpp"

namespace infodim {
namespace {

bool attempt(RankCheck& own, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    own.problems.emplace_back(error.what());
    return false;
  }
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

Table row_for_each(int ranks) {
  Table table{.experiments = {{"check"}}};
  table.add_column({"rank"}, Role::result);
  table.add_column({"id", "", "", 8}, Role::bookkeeping);
  for (int rank = 0; rank < ranks; ++rank) table.append({{"id", std::to_string(rank)}}, {});
  return table;
}

/// A campaign in small: lock, build and rename, a write from every rank that would write, and a reading.
void try_store(const World& world, const std::filesystem::path& path, RankCheck& own) {
  std::optional<StoreLock> lock;
  const auto on_master = [&](const std::function<void()>& step) {
    return world.on_all(!world.is_master() || attempt(own, step));
  };
  if (!on_master([&] {
        lock.emplace(path, StoreLock::Mode::claim);
        for (int times = 0; times < 2; ++times) write_store(row_for_each(world.size()), path);
      })) {
    return;
  }
  on_master([&] { require(lock->is_held(), "the folder has no locks; on Lustre, ask for the flock mount option"); });
  const bool all_see_it =
      world.on_all(world.is_master() || attempt(own, [&] {
                     require(!exists(path) || campaign_on(path), "the master's lock does not reach this host");
                     lock.emplace(path, StoreLock::Mode::join);
                   }));
  const bool all_write = world.on_all(several_nodes_may_write(path));
  if (all_see_it && (all_write || world.is_master())) {
    std::optional<RowWriter> writer;
    attempt(own, [&] {
      writer.emplace(path, all_write ? MPI_COMM_WORLD : MPI_COMM_SELF);
      writer->write(
          {{size_t{1} * own.rank, Status::done, {{{"id", std::to_string(own.rank)}, {"rank", 1.0 * own.rank}}}}});
    });
  }
  world.barrier();
  on_master([&] {
    require(!all_see_it || read_store(path).count(Status::done) == (all_write ? world.size() : 1),
            "rows that other ranks wrote do not read back; pass --writer master to infodim run");
  });
  if (world.is_master()) std::filesystem::remove(path);
}

/// Before a GPU is timed, its sampler and its training are compared with the CPU's.
void try_device(const Resources& resources, RankCheck& own) {
  if (resources.device.gpu) {
    const WorkerProfile profile = profile_of(resources);
    own.card = profile.device;
    own.uuid = profile.gpu_uuid;
  }
  for (const int L : {13, 133}) {
    own.seconds[fmt::format("W({})", L)] = resources.device.gpu
                                               ? bench_gpu(L, 2, *resources.device.gpu, false).trial_seconds
                                               : bench_trial(L, 1, false).tuned_seconds;
  }
}

}  // namespace

std::vector<RankCheck> check_site(World& world, const CampaignOptions& options, const std::filesystem::path& folder) {
  RankCheck own{world.rank(), available_cores(), profile_of({}).host, kernels::cuda::driver_version()};
  const Neighbourhood around = world.neighbourhood();
  try_store(world, folder / fmt::format("infodim-check-{}.h5", world.from_master(getpid())), own);
  if (world.is_worker()) attempt(own, [&] { try_device(resources_of(options, around), own); });
  if (!world.is_master()) {
    world.send(0, encode(own));
    return {};
  }
  std::vector<RankCheck> ranks(world.size(), own);
  for (int heard = 1; heard < world.size(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    for (std::optional<Message> message; (message = world.poll()); ++heard)
      ranks[message->sender] = decode_rank_check(message->bytes);
  }
  return ranks;
}

}  // namespace infodim
