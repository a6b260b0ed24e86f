// Runs a block's threads as fibers. Each warp runs as far as it can before the next starts, which is the order most
// likely to expose a missing barrier. Only atomics let the others catch up.
#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "cuda_runtime.h"

namespace infodim::kernels::cuda {

/// The tail shows a write beyond what the launch asked for.
constexpr size_t guard_bytes = 4096;
alignas(128) unsigned char shared_bytes[emulator::most_shared_bytes + guard_bytes];

}  // namespace infodim::kernels::cuda

namespace emulator {
namespace {

using boost::context::fiber;

struct Barrier {
  unsigned arrived = 0;
  uint64_t round = 0;
};

struct Thread {
  fiber own, scheduler;
  bool done = true, gave_way = false;
  const Barrier* waits_at = nullptr;
  uint64_t waits_for_round = 0;

  bool can_run() const { return !done && !gave_way && (!waits_at || waits_at->round >= waits_for_round); }
  void pause() { scheduler = std::move(scheduler).resume(); }
};

struct Warp {
  Barrier barrier;
  std::array<uint64_t, 32> passed[2];  // In turn, so that an early lane cannot overwrite what a late one has to read.
};

/// Fibers are kept from block to block, and never end.
Thread* const threads = new Thread[1024];
Warp warps[32];
Barrier block_barrier;
const std::function<void()>* kernel = nullptr;

void wait_at(Barrier& barrier, unsigned members) {
  Thread& thread = threads[threadIdx.x];
  thread.waits_at = &barrier;
  thread.waits_for_round = barrier.round + 1;
  if (++barrier.arrived == members) barrier = {0, barrier.round + 1};
  thread.pause();
  thread.waits_at = nullptr;
}

void start(Thread& thread) {
  thread.done = false;
  if (thread.own) return;
  thread.own = fiber([&thread](fiber&& scheduler) -> fiber {
    thread.scheduler = std::move(scheduler);
    while (true) {
      (*kernel)();
      thread.done = true;
      thread.pause();
    }
  });
}

unsigned in_order(unsigned turn, unsigned count) { return behaviour.reversed ? count - 1 - turn : turn; }

/// Whether any of its lanes could run.
bool run_lanes(unsigned warp) {
  bool ran = false;
  for (unsigned turn = 0; turn < 32; ++turn) {
    Thread& thread = threads[threadIdx.x = 32 * warp + in_order(turn, 32)];
    if (!thread.can_run()) continue;
    thread.own = std::move(thread.own).resume();
    ran = true;
  }
  return ran;
}

void run_block(size_t shared_size) {
  using infodim::kernels::cuda::guard_bytes, infodim::kernels::cuda::shared_bytes;
  static const std::vector<unsigned char> poison(guard_bytes, 0xFF);  // As floats, NaN.
  std::memset(shared_bytes, 0xFF, shared_size + guard_bytes);
  std::for_each_n(threads, blockDim.x, start);
  for (bool ran = true; ran;) {
    ran = false;
    for (unsigned turn = 0; turn < blockDim.x / 32; ++turn) {
      while (run_lanes(in_order(turn, blockDim.x / 32))) ran = true;
    }
    std::for_each_n(threads, blockDim.x, [](Thread& thread) { thread.gave_way = false; });
  }
  require(std::all_of(threads, threads + blockDim.x, [](const Thread& thread) { return thread.done; }),
          "every thread of a block reaches each barrier, and every lane of a warp each shuffle");
  require(std::memcmp(shared_bytes + shared_size, poison.data(), guard_bytes) == 0,
          "a kernel stays within the shared memory that it asked for");
}

}  // namespace

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "A kernel broke the rule that %s.\n", rule);
  std::abort();
}

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  kernel = &thread;
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  const unsigned blocks = gridDim.x * gridDim.y * gridDim.z;
  for (unsigned turn = 0; turn < blocks; ++turn) {
    const unsigned block = in_order(turn, blocks);
    blockIdx = {block % gridDim.x, block / gridDim.x % gridDim.y, block / gridDim.x / gridDim.y};
    run_block(config.dynamicSmemBytes);
  }
}

const std::array<uint64_t, 32>& exchange_in_warp(uint64_t value) {
  Warp& warp = warps[threadIdx.x / 32];
  std::array<uint64_t, 32>& passed = warp.passed[warp.barrier.round % 2];
  passed[threadIdx.x % 32] = value;
  wait_at(warp.barrier, 32);
  return passed;
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names.
void __syncthreads() { emulator::wait_at(emulator::block_barrier, blockDim.x); }

unsigned __ballot_sync(unsigned /*mask*/, int vote) {
  const std::array<uint64_t, 32>& votes = emulator::exchange_in_warp(vote != 0 ? 1 : 0);
  unsigned bits = 0;
  for (int lane = 0; lane < 32; ++lane) bits |= votes[lane] << lane;
  return bits;
}

uint32_t atomicCAS(uint32_t* address, uint32_t expected, uint32_t value) {
  emulator::Thread& thread = emulator::threads[threadIdx.x];
  thread.gave_way = true;  // So that the value may well have changed since this thread read it.
  thread.pause();
  const uint32_t found = emulator::behaviour.atomics_lose_updates ? expected : *address;
  if (found == expected) *address = value;
  return found;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
