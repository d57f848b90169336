"""Divides a file's configurations among figures, so that each can be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from .results import Results
from .settings import CHANNEL, ESTIMATOR, FILE_HASH, RATIO, SNR, Settings, of_channel

MOST_CURVES, MOST_VARIANTS, MOST_ROWS = 14, 5, 16
FEW_CURVES = 6  # where each comes with a band, an area or a line of theory


@dataclass(frozen=True)
class Panel:
    rows: pd.Index  # of the summary
    x: str | None = None


def split(settings: Settings, curve: pd.Series, most: int) -> Iterator[pd.Index]:
    """Parts with few enough curves, in all and in the colour of one estimator."""
    rows = curve.index
    variants = curve.groupby(settings.text.loc[rows, ESTIMATOR]).nunique()
    if variants.max() == 1 or (variants.sum() <= most and variants.max() <= MOST_VARIANTS):
        yield rows
        return
    text = settings.text.loc[rows].drop(columns=ESTIMATOR)
    counts = text.nunique()[text.groupby(curve).nunique().max() == 1]
    counts = counts[counts > 1]
    # A setting that only some estimators have would part those from the rest, and no more.
    common = counts[(text[counts.index] != "").all()]
    if len(common) and (len(counts) > 1 or len(variants) > 1):
        parts = text[common.idxmin()]
    else:
        parts = pd.factorize(curve)[0] // MOST_VARIANTS
    for _, part in curve.groupby(parts, sort=False):
        yield from split(settings, part, most)


def _of_curves(settings: Settings, curves: pd.DataFrame, x: str, most: int) -> list[Panel]:
    families = curves.sort_index().groupby("family")["curve"]
    return [Panel(rows, x) for _, curve in families for rows in split(settings, curve, most)]


def along(results: Results, rows: pd.Index, x: str, shortest: int = 2) -> list[Panel]:
    """A panel for each family of curves over x."""
    if x not in results.settings.text:
        return []
    curves = results.settings.curves(rows, x)
    return _of_curves(results.settings, curves[curves["length"] >= shortest], x, FEW_CURVES)


def per_point(results: Results, rows: pd.Index) -> list[Panel]:
    """A panel for each channel point, with each configuration as a curve."""
    points = rows.to_series().groupby(results.summary.loc[rows, "reference"])
    return [
        Panel(part) for _, point in points for part in split(results.settings, point, FEW_CURVES)
    ]


def swept(results: Results, rows: pd.Index, *, channel_only: bool = False) -> list[str]:
    """The settings that are numbers and differ among these rows. The SNR comes first."""
    settings = results.settings
    keys = [key for key in settings.text if of_channel(key) or not channel_only]
    varying = settings.text.loc[rows, keys].nunique() > 1
    keys = [key for key in keys if varying[key] and key != FILE_HASH]
    keys = [key for key in keys if settings.numbers(rows, key).nunique() > 1]
    return sorted(keys, key=lambda key: (key != SNR, key == RATIO))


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
                new = curves[curves.index.isin(left) & (curves["length"] > 1)]
                if len(new):
                    useful[key] = curves[curves["curve"].isin(new["curve"])]
            if not useful:
                break
            key, curves = max(useful.items(), key=lambda item: rank(*item))
            panels += _of_curves(settings, curves, key, most)
            left = left.difference(curves.index)
        panels += [Panel(left[i : i + MOST_ROWS]) for i in range(0, len(left), MOST_ROWS)]
    return panels
