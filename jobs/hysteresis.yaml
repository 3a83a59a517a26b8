# Each torque starts from where the one before ended, up and then down again. With k = 0 the pendulums are
# independent: each starts to run above I = 1, and stops only below I = 0.597.
title: Hysteresis of a driven pendulum at damping 0.5
model: pair
axes:
  I: {from: 0, to: 1.5, count: 300}
parameters: {k: 0, damping: 0.5}
carry: I
measure: [attractor]
