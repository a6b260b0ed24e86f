# Information against kz, on fresh data. The paper: it saturates at kz = 4 for the hybrid and augmented critics and at 5
# for the separable one on the Gaussian; at 1 for the hybrid and far later for the separable one on the mixture. CCA works
# only on the Gaussian with a linear map.
# For a laptop: --set kz=1,3,4,5,8 --set map=linear --set steps=2000 --set seeds=2
name: embedding_size
data:
  source: [gaussian, mixture]
  map: [linear, teacher]
  N: infinite
estimator:
  critic: [hybrid, separable, augmented]
  kz: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16]
seeds: 10
analysis:
  against: kz
---
data:
  source: [gaussian, mixture]
  map: [linear, teacher]
  N: 16384
estimator:
  method: cca
  kz: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16]
seeds: 10
