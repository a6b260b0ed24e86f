#include "base/thread_pool.hpp"

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <latch>

using namespace infodim;
using namespace std::chrono_literals;

namespace {

void finish(ThreadPool& pool) {
  while (!pool.wait(1s).idle) {
  }
}

}  // namespace

TEST_CASE("work that lacks memory is run again alone, and all threads then work on") {
  ThreadPool pool(4, 1);
  std::vector<bool> tries;
  pool.add(0, [&](bool alone) {
    tries.push_back(alone);
    if (!alone) throw std::bad_alloc();
  });
  finish(pool);
  CHECK(tries == std::vector{false, true});

  std::latch all_four(4);  // With fewer threads, it never opens.
  for (int i = 0; i < 4; ++i) pool.add(0, [&](bool) { all_four.arrive_and_wait(); });
  finish(pool);
  CHECK(all_four.try_wait());
}

TEST_CASE("work runs side by side only while it fits in memory") {
  ThreadPool pool(4, 10);
  std::atomic<int> running = 0, crowded = 0, done = 0;
  for (int i = 0; i < 12; ++i) {
    pool.add(4, [&](bool) {
      crowded += ++running > 2 ? 1 : 0;
      std::this_thread::sleep_for(2ms);
      --running;
      ++done;
    });
  }
  finish(pool);
  CHECK((done == 12 && crowded == 0));
}
