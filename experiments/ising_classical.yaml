# A control with known answers: the same sampler and the same fit, on thermodynamic observables. It takes minutes.
#   infodim collapse STORE.h5                                       the Binder cumulant: Tc = 2.269185, nu = 1
#   infodim collapse STORE.h5 --y susceptibility --free exponent    the exponent is 7/4
name: ising_classical
data:
  source: ising
  L: [12, 16, 24, 32]
  T: {from: 2.15, to: 2.39, step: 0.02}
  N: 5000
estimator:
  method: none
seeds: 4
analysis:
  y: binder
  window: [-1.5, 1.5]
