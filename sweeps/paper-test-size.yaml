# How the estimate and its spread depend on the size of the test set.
name: paper-test-size
seeds: 10
channel: awgn
snr_db: 8
input: ndt
estimator: [mine, nwj, dv, dine, chi2, smile]
eval: {samples: [512, 5120, 51200, 512000]}
