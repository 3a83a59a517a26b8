# What the driven pair settles to after a push on one pendulum. By symmetry, I >= 0 and 0 <= Ic <= k pi
# cover every pair of torques.
title: The torque plane at k = 0.1, damping 0.5
model: pair
axes:
  c: {from: 0, to: 1, count: 256, long_name: torque difference Ic / (k pi)}
  I: {from: 0, to: 1.2, count: 256}
parameters: {k: 0.1, damping: 0.5, Ic: c * k * pi}
start: {omega: [2, 0]}
solver: {method: fastest}
measure: [attractor]
