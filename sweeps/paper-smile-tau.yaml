# SMILE's clipping trades variance for bias.
name: paper-smile-tau
seeds: 10
channel: awgn
snr_db: [8, 20, 40]
input: ndt
estimator: {name: smile, tau: [0.2, 1, 5, 10]}
