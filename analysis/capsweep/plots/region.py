"""The rate region of two users."""

import numpy as np
from matplotlib.axes import Axes

from ..results import Results
from ..units import PER_NAT, Units
from . import style

WEIGHT = "channel.weight"
Point = tuple[float, float]


def _corners(rate1: float, rate2: float, total: float) -> list[Point]:
    """The outline of R1 <= rate1, R2 <= rate2, R1 + R2 <= total, from axis to axis."""
    rate1, rate2 = (max(0, min(rate, total)) for rate in (rate1, rate2))
    total = min(max(total, 0), rate1 + rate2)
    return [(0, rate2), (total - rate2, rate2), (rate1, total - rate1), (rate1, 0)]


def _hull(points: list[Point]) -> list[Point]:
    """The outline of what sharing time among these rate pairs reaches."""
    hull: list[Point] = []
    for x, y in sorted(set(points), key=lambda point: (point[0], -point[1])):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            hull.pop()
        hull.append((x, y))
    return hull


def rate_region(ax: Axes, results: Results, units: Units = "nats") -> None:
    """The corners of each weight's pentagon, and their convex hull."""
    scale, rows = PER_NAT[units], style.finished(results)
    if rows["rate1_nats"].isna().any():
        raise ValueError("a rate region needs a channel with two users")
    for curve in style.curves(results, WEIGHT):
        rates = curve.rows[["rate1_nats", "rate2_nats", "mean_nats"]].to_numpy() * scale
        pentagons = np.array([_corners(*three) for three in rates])
        x, y = np.array(_hull([(a, b) for a, b in pentagons.reshape(-1, 2)])).T
        ax.plot(x, y, label=curve.label, **curve.line)
        ax.fill_between(x, y, color=curve.colour, alpha=0.08, lw=0)
        ax.plot(*pentagons[:, 1:3].reshape(-1, 2).T, curve.marker, color=curve.colour)
    reach = 1.12 * ax.dataLim.get_points().max()
    for _, family in style.positions(results, WEIGHT).groupby("family"):
        row = rows.loc[family.index[0]]
        lower, upper = row["capacity_lower_nats"] * scale, row["capacity_upper_nats"] * scale
        if row["channel"] == "gaussian_mac":
            alone = [np.log1p(row[f"channel.power{user}"]) / 2 * scale for user in (1, 2)]
            outline = np.array(_corners(alone[0], alone[1], upper)).T
            ax.plot(*outline, "k", lw=0.8, label="capacity region", zorder=2.5)
            reach = max(reach, 1.12 * max(alone))
        elif np.isfinite(upper):
            band = [0, lower, upper, 0], [lower, 0, 0, upper]
            ax.fill(*band, fc=style.BAND, ec="k", lw=0.5, label="sum capacity bounds", zorder=0.9)
            reach = max(reach, 0.6 * upper)
    ax.set(xlim=(0, reach), ylim=(0, reach), aspect="equal")
    ax.set_xlabel(f"Rate of user 1 ({units} per use)")
    ax.set_ylabel(f"Rate of user 2 ({units} per use)")
    style.finish(ax, results)
