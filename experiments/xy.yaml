# The XY model, whose critical phase ends at T = 0.8929.
name: xy
data:
  source: lattice
  spins: {vector: 2}
  energy: ["-dot(s(0,0), s(1,0))", "-dot(s(0,0), s(0,1))"]
  L: [8, 12, 16, 24, 32]
  T: {from: 0.7, to: 1.1, step: 0.05}
  N: 3000
estimator: {method: modes}
