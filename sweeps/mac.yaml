# Two optical users, along the boundary of their rate region.
name: mac
seeds: 3
channel: {name: optical_mac, weight: [0, 0.25, 0.5, 0.75, 1]}
snr_db: 5
