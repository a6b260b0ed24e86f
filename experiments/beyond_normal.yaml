# Accuracy on pairs whose information has a closed form: the families of Czyż et al. (arXiv:2306.11078).
# For a laptop: --set critic=hybrid,separable --set latent=1,5,25 --set seeds=1
name: beyond_normal
data:
  source: beyond_normal
  family: [dense, two_pair, half_cube, spiral, student]
  latent: [1, 2, 3, 5, 25, 50]
  N: 10000
estimator:
  method: [neural, cca]
  critic: [hybrid, separable, augmented, concatenated]
  linear: [false, true]
training:
  test: 0.2
seeds: 5
analysis:
  against: latent
