#include "base/interrupt.hpp"

#include <atomic>

namespace infodim {
namespace {
std::atomic<bool> requested = false;
}

void request_interrupt() { requested = true; }
bool interrupt_requested() { return requested.load(std::memory_order_relaxed); }

}  // namespace infodim
