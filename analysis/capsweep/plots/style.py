"""What all plots share: colours, lines, labels and legends."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from ..results import Array, Results
from ..settings import ESTIMATOR, SNR
from ..units import Units

# From the colour-blind-safe palettes of Okabe and Ito and of Paul Tol. Black is for the truth.
COLOURS = {
    "known_prior": "#0072B2",
    "mine": "#D55E00",
    "nwj": "#009E73",
    "infonce": "#CC79A7",
    "dv": "#E69F00",
    "smile": "#56B4E9",
    "dine": "#332288",
    "chi2": "#882255",
    "tuba": "#999933",
    "js": "#225522",
    "doe": "#888888",
}
MARKERS = "os^Dv<>pPXh"
DASHES = ["-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)), (0, (7, 2))]
BAND = "0.82"
DENSE = 30  # points on a line
FLAGGED, BELOW = REMARKS = "flagged", "below the axis"  # last in a legend

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "legend.fontsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 4),
    "axes.formatter.use_mathtext": True,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 200,
}

AXIS_LABELS = {
    SNR: "SNR (dB)",
    "train.batch": "Batch size (samples)",
    "train.steps": "Training steps",
    "eval.samples": "Evaluation samples",
    "estimator.tau": "tau (nats)",
    "channel.dark": "Dark current (counts)",
}


@dataclass(frozen=True)
class Curve:
    rows: pd.DataFrame  # of the summary
    x: Array
    label: str
    colour: str
    marker: str
    dashes: Any

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dashes}


def plain(text: str, width: int = 64) -> str:
    """Text that matplotlib prints as it is, wrapped."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    lines = [""]
    for part in printable.split(", "):  # a setting stays on one line
        if lines[-1] and len(lines[-1] + part) > width:
            lines[-1] = lines[-1].rstrip()
            lines.append("")
        lines[-1] += f"{part}, "
    return "\n".join(lines)[:-2].replace("$", r"\$")


def colour_of(estimator: str) -> str:
    return COLOURS.get(estimator, "0.3")


def finished(results: Results) -> pd.DataFrame:
    rows = results.summary[results.summary["done"] > 0]
    if rows.empty:
        raise ValueError("none of these jobs is done")
    return rows


def positions(results: Results, x: str) -> pd.DataFrame:
    """`Settings.curves` of the finished configurations."""
    if x not in results.settings.text:
        raise ValueError(f"{x} is not swept in {results.path}")
    table = results.settings.curves(finished(results).index, x)
    if table.empty:
        raise ValueError(f"none of these configurations has a number for {x}")
    return table


def curves(results: Results, x: str | None) -> Iterator[Curve]:
    """The curves over x, or without one a curve for each configuration."""
    if x:
        table = positions(results, x)
    else:
        rows = finished(results).index
        table = pd.DataFrame({"x": np.nan, "curve": rows}, index=rows)
    seen: Counter[str] = Counter()
    for _, part in table.groupby("curve"):
        name = results.settings.text.at[part.index[0], ESTIMATOR]
        place = list(COLOURS).index(name) if name in COLOURS else 0
        yield Curve(
            results.summary.loc[part.index],
            part["x"].to_numpy(float),
            plain(results.settings.legend(part.index, table.index, x), 34),
            colour_of(name),
            MARKERS[(place + seen[name]) % len(MARKERS)],
            DASHES[seen[name] % len(DASHES)],
        )
        seen[name] += 1


def draw(ax: Axes, curve: Curve, x: Array, y: Array, half: Array | None = None) -> None:
    """A line, with markers and bars of y ± half. On a dense line the bars become a band."""
    every = 1 + len(x) // DENSE
    ax.plot(x, y, marker=curve.marker, markevery=every, label=curve.label, **curve.line)
    if half is not None and every > 1:
        ax.fill_between(x, y - half, y + half, color=curve.colour, alpha=0.15, lw=0)
    elif half is not None:
        ax.vlines(x, y - half, y + half, curve.colour, lw=0.8)


def noise_of_mean(results: Results, variance: pd.Series) -> pd.Series:
    """Half the 95% interval of each configuration's mean, from each done job's own variance."""
    seeds = variance.groupby(results.done["configuration"])
    return 1.96 * np.sqrt(seeds.mean() / seeds.size())


def scale_x(ax: Axes, values: Any, *, may_be_log: bool = True) -> None:
    """Logarithmic for values that were chosen by ratio rather than by step."""
    values = np.unique(values)
    steps = np.diff(values)
    wide = len(values) > 2 and 0 < 8 * values[0] <= values[-1]
    by_ratio = wide and steps[-1] > 1.9 * steps[0]
    if may_be_log and by_ratio:
        ax.set_xscale("log")
        if len(values) <= 7 and np.diff(np.log(values)).min() > np.log(values[-1] / values[0]) / 8:
            ax.set_xticks(values)
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            ax.xaxis.set_minor_locator(NullLocator())
    elif len(values) > 1 and (values % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def label_x(ax: Axes, results: Results, x: str) -> None:
    ax.set_xlabel(plain(AXIS_LABELS.get(x, results.settings.name(x))))
    scale_x(ax, positions(results, x)["x"], may_be_log=x != SNR)


def information_label(results: Results, units: Units) -> str:
    two_users = results.summary["rate1_nats"].notna().any()
    return f"{'Sum rate' if two_users else 'Mutual information'} ({units} per use)"


def legend(ax: Axes, *others: Axes) -> None:
    """Of all these axes, beside the first, where it hides nothing. Each entry stands once."""
    entries: dict[str, Any] = {}
    for each in (ax, *others):
        handles, labels = each.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
        names = sorted(entries, key=lambda name: name in REMARKS)
        ax.legend([entries[name] for name in names], names, borderaxespad=0, frameon=False, **place)


def finish(ax: Axes, results: Results) -> None:
    """Adds the title and the legend."""
    ax.set_title(plain(results.settings.title(finished(results).index, estimator=False)))
    legend(ax)
