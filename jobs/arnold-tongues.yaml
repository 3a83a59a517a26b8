# Each Shapiro step widens with the microwave current into a tongue. `cycles` counts the drive periods in one period
# of the locked motion.
title: Arnold tongues of a Josephson junction
model: {file: models/junction.yaml}
axes:
  i1: {from: 0.02, to: 4, count: 100, long_name: microwave current}
  i0: {from: 0, to: 3.5, count: 200, long_name: steady current}
measure: [attractor]
output: {variables: [regime, cycles, phi_rate]}
