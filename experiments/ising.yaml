# The Ising campaign of Gulati et al. (arXiv:2602.08105): 13 sizes, 40 temperatures and 10 seeds.
# For a laptop: --set L=13,23,33 --set seeds=2
name: ising
data:
  source: ising
  L: {from: 13, to: 133, step: 10}
  T:
    - [0, 0.5, 1.0, 1.5, 1.8, 2.0, 2.1, 2.15]
    # At L = 133 the scaling window is only 0.1 wide.
    - {from: 2.2, to: 2.36, step: 0.01}
    - [2.38, 2.4, 2.43, 2.46, 2.5, 2.55, 2.6, 2.7, 2.8, 3.0, 3.2, 3.5, 3.8, 4.1, 4.5]
  N: 10000
  split: diagonal
estimator:
  critic: hybrid
  kz: 64
training:
  epochs: 100
  patience: 20
seeds: 10
analysis:
  window: [-3, 3]
