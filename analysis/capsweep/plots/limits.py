"""The bias and variance of an estimator on one batch, beside what theory gives.

Along a setting of the channel, the horizontal axis is the input's exact MI. Along the batch size or
the negatives, it is the number of pairs in a batch, if every estimator drawn uses pairs.
"""

import pandas as pd
from matplotlib.axes import Axes

from ..results import Results
from ..settings import NEGATIVES, SNR, of_channel
from ..units import PER_NAT, Units
from . import style

COUNTS = ("train.batch", NEGATIVES)


def _means(results: Results, column: str) -> pd.Series:
    return results.done.groupby("configuration")[column].mean().reindex(results.summary.index)


def _places(ax: Axes, results: Results, x: str, units: Units) -> pd.Series:
    """Labels the horizontal axis, and gives each configuration's place on it."""
    if of_channel(x):
        ax.set_xlabel(f"True mutual information ({units})")
        return _means(results, "input_mi_nats") * PER_NAT[units]
    if x in COUNTS and results.done["batch_pairs"].notna().all():
        ax.set_xlabel("Mismatched pairs in a batch, M")
        style.scale_x(ax, results.done["batch_pairs"])
        return _means(results, "batch_pairs")
    style.label_x(ax, results, x)
    return style.positions(results, x)["x"]


def _theory(ax: Axes, curves: list[style.Curve], places: pd.Series, values: pd.Series) -> None:
    for curve in curves:
        at, value = (each[curve.rows.index].to_numpy() for each in (places, values))
        if not pd.isna(value).all():
            ax.plot(at, value, ":", color=curve.colour, lw=1.6, zorder=1.9)
            ax.plot([], [], "k:", lw=1.6, label="theory")


def bias(ax: Axes, results: Results, x: str = SNR, units: Units = "nats") -> None:
    """The mean estimate from one batch − the exact MI of the input, with its 95% interval."""
    x, scale, jobs = results.column(x), PER_NAT[units], results.done
    curves, places = list(style.curves(results, x)), _places(ax, results, x, units)
    values = _means(results, "batch_bias_nats") * scale
    noise = style.noise_of_mean(results, jobs["batch_variance"] / jobs["eval.batches"]) * scale
    for curve in curves:
        style.draw(
            ax, curve, *(c.reindex(curve.rows.index).to_numpy() for c in (places, values, noise))
        )
    ax.axhline(0, color="k", lw=0.8, zorder=1.8)
    low, high = ax.get_ylim()
    _theory(ax, curves, places, _means(results, "theory_bias_nats") * scale)
    # DV's first-order bias grows without limit, long after it has stopped holding.
    reach = (high - low) / 2
    least, most = ax.dataLim.intervaly
    ax.set_ylim(min(low, max(least, low - reach)), max(high, min(most, high + reach)))
    ax.set_ylabel(f"Bias on one batch ({units})")
    style.finish(ax, results)


def variance(ax: Axes, results: Results, x: str = SNR, units: Units = "nats") -> None:
    """The variance of the estimate from one batch, over the floor (e^I − 1)/M."""
    x, scale = results.column(x), PER_NAT[units] ** 2
    curves, places = list(style.curves(results, x)), _places(ax, results, x, units)
    values = _means(results, "batch_variance") * scale
    for curve in curves:
        style.draw(ax, curve, *(c[curve.rows.index].to_numpy() for c in (places, values)))
    _theory(ax, curves, places, _means(results, "theory_variance") * scale)
    if (values > 0).any():
        ax.set_yscale("log", nonpositive="mask")
    ax.set_ylabel(f"Variance on one batch ({units}²)")
    style.finish(ax, results)
