"""The median seconds of one MINE critic step over all pairs, in PyTorch or JAX, on one thread.

python peer.py {torch,torch-bf16,jax} BATCH WIDTH DEPTH
"""

import itertools
import resource
import statistics
import sys
import time


def in_torch(batch, sizes, bf16):
    import torch

    torch.set_num_threads(1)
    layers = torch.nn.ModuleList(torch.nn.Linear(*pair) for pair in itertools.pairwise(sizes))
    optimiser = torch.optim.Adam(layers.parameters(), lr=1e-4, fused=True)
    matched = torch.eye(batch).flatten() * 1e30

    def step():
        x, noise = torch.randn(2, batch)
        rows = torch.cartesian_prod(x, x + noise)
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=bf16):
            for layer in layers[:-1]:
                rows = torch.relu_(layer(rows))
            scores = layers[-1](rows)
        scores = scores.float().flatten()
        loss = (scores - matched).logsumexp(0) - scores[:: batch + 1].mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    return step


def in_jax(batch, sizes):
    import jax
    import jax.numpy as jnp

    key = jax.random.key(1)
    shapes = list(itertools.pairwise(sizes))
    start = [
        (jax.random.normal(key, shape) * shape[0] ** -0.5, jnp.zeros(shape[1])) for shape in shapes
    ]

    def loss(layers, key):
        x, noise = jax.random.normal(key, (2, batch))
        rows = jnp.stack(jnp.meshgrid(x, x + noise), axis=-1).reshape(batch * batch, 2)
        for depth, (weights, bias) in enumerate(layers):
            rows = (jax.nn.relu(rows) if depth else rows) @ weights + bias
        scores = rows.reshape(batch, batch)
        return jax.nn.logsumexp(scores - jnp.eye(batch) * 1e30) - jnp.trace(scores) / batch

    @jax.jit
    def descend(layers, key):
        """Without Adam's moments, which spares JAX some work."""
        return jax.tree.map(
            lambda value, slope: value - 1e-4 * slope, layers, jax.grad(loss)(layers, key)
        )

    return lambda: jax.block_until_ready(descend(start, key))


def main():
    peer, batch, width, depth = sys.argv[1], *map(int, sys.argv[2:])
    sizes = [2, *[width] * depth, 1]
    step = in_jax(batch, sizes) if peer == "jax" else in_torch(batch, sizes, peer == "torch-bf16")
    step()
    seconds = []
    while len(seconds) < 3 or sum(seconds) < 1.5:
        began = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - began)
    print(statistics.median(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


if __name__ == "__main__":
    main()
