"""Divides a file's configurations among figures, so that each can be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .results import Array, Results
from .settings import CHANNEL, ESTIMATOR, FILE_HASH, RATIO, SNR, Settings, of_channel

MOST_CURVES, MOST_VARIANTS, MOST_ROWS = 14, 5, 16
FEW_CURVES = 6  # where each comes with a band, an area or a line of theory


@dataclass(frozen=True)
class Panel:
    rows: pd.Index  # of the summary
    x: str | None = None


def _parts(values: Array) -> list[Array]:
    """The places of each value."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order])) + 1)


def _split(codes: Array, curves: Array, estimator: int, most: int) -> Iterator[Array]:
    """Parts with few enough curves, in all and in the colour of one estimator. `codes` has a row
    for each curve and a number for each setting, 0 where it is absent."""
    own = codes[curves]
    variants = np.bincount(own[:, estimator])
    if variants.max() == 1 or (len(curves) <= most and variants.max() <= MOST_VARIANTS):
        yield curves
        return
    values = 1 + (np.diff(np.sort(own, axis=0), axis=0) > 0).sum(axis=0)
    varying = values > 1
    # A setting that only some estimators have would part those from the rest, and no more.
    usable = varying & own.all(axis=0)
    usable[estimator] = False
    if usable.any() and varying.sum() > 1:
        parts = own[:, np.where(usable, values, np.inf).argmin()]
    elif varying[estimator]:  # the first half of the estimators, and the rest
        names = np.flatnonzero(variants)
        parts = (own[:, estimator] >= names[len(names) // 2]).astype(int)
    else:
        parts = np.arange(len(curves)) // MOST_VARIANTS
    for part in _parts(parts):
        yield from _split(codes, curves[part], estimator, most)


def _of_curves(settings: Settings, table: pd.DataFrame, x: str | None, most: int) -> list[Panel]:
    """Panels for a table with the `curve` and the `family` of each row."""
    if table.empty:
        return []
    table = table.sort_index()
    members = _parts(table["curve"].to_numpy())
    first = [places[0] for places in members]
    text = settings.text.loc[table.index[first]]
    text = text[[key for key in text if key != x and not of_channel(key)]]
    codes = np.transpose([(pd.factorize(text[key])[0] + 1) * (text[key] != "") for key in text])
    return [
        Panel(table.index[np.concatenate([members[curve] for curve in curves])], x)
        for family in _parts(table["family"].to_numpy()[first])
        for curves in _split(codes, family, text.columns.get_loc(ESTIMATOR), most)
    ]


def along(results: Results, rows: pd.Index, x: str, shortest: int = 2) -> list[Panel]:
    """A panel for each family of curves over x."""
    if x not in results.settings.text:
        return []
    curves = results.settings.curves(rows, x)
    return _of_curves(results.settings, curves[curves["length"] >= shortest], x, FEW_CURVES)


def per_point(results: Results, rows: pd.Index) -> list[Panel]:
    """A panel for each channel point, with each configuration as a curve."""
    table = pd.DataFrame({"curve": rows, "family": results.summary.loc[rows, "reference"]})
    return _of_curves(results.settings, table, None, FEW_CURVES)


def swept(results: Results, rows: pd.Index, *, channel_only: bool = False) -> list[str]:
    """The settings that are numbers and differ among these rows. The SNR comes first."""
    settings = results.settings
    keys = [key for key in settings.text if of_channel(key) or not channel_only]
    varying = settings.text.loc[rows, keys].nunique() > 1
    keys = [key for key in keys if varying[key] and key != FILE_HASH]
    keys = [key for key in keys if settings.numbers(rows, key).nunique() > 1]
    return sorted(keys, key=lambda key: (key != SNR, key == RATIO))


def _lists(settings: Settings, rows: pd.Index) -> Iterator[Panel]:
    """A list for each channel point with several rows, and one for all the other points."""
    if rows.empty:
        return
    point = settings.groups(rows, filter(of_channel, settings.text))
    for part in _parts(point.where(point.duplicated(keep=False), -1).to_numpy()):
        for some in np.array_split(part, -(-len(part) // MOST_ROWS)):
            yield Panel(rows[some])


def cover(
    results: Results, rows: pd.Index, keys: Sequence[str], x: str | None, most: int = MOST_CURVES
) -> list[Panel]:
    """Panels that show every row: along x, then along the key with the longest curves, and so on.
    Rows on no curve come last, in panels without an x."""
    settings, panels = results.settings, []

    def rank(key: str, curves: pd.DataFrame) -> tuple[bool, bool, float]:
        length = curves["length"].mean()
        return key == x, key == SNR and length >= 3, length

    for _, channel in rows.to_series().groupby(settings.text.loc[rows, CHANNEL], sort=False):
        left = channel.index
        choices = {key: settings.curves(left, key) for key in keys}
        while True:
            useful = {}
            for key, curves in choices.items():
                shortest = (
                    2 if key == x or of_channel(key) else 3
                )  # two variants read better listed
                new = curves[curves.index.isin(left) & (curves["length"] >= shortest)]
                if len(new):
                    useful[key] = curves[curves["curve"].isin(new["curve"])]
            if not useful:
                break
            key, curves = max(useful.items(), key=lambda item: rank(*item))
            panels += _of_curves(settings, curves, key, most)
            left = left.difference(curves.index)
        panels += _lists(settings, left)
    return panels
