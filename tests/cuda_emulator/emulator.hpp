// How the emulated GPU behaves, which tests may change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace emulator {

struct Behaviour {
  bool reversed = false;  ///< Whether blocks, warps and lanes run from last to first.
  bool tf32 = false;      ///< Whether products round their operands, as tensor cores do.
  size_t memory_bytes = size_t{1} << 28;
  int multiprocessors = 2;
  std::vector<int> capabilities = {90};  ///< Of each card.

  // Faults, which the program must notice.
  bool products_drop_a_term = false;
  bool atomics_lose_updates = false;
  int launches_until_spoilt = -1;  ///< From then on every call fails, as after a fault on a card.
};

inline Behaviour behaviour;

/// An H100's.
inline constexpr int most_shared_bytes = 227 * 1024;

/// Waits for the whole warp, and gives what each lane passed.
const std::array<uint64_t, 32>& exchange_in_warp(uint64_t value);

/// Aborts unless the rule holds, since no exception can leave a fiber.
void require(bool holds, const char* rule);

}  // namespace emulator
