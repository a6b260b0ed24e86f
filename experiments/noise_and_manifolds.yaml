# The same sweep under noise, and on curved manifolds. The paper: noise lowers the information and leaves k*.
# For a laptop: --set source=gaussian,shell --set noise=0,1 --set kz=2,3,4,5,8 --set critic=hybrid --set steps=2000 --set seeds=2
name: noise_and_manifolds
data:
  source: [gaussian, mixture, shell, swiss_roll]
  noise: [0, 0.5, 1, 2]
  N: infinite
estimator:
  critic: [hybrid, separable]
  kz: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16]
seeds: 10
analysis:
  against: kz
