import os
from pathlib import Path

import capsweep
import harness
import pytest

HOSTILE = ["<script>alert(1)</script>", r"$\frac{$", "_a_b 50%", "=1+1", "$x$ & é"]
VARIED = """
name: "<script>alert(1)</script> $x_1$ 5%"
seeds: 3
train: {steps: 6, batch: 32, warmup: 2}
eval: {samples: 256, batches: 4}
experiments:
  - channel: awgn
    snr_db: [0, 5, 10]
    estimator: [mine, {name: smile, tau: [1, 5]}]
  - channel: {name: optical, peak_to_mean: 3}
    snr_db: [0, 1, 2]
  - channel: {name: peak_awgn, peak: 2}
    estimator: mine
    input: {name: ndt, latent: discrete, points: grow}
  - channel: {name: complex_peak_awgn, peak: 1}
    input: psk
  - channel: {name: gaussian_mac, power1: 3, power2: 1, weight: [0.2, 0.8]}
    input: gaussian
  - channel: {name: awgn, dim: 2}
    snr_db: [0, 6]
    input: gaussian
    estimator: {name: dv, critic: exact, negatives: 7}
    train: {batch: [16, 32]}
  - channel: {name: samples, file: "$a_$.csv", x: x, y: [y]}
"""


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Runs the text of a sweep, and gives the result file."""

    def call(text, **files):
        folder = tmp_path_factory.mktemp("sweep")
        for name, contents in {"sweep.yaml": text, **files}.items():
            (folder / name).write_text(contents, "utf-8")
        output = folder / f"{folder.name}-{os.getpid()}.h5"
        harness.capsweep("run", folder / "sweep.yaml", "-o", output, "--quiet")
        return output

    return call


@pytest.fixture(scope="session")
def labels():
    return HOSTILE


@pytest.fixture(scope="session")
def varied(run) -> Path:
    rows = [
        f'"{name}",{k + i * 37 % 100 / 50}' for k, name in enumerate(HOSTILE) for i in range(60)
    ]
    return run(VARIED, **{"$a_$.csv": "\n".join(["x,y", *rows])})


@pytest.fixture(scope="session")
def results(varied):
    return capsweep.load(varied)
