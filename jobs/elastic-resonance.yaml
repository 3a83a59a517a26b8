# A bouncing double spring pendulum starts to swing when a spring mode has twice the frequency of a swing
# mode. The tongue of the two lower modes has its tip at k = 45.38. A purely vertical start would never
# swing, so there is a small angle to grow from; the transfer time depends on its logarithm.
title: The 2:1 resonance of the double elastic pendulum
model: elastic
axes:
  pull: {from: 0.005, to: 0.25, count: 128, units: m, long_name: first stretch of the upper spring}
  k: {from: 25, to: 85, count: 192}
start:
  stretch: [pull, 0.618 * pull] # the shape of the lower spring mode
  swing: 0.002
duration: 120
solver: {method: fastest, step: 0.02}
measure: [transfer]
