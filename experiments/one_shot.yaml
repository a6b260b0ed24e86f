# The dimension from one trial's spectrum. The paper: the spectrum has a gap; d_eff is steady once kz passes `latent`;
# and d_eff equals `latent` until the signal in each dimension is too weak.
# For a laptop: --set map=linear --set steps=2000 --set seeds=1
name: one_shot
data: {source: gaussian, N: infinite}
estimator:
  kz: [1, 2, 4, 8, 16, 32, 64]
seeds: 10
analysis:
  against: [kz, latent, bits, batch]
---
data: {source: gaussian, N: infinite, latent: [1, 2, 4, 8, 16, 32]}
seeds: 10
---
data: {source: gaussian, N: infinite, bits: [0.125, 0.25, 0.5, 1, 2, 4, 8]}
seeds: 10
---
data: {source: gaussian, N: infinite}
training:
  batch: [32, 64, 128, 256, 512]
seeds: 10
