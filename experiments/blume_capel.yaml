# The Blume–Capel model's phase diagram: a line of Ising transitions, which turns first order at D = 1.966, T = 0.608.
# infodim exponents blume_capel.h5 -o figures draws it. Each value of D has a grid of its own.
name: blume_capel
data:
  source: lattice
  spins: [-1, 0, 1]
  energy: ["-s(0,0) * s(1,0)", "-s(0,0) * s(0,1)", "D * s(0,0)^2"]
  D: 0
  L: [6, 8, 12, 16]
  T: {from: 1.55, to: 1.85, step: 0.05}
  N: 1500
estimator: {method: modes}
---
data:
  source: lattice
  spins: [-1, 0, 1]
  energy: ["-s(0,0) * s(1,0)", "-s(0,0) * s(0,1)", "D * s(0,0)^2"]
  D: 1
  L: [6, 8, 12, 16]
  T: {from: 1.28, to: 1.52, step: 0.04}
  N: 1500
estimator: {method: modes}
---
data:
  source: lattice
  spins: [-1, 0, 1]
  energy: ["-s(0,0) * s(1,0)", "-s(0,0) * s(0,1)", "D * s(0,0)^2"]
  D: 1.6
  L: [6, 8, 12, 16]
  T: {from: 1.01, to: 1.16, step: 0.025}
  N: 1500
estimator: {method: modes}
---
# Here the chains must tunnel between two phases, which only small lattices do.
data:
  source: lattice
  spins: [-1, 0, 1]
  energy: ["-s(0,0) * s(1,0)", "-s(0,0) * s(0,1)", "D * s(0,0)^2"]
  D: 1.99
  L: [6, 8, 12]
  T: {from: 0.42, to: 0.6, step: 0.02}
  N: 1000
estimator: {method: modes}
