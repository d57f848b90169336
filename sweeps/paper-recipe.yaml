# The paper's own settings, with no whitening. A job takes about two hours on one core.
name: paper-recipe
seeds: 10
channel: awgn
snr_db: 8
input: {name: ndt, latent: gaussian, latent_scale: 0.1, hidden: [256, 256, 256, 256, 256]}
estimator: {name: mine, critic: joint, hidden: [256, 256, 256, 256, 256], negatives: all, whiten: false}
train: {steps: 3000, batch: 256, warmup: 100, critic_steps: 5, input_steps: 2, lr: 1e-4, schedule: constant}
eval: {samples: 512000}
