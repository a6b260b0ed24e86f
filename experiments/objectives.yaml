# Each objective. The paper: all give the same dimension, and mine and smile scatter more.
# For a laptop: --set kz=64 --set steps=2000 --set seeds=3
name: objectives
data:
  source: [gaussian, mixture]
  N: infinite
estimator:
  kz: [1, 2, 3, 4, 5, 6, 8, 16, 64]
training:
  objective: [symmetric_infonce, infonce, mine, smile]
seeds: 10
analysis:
  against: [objective, kz]
