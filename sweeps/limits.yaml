# The limits of black-box bounds, and the known-prior bound's escape from them. See docs/limits.md.
name: limits
input: gaussian
eval: {samples: 64000, batches: 4000}
x-awgn: &awgn {channel: awgn, snr_db: [0, 10, 20, 30, 40, 60]}
experiments:
  # The critic is exact, so nothing here is the fault of training.
  - <<: *awgn
    estimator: {name: [dv, nwj], critic: exact, negatives: 1}
    train: {batch: [64, 256, 1024]}
  - <<: *awgn
    estimator: {name: infonce, critic: exact, negatives: [7, 63]}
    train: {batch: 64}
  - <<: *awgn
    estimator: {name: known_prior, critic: exact, negatives: 7}
    train: {steps: 1000, batch: 64}
  # Noise that the proposal cannot fit: the gap closes with K, whatever the MI.
  - channel: {name: formula, y: "x + z", noise: {z: uniform}, power: [1e2, 1e6]}
    estimator: {name: known_prior, negatives: [0, 4, 32]}
    train: {steps: 1000, batch: 256}
    eval: {samples: 1e6, batches: 64}
