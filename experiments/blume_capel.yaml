# The Blume–Capel model's phase diagram: a line of Ising transitions, which turns first order at D = 1.966, T = 0.608.
# infodim exponents blume_capel.h5 -o figures draws it.
name: blume_capel
data: &model
  source: lattice
  spins: [-1, 0, 1]
  energy: ["-s(0,0) * s(1,0)", "-s(0,0) * s(0,1)", "D * s(0,0)^2"]
  L: [8, 12, 16, 24]
  N: 3000
  D: 0
  T: {from: 1.6, to: 1.8, step: 0.025}
estimator: {method: modes}
---
data: {<<: *model, D: 1, T: {from: 1.32, to: 1.48, step: 0.02}}
estimator: {method: modes}
---
data: {<<: *model, D: 1.5, T: {from: 1.09, to: 1.21, step: 0.015}}
estimator: {method: modes}
---
data: {<<: *model, D: 1.85, T: {from: 0.8, to: 0.88, step: 0.01}}
estimator: {method: modes}
---
# Here the chains must tunnel between two phases, which only small lattices do.
data: {<<: *model, D: 1.985, L: [6, 8, 12], T: {from: 0.47, to: 0.63, step: 0.02}}
estimator: {method: modes}
