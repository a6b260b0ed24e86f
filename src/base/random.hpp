// Random streams keyed by values, and sequential draws from them. The standard library's distributions are avoided,
// since their output differs between its implementations.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/philox.hpp"
#include "base/value.hpp"

namespace infodim {

/// The version 5 UUID, in the OID namespace, of the values' canonical text.
std::string fingerprint(const Values& values);

/// The origin of all streams that depend on these values, and on no others.
Key origin_of(const Values& values);

/// Reads the counters (0, part), (1, part), ... of a stream in turn. Parts are independent of each other.
class Random {
 public:
  explicit Random(Key key, uint32_t part = 0) : key_(key), part_(part) {}

  uint32_t word() {
    if (used_ % 4 == 0) {
      words_ = philox(key_, {{static_cast<uint32_t>(used_ / 4), part_, static_cast<uint32_t>(used_ >> 34), 0}});
    }
    return words_.word[used_++ % 4];
  }

  /// On (0, 1).
  double uniform() { return (word() + 0.5) * 0x1p-32; }
  double normal();

  /// From 0 to count - 1. The bias, count / 2^32 at most, is of no account for shuffles and resampling.
  uint32_t below(uint32_t count) { return static_cast<uint32_t>(uint64_t{word()} * count >> 32); }
  void shuffle(std::span<int> items);
  /// The numbers from 0 to count - 1, shuffled.
  std::vector<int> permutation(int count);

 private:
  Key key_;
  uint32_t part_;
  uint64_t used_ = 0;
  Words words_{};
};

}  // namespace infodim
