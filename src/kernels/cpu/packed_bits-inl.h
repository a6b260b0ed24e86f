// Moving the bits of a word about, many at a time. Included once per instruction set.
#if defined(INFODIM_PACKED_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef INFODIM_PACKED_BITS_INL_H
#undef INFODIM_PACKED_BITS_INL_H
#else
#define INFODIM_PACKED_BITS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The bits at the places that the mask has set, packed from the lowest on.
HWY_INLINE uint64_t extract(uint64_t bits, uint64_t mask) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _pext_u64(bits, mask);
#else
  uint64_t packed = 0;
  for (int i = 0; mask != 0; mask &= mask - 1, ++i) packed |= (bits >> std::countr_zero(mask) & 1) << i;
  return packed;
#endif
}

/// The reverse of extract().
HWY_INLINE uint64_t deposit(uint64_t packed, uint64_t mask) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _pdep_u64(packed, mask);
#else
  uint64_t bits = 0;
  for (; mask != 0; mask &= mask - 1, packed >>= 1) bits |= (packed & 1) << std::countr_zero(mask);
  return bits;
#endif
}

inline constexpr hn::CappedTag<uint8_t, 64> byte_tag;

/// Writes 64 bytes, each all ones or all zeros.
HWY_INLINE void bits_to_bytes(uint64_t bits, uint8_t* bytes) {
  for (size_t i = 0; i < 64; i += hn::MaxLanes(byte_tag)) {
    const uint64_t rest = bits >> i;
    const auto set = hn::LoadMaskBits(byte_tag, reinterpret_cast<const uint8_t*>(&rest));
    hn::StoreU(hn::VecFromMask(byte_tag, set), byte_tag, bytes + i);
  }
}

/// The reverse of bits_to_bytes().
HWY_INLINE uint64_t bytes_to_bits(const uint8_t* bytes) {
  uint64_t bits = 0;
  for (size_t i = 0; i < 64; i += hn::MaxLanes(byte_tag)) {
    bits |= hn::BitsFromMask(byte_tag, hn::MaskFromVec(hn::LoadU(byte_tag, bytes + i))) << i;
  }
  return bits;
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
