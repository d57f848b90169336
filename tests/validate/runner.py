"""Runs sweeps for the accuracy tables, and prints tables that know their misses."""

import json
import os
import subprocess
from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CAPSWEEP", ROOT / "build/capsweep"))
OPTIONS = Namespace(seeds=10, precision="fp32")


def folder() -> Path:
    """One for each build of the sources, so that an interrupted validation resumes."""
    version = subprocess.check_output([PROGRAM, "--version"], text=True).split()[1]
    path = PROGRAM.parent / "validate" / version
    path.mkdir(parents=True, exist_ok=True)
    return path


def column(data: h5py.Dataset):
    return data.asstr()[:] if data.dtype.kind == "S" else data[:]


def run_file(sweep: Path) -> pd.DataFrame:
    """One row a job, with its settings. `error` is the estimate less the lower reference."""
    result = folder() / f"{sweep.stem}.h5"
    ranks = str(len(os.sched_getaffinity(0)))
    subprocess.run(
        [
            "mpirun",
            "--bind-to",
            "none",
            "-n",
            ranks,
            PROGRAM,
            "run",
            sweep,
            "-o",
            result,
            "--quiet",
        ],
        stdout=subprocess.DEVNULL,
        check=False,
    )
    with h5py.File(result) as file:
        jobs = pd.DataFrame({name: column(data) for name, data in file["jobs"].items()})
        settings = pd.DataFrame({name: column(data) for name, data in file["parameters"].items()})
        jobs["histogram"] = list(
            zip(file["histograms/edges"][:, 0], file["histograms/probability"][:, 0], strict=True)
        )
    if (jobs.status == "pending").any():
        raise SystemExit(f"{sweep} did not finish")
    jobs = jobs.join(settings.drop(columns=jobs.columns, errors="ignore"), on="configuration")
    jobs["error"] = jobs.estimate_nats - jobs.capacity_lower_nats
    jobs["input_error"] = jobs.input_mi_nats - jobs.capacity_lower_nats
    return jobs


def run(name: str, *experiments: dict, seeds: int = 10) -> pd.DataFrame:
    sweep = folder() / f"{name}-{OPTIONS.precision}.yaml"
    sweep.write_text(
        json.dumps(
            {"seeds": seeds, "train": {"precision": OPTIONS.precision}, "experiments": experiments}
        )
    )
    return run_file(sweep)


def cases(jobs: pd.DataFrame) -> list[pd.DataFrame]:
    """The jobs of each configuration, in the sweep's order."""
    return [group for _, group in jobs.groupby("configuration")]


def mean(values: pd.Series) -> float:
    """NaN if any job has no value, so that a job that diverged is a miss."""
    return values.mean(skipna=False)


def channel_of(jobs: pd.DataFrame) -> str:
    job = jobs.iloc[0]
    keys = ("peak", "mean", "power", "dark", "thresholds")
    values = {key: job.get(f"channel.{key}") for key in keys}
    shown = [
        f"{key} {value:g}" if isinstance(value, float) else f"{key} {value}"
        for key, value in values.items()
        if value and value == value
    ]
    return f"`{job.channel}` {', '.join(shown)}"


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    misses: int = 0

    def check(self, text: str, holds: bool) -> str:
        self.misses += not holds
        return text if holds else f"**{text} MISS**"

    def within(self, value: float, tolerance: float) -> str:
        return self.check(signed(value), abs(value) <= tolerance)

    def add(self, *cells: object) -> None:
        self.rows.append([str(cell) for cell in cells])

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def signed(value: float, digits: int = 4) -> str:
    return f"{round(value, digits) + 0:+.{digits}f}".replace("-", "−")
