# The optical intensity channel under an average constraint.
name: paper-optical
seeds: 10
channel: optical
snr_db: [0, 5, 10, 15, 20]
input: ndt
estimator: [mine, dine, smile]
