# The Heisenberg model on a cubic lattice. Tc = 1.4430, ν = 0.712, η = 0.038, and the order has three components.
name: heisenberg
data:
  source: lattice
  spins: {vector: 3}
  energy: ["-dot(s(0,0,0), s(1,0,0))", "-dot(s(0,0,0), s(0,1,0))", "-dot(s(0,0,0), s(0,0,1))"]
  L: [4, 6, 8, 12]
  T: {from: 1.36, to: 1.52, step: 0.02}
  N: 3000
estimator: {method: modes}
