import math
import random

import harness
import numpy as np
import pandas as pd
import pytest
from capsweep import gallery, panels, plots
from capsweep.plots import region
from capsweep.settings import Settings
from matplotlib.figure import Figure


def drawn(plot, *arguments, **options):
    ax = Figure().subplots()
    plot(ax, *arguments, **options)
    return ax, {line.get_label(): line for line in ax.lines}


def test_capacity_in_bits_lies_on_the_closed_form(results):
    part = results.select(channel="awgn", dim=1)
    ax, lines = drawn(plots.capacity, part, units="bits")
    assert {"mine", "smile, tau=1", "smile, tau=5"} < lines.keys()
    snr_db, capacity = lines["capacity"].get_data()
    np.testing.assert_allclose(capacity, np.log2(1 + 10 ** (snr_db / 10)) / 2)
    means = part.select(tau=5).jobs.groupby("snr_db")["estimate_nats"].mean()
    np.testing.assert_allclose(lines["smile, tau=5"].get_ydata(), means / math.log(2))
    assert lines["smile, tau=1"].get_color() == lines["smile, tau=5"].get_color()
    assert "bits" in ax.get_ylabel() and ax.get_xlabel() == "SNR (dB)"


def test_the_two_errors_add_up_to_the_bias(results):
    part = results.select(channel="optical")
    errors = [drawn(plots.error, part, part=p)[1]["known_prior"] for p in ("estimator", "input")]
    total = sum(line.get_ydata() for line in errors)
    np.testing.assert_allclose(total, part.summary["bias_nats"])


def test_a_peak_that_follows_the_mean_is_one_curve(results):
    ax, lines = drawn(plots.capacity, results.select(channel="optical"))
    assert list(lines["known_prior"].get_xdata()) == [0, 1, 2]
    assert ax.get_title() == "optical, peak_to_mean=3"


def test_variance_in_bits_has_the_floor_of_theory(results):
    ax, _ = drawn(plots.variance, results.select(dim=2, batch=16), units="bits")
    floor = next(line for line in ax.lines if line.get_linestyle() == ":")
    bits, variance = floor.get_data()
    np.testing.assert_allclose(bits, np.log2(1 + 10 ** np.array([0, 0.6])))
    np.testing.assert_allclose(variance, (2**bits - 1) / (16 * 7) / math.log(2) ** 2)


def test_the_gaussian_rate_region_is_the_pentagon(results):
    _, lines = drawn(plots.rate_region, results.select(channel="gaussian_mac"), units="bits")
    total = math.log2(5) / 2
    corners = [(0, 0.5), (total - 0.5, 0.5), (1, total - 1), (1, 0)]
    np.testing.assert_allclose(lines["capacity region"].get_xydata(), corners)


def test_time_sharing_leaves_out_a_pentagon_that_it_covers():
    rates = [(2, 0.1, 2), (0.1, 2, 2), (0.5, 0.5, 0.8)]
    hull = region._hull([corner for three in rates for corner in region._corners(*three)])
    np.testing.assert_allclose(hull, [(0, 2), (2, 0)])


def test_every_estimator_has_its_own_colour():
    lines = harness.capsweep("list", "estimators").stdout.splitlines()
    names = {line.split(":")[0].strip() for line in lines if line[:2] == "  " and line[2] != " "}
    assert names - {"train", "eval"} == plots.COLOURS.keys()
    assert len(set(plots.COLOURS.values())) == len(plots.COLOURS)


def test_choosing_reaches_every_channel(results):
    each = [panels.Panel(pd.Index([row])) for row in results.summary.index]
    chosen = gallery.choose(results, each, 8)
    assert len(set(chosen)) == 8
    assert set(results.summary["channel"][chosen]) == set(results.summary["channel"])


@pytest.mark.parametrize("seed", range(8))
def test_panels_show_every_configuration_and_never_mix_two(results, seed):
    rng = random.Random(seed)
    axes = {
        "channel.name": ["poisson"],
        "channel.mean": [1.0, 10.0, 100.0],
        "channel.dark": [0.0, 3.0],
        "input.name": ["auto", "ndt"],
        "estimator.name": ["mine", "nwj", "dv"],
        "estimator.hidden": [f"[{width}]" for width in range(1, rng.randint(2, 9))],
        "train.steps": [100.0, 200.0],
    }
    rows = [{key: rng.choice(axes[key]) for key in axes} for _ in range(rng.randint(1, 150))]
    table = pd.DataFrame(rows).drop_duplicates(ignore_index=True)
    definitions = ["snr_db = 10 log10(mean)"] * len(table)
    settings = Settings(table, 10 * np.log10(table["channel.mean"]), definitions)
    fake = type(results)(
        **{**{f: None for f in results.__dataclass_fields__}, "settings": settings}
    )
    found = panels.cover(fake, table.index, panels.swept(fake, table.index), None)
    assert {row for panel in found for row in panel.rows} == set(table.index)
    for panel in found:
        moving = "channel.mean" if panel.x == "snr_db" else panel.x
        ids = settings.curves(panel.rows, panel.x)["curve"] if panel.x else panel.rows
        curves = [part for _, part in table.loc[panel.rows].groupby(ids)]
        assert len(curves) <= panels.MOST_ROWS
        assert len({settings.legend(c.index, panel.rows, panel.x) for c in curves}) == len(curves)
        for curve in curves:
            assert set(curve.columns[curve.nunique() > 1]) <= {moving}
