"""The figures that a file supports."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from . import plots
from .panels import FEW_CURVES, Panel, along, cover, per_point, swept
from .plots.limits import COUNTS
from .plots.region import WEIGHT
from .results import Results
from .units import Units

LEARNED_INPUTS = ("auto", "grid", "density", "ndt")
Plot = Callable[..., None]  # takes an axis and the results


@dataclass(frozen=True)
class Section:
    name: str
    heading: str
    caption: str
    panels: list[Panel]
    plots: Callable[[Results, Panel], list[Plot]]  # one axis each, from the top


def sections(results: Results, units: Units, x: str | None = None) -> list[Section]:
    """Every kind of figure, with all the panels that the file has for it. x is the setting to
    prefer on a horizontal axis."""
    summary = results.summary[results.summary["done"] > 0]
    done, typical = results.done, results.typical_jobs()
    typical = typical[typical["configuration"].isin(summary.index)]
    job_of = dict(zip(typical["configuration"], typical.index, strict=True))

    def having(jobs: pd.DataFrame, mask: object) -> pd.Index:
        return summary.index[summary.index.isin(jobs["configuration"][mask])]

    def errors(part: Results, panel: Panel) -> list[Plot]:
        # A fixed input that is the optimal one has no error to draw.
        inexact = (part.summary["input_error_nats"].abs() > 1e-12).any()
        known = ["estimator", "input"] if inexact else ["estimator"]
        return [partial(plots.error, x=panel.x, units=units, part=p) for p in known]

    def of_job(plot: Plot) -> Callable[[Results, Panel], list[Plot]]:
        return lambda _, panel: [partial(plot, job=job_of[panel.rows[0]])]

    def each(rows: pd.Index) -> list[Panel]:
        return [Panel(rows[i : i + 1]) for i in range(len(rows))]

    estimates = cover(results, summary.index, swept(results, summary.index), x)
    scored = summary["estimator_error_nats"].notna()
    learns = summary["input.name"].isin(LEARNED_INPUTS)
    fixed = summary.index[~learns & (summary.get("input.shaping", "") != "true")]
    second = results.mass_points["position"][typical.index, 0, 1]
    one_user = typical["rate1_nats"].isna()
    planar = having(typical, np.isfinite(second) & one_user)
    unlabelled = ~typical["reference"].isin(results.labels["reference"])
    atoms = having(typical, (typical["points"] > 0) & one_user & unlabelled).difference(fixed)
    moving = [
        Panel(curve.index, panel.x)
        for panel in cover(results, atoms, swept(results, atoms, channel_only=True), x)
        if panel.x
        for _, curve in results.settings.curves(panel.rows, panel.x).groupby("curve")
    ]
    probed = having(done, done["batch_bias_nats"].notna()).intersection(fixed)
    by_count = [panel for key in COUNTS for panel in along(results, probed, key)]
    by_mi = cover(results, probed, swept(results, probed, channel_only=True), x, FEW_CURVES)
    trained = having(done, np.isfinite(results.traces["estimate_nats"][done.index]).any(axis=1))
    grown = having(done, np.isfinite(results.growth["estimate_nats"][done.index, 0]))
    two_users = summary.index[summary["rate1_nats"].notna()]
    if "estimator.critic" in summary:  # nothing is trained
        trained = trained.difference(summary.index[summary["estimator.critic"] == "exact"])
    return [
        Section(
            "capacity",
            "Capacity",
            "Means across seeds, with their 95% intervals. A ring marks a configuration with a "
            "flagged job; the table names the flag.",
            estimates,
            lambda _, panel: [partial(plots.capacity, x=panel.x, units=units)],
        ),
        Section(
            "error",
            "Error",
            "The estimator error is the estimate − the exact mutual information of the input. "
            "Its bars are the 95% interval of the evaluation's noise. The input error is that "
            "information − the capacity.",
            [panel for panel in estimates if scored[panel.rows].any()],
            errors,
        ),
        Section(
            "traces",
            "Training",
            "The estimate on training batches: the mean across seeds, in a band from the lowest "
            "seed to the highest. The reported estimate comes from fresh samples instead.",
            per_point(results, trained),
            lambda *_: [partial(plots.traces, units=units)],
        ),
        Section(
            "histogram",
            "Inputs",
            "The input of the seed with the median estimate.",
            each(summary.index.intersection(list(job_of)).difference(fixed).difference(planar)),
            of_job(plots.histogram),
        ),
        Section(
            "constellation",
            "Constellations",
            "The seed with the median estimate. A point's area is its probability.",
            each(planar),
            of_job(plots.constellation),
        ),
        Section(
            "mass_points",
            "Mass points",
            "The seed with the median estimate. A point's area grows with its probability, and "
            "points below 0.001 are left out.",
            moving,
            lambda _, panel: [partial(plots.mass_points, x=panel.x)],
        ),
        Section(
            "growth",
            "Growth",
            "The estimate of each seed as points are added, with its standard error.",
            per_point(results, grown),
            lambda *_: [partial(plots.growth, units=units)],
        ),
        *(
            Section(
                name,
                heading,
                "The frozen estimator on batches of the training size, for a fixed input: means "
                "across seeds. Dotted lines are the theory for the exact critic: DV's bias to "
                "first order, InfoNCE's ceiling, and the floor (e^I − 1)/M under the variance.",
                panels,
                lambda _, panel: [
                    partial(plot, x=panel.x, units=units) for plot in (plots.bias, plots.variance)
                ],
            )
            for name, heading, panels in (
                (
                    "bias_by_mi",
                    "Bias and variance against the true MI",
                    [panel for panel in by_mi if panel.x],
                ),
                ("bias_by_count", "Bias and variance against the count", by_count),
            )
        ),
        Section(
            "rate_region",
            "Rate region",
            "Each weight gives a pentagon, from the mean rates across seeds. Markers are its "
            "corners, and the line encloses what sharing time among them reaches.",
            along(results, two_users, WEIGHT, shortest=1),
            lambda *_: [partial(plots.rate_region, units=units)],
        ),
    ]


def share(found: list[Section], budget: int) -> list[int]:
    """How many figures of each kind keep within the budget. Capacity has three shares."""
    wanted = [len(section.panels) for section in found]
    weights = np.array([3 if section.name == "capacity" else 1 for section in found])
    offers = (np.minimum(wanted, n * weights) for n in range(budget, -1, -1))
    return next([int(n) for n in offer] for offer in offers if offer.sum() <= budget)


def choose(results: Results, panels: list[Panel], most: int) -> list[int]:
    """The places of at most so many panels: every channel in turn, and spread evenly in each."""
    channels = pd.Series(results.summary["channel"][[panel.rows[0] for panel in panels]].to_numpy())
    turns = channels.groupby(channels).cumcount().sort_values(kind="stable").index[:most]
    places: list[int] = []
    for channel, count in channels[turns].value_counts().items():
        own = channels.index[channels == channel]
        places += list(own[np.linspace(0, len(own) - 1, count).round().astype(int)])
    return sorted(places)
