title: Cases from a file and from a draw, summed up
model: chain
axes:
  rig: {file: rigs.csv}
  part: {count: 4096, seed: 7, draw: {dl: {normal: [0, 0.02]}, tilt: {uniform: [0.1, 0.2]}}}
parameters: {m: [1, 1, m3], length: [3, 3 + dl, 3]}
start: {theta: {3: tilt}}
duration: 1
solver: {step: 0.00005}
reduce: part
measure: [final_state]
