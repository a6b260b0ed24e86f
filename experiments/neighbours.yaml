# The critic against the nearest-neighbour estimators. The paper: all agree without noise, and only the critic
# survives it.
# For a laptop: --set source=gaussian --set noise=0,0.5 --set N=4096 --set seeds=2
name: neighbours
data:
  source: [gaussian, mixture]
  N: 16384
  noise: [0, 0.1, 0.25, 0.5, 1]
estimator:
  method: [neural, levina_bickel, two_nn]
seeds: 10
analysis:
  against: noise
