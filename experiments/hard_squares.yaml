# Hard squares: particles that may not be neighbours. They crystallise at mu = 1.33402, in the Ising class.
name: hard_squares
data:
  source: lattice
  spins: [0, 1]
  energy: ["-mu * s(0,0)", "s(0,0) * s(1,0) > 0 ? inf : 0", "s(0,0) * s(0,1) > 0 ? inf : 0"]
  T: 1
  control: mu
  mu: {from: 1.1, to: 1.55, step: 0.05}
  L: [8, 12, 16, 24]
  N: 3000
estimator: {method: modes}
