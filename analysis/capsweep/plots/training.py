"""How the estimate came about: over the training steps, and over the number of points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..results import Results
from ..units import PER_NAT, Units
from . import style
from .estimates import capacity_levels


def traces(ax: Axes, results: Results, units: Units = "nats") -> None:
    """The estimate on training batches: the mean of the seeds, in a band from least to most."""
    scale, means = PER_NAT[units], []
    for curve in style.curves(results, None):
        jobs = results.done.index[results.done["configuration"] == curve.rows.index[0]]
        seeds = [
            (step[known], value[known] * scale)
            for step, value in zip(
                results.traces["step"][jobs], results.traces["estimate_nats"][jobs], strict=True
            )
            if (known := np.isfinite(step + value)).any()
        ]
        if not seeds:
            continue
        # Seeds that grow their input take different numbers of steps.
        steps = max((step for step, _ in seeds), key=lambda step: float(step[-1]))
        values = np.array([np.interp(steps, *seed, right=np.nan) for seed in seeds])
        means.append(np.nanmean(values, axis=0))
        marker = curve.marker if len(steps) < 3 else ""
        ax.plot(steps, means[-1], marker=marker, label=curve.label, **curve.line)
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        ax.fill_between(steps, low, high, color=curve.colour, alpha=0.2, lw=0)
    capacity_levels(ax, results, units)
    top = max([results.summary["capacity_upper_nats"].fillna(0).max() * scale, *map(max, means)])
    if top > 0 and ax.get_ylim()[0] < -0.5 * top:  # an untrained critic can read far below zero
        ax.set_ylim(-0.1 * top, 1.15 * top)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlabel="Training step", ylabel=style.information_label(results, units))
    style.finish(ax, results)


def growth(ax: Axes, results: Results, units: Units = "nats") -> None:
    """With `points: grow`, each seed's estimate and standard error at each number of points."""
    for curve in style.curves(results, None):
        for job in results.done.index[results.done["configuration"] == curve.rows.index[0]]:
            value, noise = (
                results.growth[name][job] * PER_NAT[units]
                for name in ("estimate_nats", "stderr_nats")
            )
            tried = np.flatnonzero(np.isfinite(value))
            if len(tried):
                style.draw(ax, curve, tried + 2, value[tried], noise[tried])
    capacity_levels(ax, results, units)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="Number of mass points", ylabel=style.information_label(results, units))
    style.finish(ax, results)
