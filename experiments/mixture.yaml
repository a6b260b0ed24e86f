# The mixture against its peaks and the samples. The paper: d_eff is about 7 for the separable critic and 1 for the
# hybrid one, which needs fewer samples.
# For a laptop: --set peaks=4,8 --set N=1152,4224 --set seeds=2
name: mixture
data:
  source: mixture
  peaks: [1, 2, 4, 8, 16]
  N: 16512
estimator:
  critic: [hybrid, separable]
training: {test: 128, smooth: 20}
seeds: 10
analysis:
  against: [peaks, N]
---
data:
  source: mixture
  N: [256, 384, 640, 1152, 2176, 4224, 8320, 16512]  # 128 more than a power of two
estimator:
  critic: [hybrid, separable]
training: {test: 128, smooth: 20}
seeds: 10
