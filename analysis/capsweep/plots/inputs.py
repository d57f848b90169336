"""Learned inputs, over the optimal one where it is known."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..results import Array, Results
from ..settings import SNR, shorten
from . import style

FAINTEST = 1e-3  # a lighter point of an optimal input is not drawn
MOST_STEMS, MOST_NAMES = 32, 24
OPTIMAL: dict[str, Any] = {"facecolors": "none", "edgecolors": "k", "linewidths": 0.8}


def _optimal(results: Results, reference: int) -> tuple[Array, Array]:
    position, probability = (
        results.optimal_inputs[name][reference] for name in ("position", "probability")
    )
    seen = probability >= FAINTEST
    return position[seen], probability[seen]


def _learned(results: Results, job: int) -> tuple[Array, Array]:
    position, probability = (results.mass_points[name][job] for name in ("position", "probability"))
    seen = probability > 0
    return position[seen], probability[seen]


def _rings(position: Array, probability: Array) -> tuple[Array, Array]:
    """The radii of points in the plane. Those too near to tell apart in a figure are joined."""
    radius = np.hypot(*position.T)
    _, ring = np.unique(np.round(30 * radius / radius.max(initial=1e-300)), return_inverse=True)
    mass = np.bincount(ring, probability)
    return np.bincount(ring, probability * radius) / mass, mass


def _job(results: Results, job: int) -> tuple[pd.Series, str]:
    row = results.jobs.loc[job]
    if row["status"] != "done":
        raise ValueError(f"job {row['id']} is {row['status']}")
    return row, style.colour_of(row["estimator"])


def _finish(ax: Axes, results: Results, row: pd.Series) -> None:
    title = results.settings.title([row["configuration"]])
    ax.set_title(style.plain(f"{title}, seed {row['seed']}"))
    style.legend(ax)


def _labelled(ax: Axes, results: Results, job: int, names: list[str], colour: str) -> None:
    position, probability = _learned(results, job)
    ax.bar(position[:, 0], probability, color=colour, label="learned")
    every = 1 + (len(names) - 1) // MOST_NAMES
    shown = [shorten(name, 18) for name in names[::every]]
    upright = len(shown) * (max(map(len, shown)) + 1) > 50
    ticks = [style.plain(name) for name in shown]
    ax.set_xticks(range(0, len(names), every), ticks, rotation=90 if upright else 0)
    ax.set(xlabel="Input label", ylabel="Probability")


def _binned(ax: Axes, results: Results, job: int, *, density: bool) -> None:
    row, colour = _job(results, job)
    dimensions, two_users = row["dimensions"], np.isfinite(row["rate1_nats"])
    position, mass = _learned(results, job)
    for d in range(dimensions):
        edges, height = (results.histograms[name][job, d] for name in ("edges", "probability"))
        height = height / np.diff(edges) if density else height
        if dimensions == 1:
            ax.stairs(height, edges, fill=True, color=colour, alpha=0.5, label="learned")
        else:
            name = f"user {d + 1}" if two_users else "each dimension"
            dashes = style.DASHES[d] if two_users else "-"
            ax.stairs(height, edges, color=colour, ls=dashes, lw=1, label=name)
    if dimensions == 1 and not density and 0 < len(mass) <= MOST_STEMS:
        ax.scatter(position[:, 0], mass, 12, colour, label="its mass points", zorder=3)
    ax.set(xlabel="Input x", ylabel="Probability density" if density else "Probability")


def histogram(ax: Axes, results: Results, job: int) -> None:
    """The input that one job learned, in each of its dimensions."""
    row, colour = _job(results, job)
    names = list(results.labels["name"][results.labels["reference"] == row["reference"]])
    position, probability = _optimal(results, row["reference"])
    if row["dimensions"] > 1:  # those are radii
        position = probability = position[:0]
    if names:
        _labelled(ax, results, job, names, colour)
    else:
        _binned(ax, results, job, density=not len(position) and not row["points"])
    if len(position):
        ax.vlines(position, 0, probability, "k", lw=0.6)
        ax.scatter(position, probability, 40, label="optimal", zorder=4, **OPTIMAL)
    variance = results.references.at[row["reference"], "gaussian_variance"]
    if variance > 0:
        x = np.linspace(-4, 4, 200) * np.sqrt(variance)
        bell = np.exp(-(x**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        if row["points"]:  # beside atoms, it has the mass that it would put nearest to each
            atoms = np.unique(_learned(results, job)[0][:, 0].round(9))
            bell *= np.median(np.diff(atoms)) if len(atoms) > 1 else np.nan
        label = "optimal density × spacing" if row["points"] else "optimal"
        ax.plot(x, bell, "k", lw=0.8, label=label)
    ax.set_ylim(bottom=0)
    _finish(ax, results, row)


def constellation(ax: Axes, results: Results, job: int) -> None:
    """One job's mass points in the plane, with their probabilities as areas."""
    row, colour = _job(results, job)
    position, probability = _learned(results, job)
    if not len(position) or np.isnan(position).any():
        raise ValueError(f"job {row['id']} has no mass points in two dimensions")
    area = min(120, 4000 / len(position)) * probability / probability.max()
    ax.scatter(position[:, 0], position[:, 1], area, colour, lw=0, label="learned", zorder=3)
    for radius in _optimal(results, row["reference"])[0]:
        if radius > 1e-6:
            ring = radius * np.exp(2j * np.pi * np.linspace(0, 1, 200))
            ax.plot(ring.real, ring.imag, "k", lw=0.8, label="optimal rings")
        else:
            ax.plot(0, 0, "k+", label="optimal point", zorder=4)
    reach = 1.1 * np.abs(ax.dataLim.get_points()).max() or 1
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set(xlabel="Input, first dimension", ylabel="Input, second dimension")
    _finish(ax, results, row)


def mass_points(ax: Axes, results: Results, x: str = SNR) -> None:
    """Where the seed with the median estimate put its mass. In two dimensions, the radii."""
    x = results.column(x)
    jobs = results.typical_jobs().reset_index().set_index("configuration")["job"]
    planar = (results.summary["dimensions"] > 1).any()
    table = style.positions(results, x)
    full = min(220, 25000 / table["x"].nunique() ** 2 + 8)  # the area of probability 1

    def dots(places: Array, inputs: list[tuple[Array, Array]], least: float, **look: Any) -> None:
        where, mass = (np.concatenate(part) for part in zip(*inputs, strict=True))
        if len(mass):
            at = np.repeat(places, [len(each) for _, each in inputs])
            ax.scatter(at, where, least + full * mass, **look)

    for curve in style.curves(results, x):
        found = [_learned(results, job) for job in jobs[curve.rows.index]]
        inputs = [_rings(at, mass) if planar else (at[:, 0], mass) for at, mass in found]
        inputs = [(at[mass >= FAINTEST], mass[mass >= FAINTEST]) for at, mass in inputs]
        dots(curve.x, inputs, 1, color=curve.colour, lw=0, label=curve.label)
    points = table["x"].groupby(results.summary["reference"]).first().dropna()
    optimal = [_optimal(results, reference) for reference in points.index]
    dots(points.to_numpy(), optimal, 6, label="optimal", **OPTIMAL)
    style.label_x(ax, results, x)
    ax.set_ylabel("Radius of a mass point" if planar else "Position of a mass point")
    style.finish(ax, results)
