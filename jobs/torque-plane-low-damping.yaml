# The torque plane with less damping: the pair runs at smaller torques and transients last longer. A harder
# push reaches the chaos and the orbits of many tumbles that lie between rest and plain running.
title: The torque plane at k = 0.1, damping 0.2
model: pair
axes:
  c: {from: 0, to: 1, count: 192, long_name: torque difference Ic / (k pi)}
  I: {from: 0.1, to: 0.7, count: 192}
parameters: {k: 0.1, damping: 0.2, Ic: c * k * pi}
start: {omega: [4, 0]}
solver: {method: fastest}
measure: [attractor]
