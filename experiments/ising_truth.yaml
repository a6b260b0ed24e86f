# How much of the true information does each estimator reach? The critic on whole halves, the critic on their
# boundaries, the chain rule on their boundaries, and the exact value, on one grid.
# For a laptop: --set L=13,23 --set seeds=1
name: ising_truth
data:
  source: ising
  L: [13, 23, 43, 73, 133]
  T: [1.5, 2.0, 2.15, 2.21, 2.25, 2.27, 2.29, 2.31, 2.35, 2.4, 2.5, 2.6, 2.8, 3.2, 4.5]
  reduce: [none, boundary]
seeds: 3
analysis:
  window: [-3, 3]
---
data:
  source: ising
  L: [13, 23, 43, 73, 133]
  T: [1.5, 2.0, 2.15, 2.21, 2.25, 2.27, 2.29, 2.31, 2.35, 2.4, 2.5, 2.6, 2.8, 3.2, 4.5]
  reduce: boundary
estimator:
  method: [chain_rule, exact]
seeds: 3
