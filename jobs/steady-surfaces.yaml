# Every steady state over both torques; the other quadrants follow by symmetry. The weaker the spring, the
# more sheets the surface has.
title: Steady states of the pair
model: pair
axes:
  k: [0.1, 0.3, 0.6]
  c: {from: 0, to: 1, count: 96, long_name: Ic / (k pi)}
  I: {from: 0, to: 1, count: 128}
parameters: {damping: 0.5, Ic: c * k * pi}
measure:
  steady_states: {max_states: 24}
