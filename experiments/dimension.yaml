# The shared dimension of shapes whose answer is known, against the rows and the noise.
# For a laptop: --set N=2000,8000 --set noise=0.3 --set seeds=2
name: dimension
analysis:
  against: [N, noise]
---
data: {source: [torus, sphere], latent: [1, 2, 3], observed: 50, N: [500, 2000, 8000, 32000], noise: [0, 0.3, 1]}
estimator: {linear: true}
training: {test: 0.2}
seeds: 5
---
data: {source: clusters, clusters: [3, 8], observed: 50, N: [500, 2000, 8000, 32000], noise: [0, 0.3, 1]}
estimator: {linear: true}
training: {test: 0.2}
seeds: 5
---
data: {source: tuning, latent: [1, 2], N: [500, 2000, 8000, 32000], noise: [0, 0.3, 1]}
estimator: {linear: true}
training: {test: 0.2}
seeds: 5
