# The middle one of 21 pendulums is released. Between equal rods its energy spreads over the whole chain. The more
# the rods differ, the more of it stays: the modes become localised, as Anderson's are in a disordered crystal.
title: Disorder traps energy in a long chain
model: chain
axes:
  disorder: {from: 0, to: 0.3, count: 16, long_name: largest relative error of a rod's length}
  rig:
    count: 64
    draw:
      e1: &error {uniform: [-1, 1]}
      e2: *error
      e3: *error
      e4: *error
      e5: *error
      e6: *error
      e7: *error
      e8: *error
      e9: *error
      e10: *error
      e11: *error
      e12: *error
      e13: *error
      e14: *error
      e15: *error
      e16: *error
      e17: *error
      e18: *error
      e19: *error
      e20: *error
      e21: *error
reduce: rig
parameters:
  n: 21
  k: 1
  length:
    - 3 * (1 + disorder * e1)
    - 3 * (1 + disorder * e2)
    - 3 * (1 + disorder * e3)
    - 3 * (1 + disorder * e4)
    - 3 * (1 + disorder * e5)
    - 3 * (1 + disorder * e6)
    - 3 * (1 + disorder * e7)
    - 3 * (1 + disorder * e8)
    - 3 * (1 + disorder * e9)
    - 3 * (1 + disorder * e10)
    - 3 * (1 + disorder * e11)
    - 3 * (1 + disorder * e12)
    - 3 * (1 + disorder * e13)
    - 3 * (1 + disorder * e14)
    - 3 * (1 + disorder * e15)
    - 3 * (1 + disorder * e16)
    - 3 * (1 + disorder * e17)
    - 3 * (1 + disorder * e18)
    - 3 * (1 + disorder * e19)
    - 3 * (1 + disorder * e20)
    - 3 * (1 + disorder * e21)
start: {theta: {11: 3 deg}}
duration: 300
solver: {method: fastest, tolerance: 1e-5}
measure:
  statistics: {of: {share: (energy10 + energy11 + energy12) / energy}, transient: 300}
output: {variables: [share_mean]}
