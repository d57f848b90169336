# The Poisson channel: a Gaussian latent against the search over mass points (Algorithm 2).
name: paper-poisson
seeds: 10
channel: {name: poisson, peak: 100, dark: [0, 10]}
snr_db: [0, 5, 10]
input:
  - {name: ndt, latent: gaussian}
  - {name: ndt, latent: discrete, points: grow}
estimator: mine
