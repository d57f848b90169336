# Build shot_noise.so first, with the command at the top of shot_noise.c.
name: shot_noise
channel:
  name: plugin
  file: shot_noise.so
  constants: {shot: [0, 0.5]}
  nonnegative: true
  peak: 10
  mean: 4
