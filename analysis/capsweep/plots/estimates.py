"""Estimates and their errors, against a setting or listed one below another."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ..results import Array, Results
from ..settings import SNR
from ..units import PER_NAT, Units
from . import style

TIGHT_NATS = 1e-3  # as in the summary: a narrower bracket is the capacity
BRACKET = ["capacity_lower_nats", "capacity_upper_nats"]


def _ring_flagged(ax: Axes, curve: style.Curve, x: Array, y: Array) -> None:
    flagged = (curve.rows["flags"] != "").to_numpy()
    if flagged.any():
        size = 60 if len(x) < style.DENSE else 12
        ax.scatter(x[flagged], y[flagged], size, "none", ec="0.4", lw=0.5, label=style.FLAGGED)


def _reference(ax: Axes, x: Array, nats: Array, scale: float, *, listed: bool = False) -> None:
    """Draws the capacity where the bracket is tight, and else the bracket."""
    bracket = nats * scale
    lower, upper = bracket.T
    if np.isnan(bracket).all():
        return
    wide = not np.all(upper - lower <= TIGHT_NATS * scale, where=np.isfinite(lower))
    label = "capacity bounds" if wide else "capacity"
    if listed:
        ax.barh(x, upper - lower, 0.8, lower, color=style.BAND)
        ax.vlines(bracket.T.ravel(), np.tile(x, 2) - 0.4, np.tile(x, 2) + 0.4, "k", label=label)
        return
    ax.fill_between(x, lower, upper, color=style.BAND, lw=0)
    known = np.isfinite(lower).sum()
    for side in (lower, upper) if wide else (upper,):
        # On top and broken, so that neither it nor an estimate that lies on it is hidden.
        ax.plot(x, side, "k--" if known > 1 else "k_", lw=0.9, label=label, zorder=2.5)


def capacity_levels(ax: Axes, results: Results, units: Units) -> None:
    """The reference of each channel point, across the whole width of the axis."""
    span = ax.get_xlim()
    for bracket in results.summary[BRACKET].drop_duplicates().to_numpy():
        _reference(ax, np.array(span), np.array([bracket, bracket]), PER_NAT[units])
    ax.set_xlim(span)


def _list_rows(ax: Axes, listed: list[style.Curve]) -> None:
    ax.set_yticks(range(len(listed)), [curve.label for curve in listed])
    ax.set_ylim(len(listed) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def _keep_in_view(ax: Axes, drawn: list[tuple[style.Curve, Array]], top: float) -> None:
    """One estimate far below zero would flatten all the others."""
    if not top > 0 or ax.get_ylim()[0] > -0.5 * top:
        return
    bottom = -0.1 * top
    ax.set_ylim(bottom, 1.08 * top)
    for curve, y in drawn:
        x = curve.x[y < bottom]
        if len(x):
            at = np.full(len(x), bottom)
            ax.plot(x, at, ls="", marker=7, ms=7, color=curve.colour, clip_on=False)
            ax.plot([], [], "k", ls="", marker=7, label=style.BELOW)


def capacity(ax: Axes, results: Results, x: str | None = SNR, units: Units = "nats") -> None:
    """The mean estimate with its 95% interval, over the reference. `x=None` lists them."""
    scale, x = PER_NAT[units], x and results.column(x)
    drawn = []
    for place, curve in enumerate(style.curves(results, x)):
        mean, high = curve.rows[["mean_nats", "ci95_high_nats"]].to_numpy().T * scale
        if x:
            style.draw(ax, curve, curve.x, mean, high - mean)
            _ring_flagged(ax, curve, curve.x, mean)
        else:
            ax.errorbar(mean, [place], xerr=high - mean, color=curve.colour, marker=curve.marker)
            _ring_flagged(ax, curve, mean, np.array([place]))
        drawn.append((curve, mean))
    if x:
        for _, family in style.positions(results, x).groupby("family"):
            points = family["x"].drop_duplicates()
            bracket = results.summary.loc[points.index, BRACKET].to_numpy()
            _reference(ax, points.to_numpy(), bracket, scale)
        top = style.finished(results)[["mean_nats", BRACKET[1]]].max().max()
        _keep_in_view(ax, drawn, top * scale)
        style.label_x(ax, results, x)
        ax.set_ylabel(style.information_label(results, units))
    else:
        bracket = style.finished(results).sort_index()[BRACKET].to_numpy()
        ax.use_sticky_edges = False
        _reference(ax, np.arange(len(drawn)), bracket, scale, listed=True)
        _list_rows(ax, [curve for curve, _ in drawn])
        ax.set_xlabel(style.information_label(results, units))
    style.finish(ax, results)


def error(
    ax: Axes,
    results: Results,
    x: str | None = SNR,
    units: Units = "nats",
    part: Literal["estimator", "input"] = "estimator",
) -> None:
    """One part of the error: estimate − the input's exact MI, or that MI − capacity.

    Bars on the first are the 95% interval of the evaluation's noise. The second has no noise.
    """
    scale, x, column = PER_NAT[units], x and results.column(x), f"{part}_error_nats"
    curves = list(style.curves(results, x))
    noise = style.noise_of_mean(results, results.done["stderr_nats"] ** 2) * scale
    for place, curve in enumerate(curves):
        value = curve.rows[column].to_numpy() * scale
        half = noise.reindex(curve.rows.index).to_numpy() if part == "estimator" else None
        if x:
            style.draw(ax, curve, curve.x, value, half)
        else:
            ax.errorbar(value, [place], xerr=half, color=curve.colour, marker=curve.marker)
    label = f"{part.capitalize()} error ({units})"
    if x:
        ax.axhline(0, color="k", lw=0.8, zorder=1.8)
        size = style.finished(results)[column].abs() * scale
        if size.max() > max(0.1, 20 * size.median()):
            ax.set_yscale("symlog", linthresh=0.01 if size.max() < 100 else 1)
            ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            ax.autoscale(axis="y")
            label += "\nsymlog scale"
        style.label_x(ax, results, x)
        ax.set_ylabel(label)
    else:
        ax.axvline(0, color="k", lw=0.8, zorder=1.8)
        _list_rows(ax, curves)
        ax.set_xlabel(label)
    style.finish(ax, results)
