# Finite data with 128 held-out rows, and learning curves. The paper: the dimension is right from about 1,000 rows.
# For a laptop: --set N=384,1152,4224 --set latent=4,8 --set epochs=40 --set seeds=2
name: finite_data
data:
  source: gaussian
  latent: [2, 4, 8, 16]
  N: [256, 384, 640, 1152, 2176, 4224, 8320, 16512]  # 128 more than a power of two
training:
  test: 128
  smooth: 20
  patience: 0
  trace: true
seeds: 10
analysis:
  against: [N, latent]
