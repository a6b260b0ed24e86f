# The information bottleneck between the halves of a 4 × 4 Ising lattice. The whole half (1,024 rows), its boundary
# (256) and the minimal statistic (216) must give the same points; the column `seconds` shows what each costs.
# For a laptop: --set T=2.269 --set beta=1.5,3
name: bottleneck_ising
data:
  source: ising
  L: 4
  T: [1.5, 2.0, 2.269, 2.6, 3.2, 4.5]
  reduce: [none, boundary]
estimator:
  method: bottleneck
  beta: [1.05, 1.2, 1.5, 2, 3, 5, 10]
  statistic: [none, minimal]
analysis:
  against: [beta, T]
