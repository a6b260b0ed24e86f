# The information bottleneck of 16 noisy means, solved on the nearest mean, beside the variational bottleneck. That
# statistic is not quite sufficient, so its curve is a lower bound; the column `delta` says what it loses.
# For a laptop: --set epochs=20 --set seeds=1
name: bottleneck_example
data:
  source: worked_example
  latent: [2, 5, 10]
estimator:
  method: bottleneck
  beta: [0.01, 0.0187382, 0.0351119, 0.0657933, 0.123285, 0.231013, 0.432876, 0.811131, 1.51991, 2.84804, 5.3367, 10]
seeds: 2
analysis:
  against: beta
---
data: {source: worked_example, latent: 2}
estimator:
  method: variational
  # 1/γ, for the weights γ = 3, 1.554, 0.805 and 0.417 that the paper's network gives its rate; then two more.
  beta: [0.333333, 0.643501, 1.24224, 2.39808, 5.3367, 10]
seeds: 2
