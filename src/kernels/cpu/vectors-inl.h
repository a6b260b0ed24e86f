// Vector pieces that the network's kernels share. Included once per instruction set.
#if defined(INFODIM_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef INFODIM_VECTORS_INL_H
#undef INFODIM_VECTORS_INL_H
#else
#define INFODIM_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/cpu/matrix.hpp"
#include "kernels/training.hpp"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, panel_width>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag tag;
inline constexpr int lanes = hn::MaxLanes(tag);

HWY_INLINE Vector splat(float value) { return hn::Set(tag, value); }
HWY_INLINE Vector load(const float* from) { return hn::Load(tag, from); }
HWY_INLINE void store(Vector value, float* to) { hn::Store(value, tag, to); }

/// Into the second cache, since a kernel's own data fill the first.
HWY_INLINE void prefetch(const void* line) { __builtin_prefetch(line, 0, 2); }

/// An estimate, whose bits differ between Intel and AMD. So the portable instruction set does not use it.
HWY_INLINE Vector inverse_root(Vector x) {
  return HWY_TARGET == HWY_SSE2 ? hn::Div(splat(1), hn::Sqrt(x)) : hn::ApproximateReciprocalSqrt(x);
}

/// A parameter's three arrays, as plain pointers that the compiler can keep in registers.
struct Adam {
  Adam(Parameter& parameter, AdamStep step)
      : value(parameter.value.at(0, 0)),
        mean(parameter.mean.at(0, 0)),
        variance(parameter.variance.at(0, 0)),
        step(step) {}

  HWY_INLINE void fetch(size_t index) const {
    for (const float* array : {value, mean, variance}) prefetch(array + index);
  }

  HWY_INLINE void update(size_t index, Vector gradient) const {
    const Vector m = hn::MulAdd(load(mean + index), splat(adam_beta_1), hn::Mul(gradient, splat(1 - adam_beta_1)));
    const Vector v = hn::MulAdd(hn::Mul(gradient, splat(1 - adam_beta_2)), gradient,
                                hn::Mul(load(variance + index), splat(adam_beta_2)));
    store(m, mean + index);
    store(v, variance + index);
    // The divider is the bottleneck, so the square root is an estimate and one Newton step.
    const Vector inverse = inverse_root(hn::Max(v, splat(1e-36F)));
    const Vector rough = hn::Mul(v, inverse);
    const Vector root_and_epsilon =
        hn::MulAdd(rough, hn::NegMulAdd(rough, hn::Mul(inverse, splat(0.5F)), splat(1.5F)), splat(step.epsilon));
    store(hn::NegMulAdd(splat(step.rate), hn::Div(m, root_and_epsilon), load(value + index)), value + index);
  }

  float *value, *mean, *variance;
  AdamStep step;
};

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
