# Three channels whose capacity is known, so that the table shows how far off each estimate is.
name: demo
seeds: 2
experiments:
  - channel: awgn
    snr_db: [0, 20, 40]
  - channel: {name: peak_awgn, peak: 3}
  - channel: {name: poisson, peak: 20, mean: 5}
