# Where in the torque plane do rest and running coexist? Each point is tried from a seeded sample of
# starts. A small basin can be missed, as that of rest often is above I = 0.65; so the steady states are
# counted too, and rest is possible wherever stable_count is above 0.
title: Coexisting attractors at k = 0.1, damping 0.5
model: pair
axes:
  c: {from: 0, to: 1, count: 96, long_name: torque difference Ic / (k pi)}
  I: {from: 0.4, to: 1.1, count: 128}
parameters: {k: 0.1, damping: 0.5, Ic: c * k * pi}
solver: {method: fastest}
measure:
  coexistence: {starts: 16}
  steady_states:
