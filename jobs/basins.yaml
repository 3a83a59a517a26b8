# With the start on the axes and the torques fixed, the map shows the basin of each attractor. At these
# torques rest coexists with orbits of one and of two tumbles.
title: Basins of attraction at I = 0.75, Ic = 0.1 k pi
model: pair
axes:
  v2: {from: -8, to: 8, count: 256, long_name: first velocity of pendulum 2}
  v1: {from: -8, to: 8, count: 256, long_name: first velocity of pendulum 1}
parameters: {I: 0.75, Ic: 0.1 * k * pi, k: 0.1, damping: 0.5}
start:
  omega: [v1, v2]
solver: {method: fastest}
measure: [attractor]
