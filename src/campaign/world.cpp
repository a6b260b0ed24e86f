#include "campaign/world.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <thread>

#include "base/device.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"

namespace infodim {
namespace {

/// A command typed into the shell of `srun --pty bash` inherits the variables of a step whose other tasks will never
/// join it.
void leave_interactive_step() {
  const bool was_launched = environment_number("SLURM_TASK_PID") == getpid() || std::getenv("OMPI_COMM_WORLD_SIZE");
  if (!std::getenv("SLURM_PTY_PORT") || was_launched) return;
  std::vector<std::string> names = {"SLURM_STEP_NUM_TASKS"};
  for (char** variable = environ; *variable; ++variable) {
    if (const std::string_view text = *variable; text.starts_with("PMIX_"))
      names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

/// How many copies of the program the launcher says that it started; 0 without a launcher.
int launched_copies() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const double count = environment_number(name); count > 0) return static_cast<int>(count);
  }
  return 0;
}

/// None of these replaces a choice of the user's.
void prefer_settings(int copies) {
  setenv("HOME", "/", 0);                            // Open MPI does not start without one.
  setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);  // A killed job's semaphore would hang the next open.
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);    // Ranks that share a core would spin away each other's time.
  setenv("OMPI_MCA_fs_ufs_lock_algorithm", "1", 0);  // No locks: on NFS, a reader's would block our writes for good.
  const bool one_node =
      copies == 0 ? std::getenv("PMIX_RANK") == nullptr : environment_number("OMPI_COMM_WORLD_LOCAL_SIZE") == copies;
  if (one_node) {  // Probing for networks takes a second.
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "^tcp,ofi,uct,openib,usnic,smcuda", 0);
  }
}

void sleep_until_done(MPI_Request& request) {
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

int own_cores_label() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<int>(std::hash<std::string_view>()({reinterpret_cast<const char*>(&cores), sizeof cores}) %
                          INT_MAX);
}

}  // namespace

World::World() {
  leave_interactive_step();
  const int copies = launched_copies();
  prefer_settings(copies);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (copies > 1 && size_ == 1) {
    MPI_Finalize();
    throw BadInput(
        fmt::format("the launcher started {} unconnected copies, each of one rank. Use `srun --mpi=pmix`, "
                    "or the mpirun of the MPI that infodim was built with (`mpirun -n 1` for one rank)",
                    copies));
  }
}

World::~World() {
  for (auto& [request, bytes] : in_flight_) sleep_until_done(request);
  barrier();
  MPI_Finalize();
}

void World::send(int rank, Bytes bytes) {
  auto& [request, kept] = in_flight_.emplace_back(MPI_REQUEST_NULL, std::move(bytes));
  MPI_Isend(kept.data(), static_cast<int>(kept.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
}

std::optional<Message> World::poll() {
  in_flight_.remove_if([](auto& message) {
    int done = 0;
    MPI_Test(&message.first, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
  int arrived = 0, count = 0;
  MPI_Status status;
  // Open MPI's probe makes progress only after it has looked, so a message that is waiting shows on the second.
  for (int look = 0; look < 2 && arrived == 0; ++look) MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
  if (arrived == 0) return std::nullopt;
  MPI_Get_count(&status, MPI_BYTE, &count);
  Message message{status.MPI_SOURCE, Bytes(count)};
  MPI_Recv(message.bytes.data(), count, MPI_BYTE, message.sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

void World::agree(const std::function<void()>& step) const {
  struct {
    int failed_rank = INT_MAX, status = exit_done;
  } own, first;
  std::string message;
  try {
    step();
  } catch (const std::exception& error) {
    own = {rank_, dynamic_cast<const BadInput*>(&error)      ? exit_bad_input
                  : dynamic_cast<const Interrupted*>(&error) ? exit_resumable
                                                             : exit_failure};
    message = error.what();
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(&own, &first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD, &request);
  sleep_until_done(request);
  if (first.failed_rank == rank_) fmt::print(stderr, "infodim: {}\n", message);
  if (first.failed_rank != INT_MAX) throw AgreedFailure{first.status};
}

void World::barrier() const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  sleep_until_done(request);
}

int World::from_master(int value) const {
  barrier();
  MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return value;
}

bool World::on_all(bool holds) const {
  barrier();
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
  return holds;
}

Neighbourhood World::neighbourhood() const {
  MPI_Comm node = MPI_COMM_NULL, same_cores = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, is_worker() ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, rank_, MPI_INFO_NULL, &node);
  Neighbourhood around;
  if (!is_worker()) return around;
  MPI_Comm_rank(node, &around.index);
  MPI_Comm_size(node, &around.workers);
  MPI_Comm_split(node, own_cores_label(), rank_, &same_cores);
  MPI_Comm_size(same_cores, &around.sharing_cores);
  MPI_Comm_free(&same_cores);
  MPI_Comm_free(&node);
  return around;
}

std::vector<Bytes> World::gather(const Bytes& own) {
  send(0, own);
  std::vector<Bytes> all(is_master() ? size_ : 0);
  for (size_t heard = 0; heard < all.size(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    for (std::optional<Message> message; (message = poll()); ++heard) all[message->sender] = message->bytes;
  }
  return all;
}

void World::abort(int status) const {
  std::fflush(nullptr);
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace infodim
