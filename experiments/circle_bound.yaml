# How much of one normal pair's information a separable critic shows with two dimensions. The paper: it falls short by
# at most about 0.04 bit, near 0.5 bit. This takes seconds.
name: circle_bound
data:
  source: gaussian
  latent: 1
  bits: [0.02, 0.05, {from: 0.1, to: 1, step: 0.1}, 1.25, 1.5, 2, 3, 4, 6]
estimator:
  method: circle_bound
