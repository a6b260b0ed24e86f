// The Philox4x32-10 generator (Salmon et al., 2011): random words as a pure function of a key and a counter.
// CUDA kernels include this file too.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define INFODIM_ANY_DEVICE __host__ __device__ inline
#else
#define INFODIM_ANY_DEVICE inline
#endif

namespace infodim {

/// Names one random stream.
struct Key {
  uint32_t low = 0, high = 0;
};

/// A counter, or the four random words that it gives.
struct Words {
  uint32_t word[4];
};

inline constexpr int philox_rounds = 10;
inline constexpr uint32_t philox_factor_0 = 0xD2511F53, philox_factor_1 = 0xCD9E8D57;
inline constexpr uint32_t philox_step_low = 0x9E3779B9, philox_step_high = 0xBB67AE85;

INFODIM_ANY_DEVICE Words philox(Key key, Words counter) {
  for (int round = 0; round < philox_rounds; ++round) {
    const uint64_t first = uint64_t{philox_factor_0} * counter.word[0];
    const uint64_t second = uint64_t{philox_factor_1} * counter.word[2];
    counter = {{static_cast<uint32_t>(second >> 32) ^ counter.word[1] ^ key.low, static_cast<uint32_t>(second),
                static_cast<uint32_t>(first >> 32) ^ counter.word[3] ^ key.high, static_cast<uint32_t>(first)}};
    key = {key.low + philox_step_low, key.high + philox_step_high};
  }
  return counter;
}

/// Uniform on (0, 1), ends excluded. Exact in single precision, so every device gives the same bits.
INFODIM_ANY_DEVICE float to_unit_interval(uint32_t word) { return (static_cast<float>(word >> 9) + 0.5F) * 0x1p-23F; }

struct NormalQuad {
  float value[4];
};

/// Four unit normals for the counter (quad, row), by Box and Muller's method. Devices agree to within rounding.
INFODIM_ANY_DEVICE NormalQuad normal_quad(Key key, uint32_t quad, uint32_t row) {
  const Words words = philox(key, {{quad, row, 0, 0}});
  NormalQuad normals{};
  for (int i = 0; i < 4; i += 2) {
    const float radius = sqrtf(-2 * logf(to_unit_interval(words.word[i])));
    const float angle = 6.2831853F * to_unit_interval(words.word[i + 1]);
    normals.value[i] = radius * cosf(angle);
    normals.value[i + 1] = radius * sinf(angle);
  }
  return normals;
}

/// Every use of randomness has its own stream. The numbers are part of the results: add, but never renumber.
enum class Purpose : uint32_t {
  spins = 1,
  probe = 2,
  noise = 3,
  weights = 4,
  batches = 5,
  bootstrap = 6,
  search = 7,
  translations = 8,
  chain_rule = 9,
  latents = 10,
  map = 11,
  calibration = 12,
  row_order = 13,
};

/// The stream for one purpose, among those that descend from `origin`.
INFODIM_ANY_DEVICE Key stream(Key origin, Purpose purpose) {
  const Words words = philox(origin, {{static_cast<uint32_t>(purpose), 0, 0, 0}});
  return {words.word[0], words.word[1]};
}

}  // namespace infodim
