# Peak-limited AWGN, whose best input is discrete.
name: paper-peak
seeds: 10
channel: peak_awgn
snr_db: [0, 5, 10, 15, 20]
input: ndt
estimator: [mine, dine, smile]
