# Three pendulums built to 2 %: each mass, rod and spring is off by its own normal error. `reduce` sums up 256 such
# rigs at each spring constant, which gives the valid angle as a band.
title: The valid angle of a rig whose parts vary by 2 %
model: chain
axes:
  spring_constant: {from: 0.5, to: 10, count: 96, units: N/m, long_name: nominal spring constant}
  rig:
    count: 256
    draw:
      dm1: &part {normal: [0, 0.02]}
      dm2: *part
      dm3: *part
      dl1: *part
      dl2: *part
      dl3: *part
      dk1: *part
      dk2: *part
reduce: rig
parameters:
  m: [1 + dm1, 1 + dm2, 1 + dm3]
  length: [3 * (1 + dl1), 3 * (1 + dl2), 3 * (1 + dl3)]
  k: [spring_constant * (1 + dk1), spring_constant * (1 + dk2)]
solver: {method: fastest}
measure: [critical_amplitude]
