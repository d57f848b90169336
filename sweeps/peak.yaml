# How the best input under a peak limit gains mass points as the SNR grows. The README shows it.
name: peak
channel: peak_awgn
snr_db: {from: 0, to: 20, step: 1}
