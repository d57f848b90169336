"""A result file in memory."""

import os
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .settings import Settings

FORMAT_VERSION = 1
Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The groups of a result file, under their names there.

    A table's index is the row in the file, also after `select`. So `traces["step"][job]` belongs
    to `jobs.loc[job]`, and `optimal_inputs["position"][row]` to `references.loc[row]`.
    """

    path: Path
    jobs: pd.DataFrame
    summary: pd.DataFrame
    references: pd.DataFrame
    labels: pd.DataFrame
    sweeps: pd.DataFrame
    traces: dict[str, Array]
    histograms: dict[str, Array]
    mass_points: dict[str, Array]
    growth: dict[str, Array]
    optimal_inputs: dict[str, Array]
    settings: Settings

    def __repr__(self) -> str:
        return f"<Results of {self.path}: {len(self.jobs)} jobs, {len(self.done)} done>"

    @cached_property
    def done(self) -> pd.DataFrame:
        """The jobs that have an estimate."""
        return self.jobs[self.jobs["status"] == "done"]

    def take(self, configurations: Any) -> "Results":
        """These rows of the summary, with their jobs."""
        summary = self.summary.loc[configurations]
        jobs = self.jobs[self.jobs["configuration"].isin(summary.index)]
        return replace(self, summary=summary, jobs=jobs)

    def column(self, name: str) -> str:
        """The summary's column of that name. `peak` will do for `channel.peak`."""
        columns = list(self.summary.columns)
        found = [name] if name in columns else [c for c in columns if c.endswith(f".{name}")]
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"'{name}' could be {' or '.join(found)}")
        near = get_close_matches(name, columns, 1, 0.4)
        hint = f"; the nearest is '{near[0]}'" if near else ""
        raise ValueError(f"{self.path} has no setting '{name}'{hint}")

    def select(self, **wanted: object) -> "Results":
        """The configurations with these values: `select(channel="awgn", snr_db=[0, 10])`."""
        keep = np.ones(len(self.summary), bool)
        for name, value in wanted.items():
            cells = self.summary[self.column(name)]
            values = value if isinstance(value, list | tuple | set | range) else [value]
            keep &= np.any([_matches(cells, each) for each in values], axis=0)
        if not keep.any():
            asked = ", ".join(f"{name}={value}" for name, value in wanted.items())
            raise ValueError(f"{self.path} has no configuration with {asked}")
        return self.take(keep)

    def typical_jobs(self) -> pd.DataFrame:
        """Of each configuration, the job with the median estimate; of two, the lower."""
        jobs = self.done.sort_values(["configuration", "estimate_nats", "seed"])
        seeds = jobs.groupby("configuration")["seed"]
        return jobs[seeds.cumcount() == (seeds.transform("size") - 1) // 2]


def _matches(cells: pd.Series, value: object) -> Array:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float)
    same = np.isclose(numbers, pd.to_numeric(text, errors="coerce"), rtol=1e-9, atol=0)
    return np.asarray(same | (cells.astype(str) == text))


def _read(group: h5py.Group) -> dict[str, Array]:
    # A worker writes the status last. Read first, it vouches for the rest of its row.
    columns = {}
    for name in sorted(group, key="status".__ne__):
        data = group[name]
        text = data.dtype.kind == "S"
        columns[name] = data.asstr("utf-8", "replace")[:] if text else data[:]
    return columns


def _table(columns: dict[str, Array], index: str) -> pd.DataFrame:
    flat = {name: cells for name, cells in columns.items() if cells.ndim == 1}
    return pd.DataFrame(flat).drop(columns="checksum", errors="ignore").rename_axis(index)


def _blank(columns: dict[str, Array], pending: Array) -> dict[str, Array]:
    """Removes whatever a worker has written so far of the rows that are pending."""
    for name, cells in columns.items():
        if cells.dtype.kind == "f" and name != "snr_db":
            cells[pending] = np.nan
        elif name == "points":
            cells[pending] = 0
    return columns


def _assemble(path: Path, file: h5py.File) -> Results:
    jobs, references = _read(file["jobs"]), _read(file["references"])
    pending = jobs["status"] == "pending"
    _blank(references, references["status"] == "pending")
    points = _table(references, "reference")
    parameters = _table(_read(file["parameters"]), "configuration")
    setups = _table(_read(file["configurations"]), "configuration")
    summary = _table(_read(file["summary"]), "configuration")
    about = setups[["reference", "dimensions"]].join(parameters)
    labels = _read(file["labels"]) if "labels" in file else {}

    def arrays(name: str) -> dict[str, Array]:
        return _blank(_read(file[name]), pending)

    def names_first(table: pd.DataFrame, *more: str) -> pd.DataFrame:
        first = [*more, "channel", "input", "estimator", "snr_db"]
        return table[first + [name for name in table if name not in first]]

    job_table = _table(_blank(jobs, pending), "job").join(about, on="configuration")
    definitions = points["snr_definition"].to_numpy()[setups["reference"]]
    return Results(
        path=path,
        jobs=names_first(job_table, "id", "seed", "status"),
        summary=names_first(summary.join(about)),
        references=points,
        labels=pd.DataFrame(labels, columns=["reference", "name"]),
        sweeps=_table(_read(file["sweeps"]), "sweep"),
        traces=arrays("traces"),
        histograms=arrays("histograms"),
        mass_points=arrays("mass_points"),
        growth=arrays("growth"),
        optimal_inputs={name: references[name] for name in ("position", "probability")},
        settings=Settings(parameters, summary["snr_db"], definitions),
    )


def load(path: str | os.PathLike[str]) -> Results:
    """Reads a result file, finished or not. Raises OSError, or ValueError for any other file."""
    path = Path(path)
    path.open("rb").close()  # says why, where HDF5 would print its call
    if not h5py.is_hdf5(path):
        raise ValueError(f"{path} is not an HDF5 file: give the file that `capsweep run` wrote")
    try:
        with h5py.File(path, "r") as file:
            if not np.array_equal(file.attrs.get("format"), b"capsweep"):
                raise ValueError(f"{path} is not a capsweep result file")
            if (version := file.attrs["format_version"]) != FORMAT_VERSION:
                raise ValueError(
                    f"{path} has format version {version}, and this package reads {FORMAT_VERSION}"
                )
            return _assemble(path, file)
    except (KeyError, IndexError, OSError, RuntimeError) as error:
        raise ValueError(f"cannot read {path}, which may be damaged: {error}") from error
