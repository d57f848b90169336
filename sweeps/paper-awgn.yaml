# Every estimator on AWGN, at a low, a middling and a high SNR.
name: paper-awgn
seeds: 10
channel: awgn
snr_db: [2, 20, 40]
input: ndt
estimator: [mine, dv, nwj, tuba, js, smile, infonce, dine, chi2]
