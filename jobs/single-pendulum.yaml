# One driven pendulum rests below its homoclinic torque, runs above I = 1, and does either in between;
# sweeping the torque up and down finds both. Under equal torques and on a stiff spring, the pair moves as
# that one pendulum.
title: The regimes of a single driven pendulum
model: pair
axes:
  damping: {from: 0.1, to: 1.5, count: 128}
  I: {from: 0, to: 1.3, count: 160, long_name: torque}
parameters: {k: 30, Ic: 0}
carry: I
solver: {method: fastest}
measure: [attractor]
