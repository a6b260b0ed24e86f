// Philox in vector lanes: the random words of 64 sites at once. Included once per instruction set.
#if defined(INFODIM_SITE_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef INFODIM_SITE_WORDS_INL_H
#undef INFODIM_SITE_WORDS_INL_H
#else
#define INFODIM_SITE_WORDS_INL_H
#endif

#include <hwy/highway.h>

#include <array>

#include "kernels/chain.hpp"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<uint64_t, 8> wide;
inline constexpr hn::Repartition<uint32_t, decltype(wide)> narrow;

/// Calls visit(i, words) with the site_word() of the sites of lattice word w from its i-th on, a vector at a time.
HWY_INLINE void visit_site_words(const Chain& chain, uint32_t sweep, Draw draw, uint32_t w, const auto& visit) {
  // A 32-bit word sits in the low half of a 64-bit lane, where one multiplication gives both halves of its product.
  // What the high halves hold does not matter.
  constexpr uint32_t lanes = hn::MaxLanes(narrow);
  using Wide = hn::Vec<decltype(wide)>;
  const auto factor_0 = hn::Set(narrow, philox_factor_0), factor_1 = hn::Set(narrow, philox_factor_1);

  for (uint32_t first = 0; first < 16; first += lanes) {
    Wide x[2][4];  // The even calls, and the odd ones.
    for (int odd = 0; odd < 2; ++odd) {
      x[odd][0] = hn::BitCast(wide, hn::Iota(narrow, 16 * w + first + odd));
      x[odd][1] = hn::Set(wide, sweep);
      x[odd][2] = hn::Set(wide, chain.id);
      x[odd][3] = hn::Set(wide, static_cast<uint32_t>(draw));
    }
    HWY_UNROLL(10)
    for (uint32_t round = 0; round < philox_rounds; ++round) {
      const Wide low = hn::BitCast(wide, hn::Set(narrow, chain.key.low + round * philox_step_low));
      const Wide high = hn::BitCast(wide, hn::Set(narrow, chain.key.high + round * philox_step_high));
      for (auto& y : x) {
        const Wide product_0 = hn::MulEven(hn::BitCast(narrow, y[0]), factor_0);
        const Wide product_1 = hn::MulEven(hn::BitCast(narrow, y[2]), factor_1);
        y[0] = hn::Xor3(hn::BitCast(wide, hn::Reverse2(narrow, hn::BitCast(narrow, product_1))), y[1], low);
        y[2] = hn::Xor3(hn::BitCast(wide, hn::Reverse2(narrow, hn::BitCast(narrow, product_0))), y[3], high);
        y[1] = product_1;
        y[3] = product_0;
      }
    }
    for (int i = 0; i < 4; ++i) {
      visit(16 * i + first, hn::InterleaveEven(narrow, hn::BitCast(narrow, x[0][i]), hn::BitCast(narrow, x[1][i])));
    }
  }
}

/// For each threshold, the sites of lattice word w whose site_word() is below it.
template <size_t Count>
HWY_INLINE std::array<uint64_t, Count> words_below(const Chain& chain, uint32_t sweep, Draw draw, uint32_t w,
                                                   const std::array<uint32_t, Count>& thresholds) {
  std::array<uint64_t, Count> below{};
  visit_site_words(chain, sweep, draw, w, [&](uint32_t first, auto words) HWY_ATTR {
    for (size_t t = 0; t < Count; ++t) {
      below[t] |= hn::BitsFromMask(narrow, hn::Lt(words, hn::Set(narrow, thresholds[t]))) << first;
    }
  });
  return below;
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
