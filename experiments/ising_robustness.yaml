# Does the answer near Tc depend on the embedding's size, on noise, or on the number of samples?
# Each document sweeps one of them; the point that they share runs once.
# For a laptop: --set L=13 --set seeds=2
name: ising_robustness
data: {source: ising, L: [13, 23, 43], T: [2.15, 2.21, 2.27, 2.31, 2.35, 2.4, 2.5]}
estimator:
  kz: [1, 2, 4, 8, 16, 32, 64, 128]
seeds: 5
analysis:
  window: [-3, 3]
---
data:
  source: ising
  L: [13, 23, 43]
  T: [2.15, 2.21, 2.27, 2.31, 2.35, 2.4, 2.5]
  noise: [0, 0.25, 0.5, 1, 2]
seeds: 5
---
data:
  source: ising
  L: [13, 23, 43]
  T: [2.15, 2.21, 2.27, 2.31, 2.35, 2.4, 2.5]
  N: [1000, 3000, 10000, 30000]
seeds: 5
