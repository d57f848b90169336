"""Which configurations belong on one curve, and the words that tell them apart."""

import re
import zlib
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import pandas as pd

SNR, CHANNEL, INPUT, ESTIMATOR = "snr_db", "channel.name", "input.name", "estimator.name"
PEAK, MEAN, RATIO = "channel.peak", "channel.mean", "channel.peak_to_mean"
FILE, FILE_HASH = "channel.file", "channel.file_hash"
NEGATIVES, EVAL_NEGATIVES = "estimator.negatives", "estimator.eval_negatives"
OWNERS = [CHANNEL, INPUT, ESTIMATOR]  # these choose the defaults of the other settings
LONGEST_VALUE = 32


def of_channel(key: str) -> bool:
    return key == SNR or key.startswith("channel.")


def shorten(text: str, most: int = LONGEST_VALUE) -> str:
    """Cuts long text. A checksum keeps it apart from other text with the same start."""
    if len(text) <= most:
        return text
    return f"{text[: most - 5]}…{zlib.crc32(text.encode()) & 0xFFFF:04x}"


def rounded(text: str) -> str:
    """Six digits of a number that has too many to have been typed. Other text stays."""
    computed = re.fullmatch(r"-?[\d.]{11,}(e[-+]\d+)?", text) and text.count(".") == 1
    return f"{float(text):.6g}" if computed else text


def as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind != "f":
        return cells
    # Twelve digits forgive the rounding in a level that came from snr_db.
    return cells.map({value: f"{value:.12g}" for value in cells.dropna().unique()}).fillna("")


class Settings:
    """The settings of every configuration in a file, as text that is empty where one is absent.

    A setting outside the channel is also left empty where the channel, input and estimator have
    only one value for it, so that defaults do not crowd a legend.
    """

    def __init__(self, parameters: pd.DataFrame, snr_db: pd.Series, definitions: Any) -> None:
        table = parameters.assign(**{SNR: snr_db})
        if PEAK in table and MEAN in table:  # the file holds the peak that the ratio gave
            table[RATIO] = table[PEAK] / table[MEAN]
        if FILE in table:  # a file is its contents, under the name that they first had
            first = table.groupby(FILE_HASH)[FILE].transform("first")
            table[FILE] = first.map(lambda path: PurePath(path).name)
        text = pd.DataFrame({key: as_text(table[key]) for key in table}).astype(object)
        if EVAL_NEGATIVES in text and NEGATIVES in text:  # by default one follows the other
            same = text[EVAL_NEGATIVES] == text[NEGATIVES]
            text.loc[
                same.groupby([text[key] for key in OWNERS]).transform("all"), EVAL_NEGATIVES
            ] = ""
        for key in text:
            owners = [CHANNEL, FILE] if key == FILE_HASH else OWNERS
            if key == FILE_HASH or not (of_channel(key) or key in owners):
                text[key] = text[key].where(text.groupby(owners)[key].transform("nunique") > 1, "")
        self.text = text.loc[:, (text != "").any()]
        # The settings that snr_db stands for, from "snr_db = 10 log10(a), and likewise b".
        self.levels = {
            channel: [f"channel.{name}" for name in re.findall(r"(?:\(|likewise )(\w+)", words)]
            for channel, words in set(zip(text[CHANNEL], definitions, strict=True))
        }

    def numbers(self, rows: pd.Index, key: str) -> pd.Series:
        """NaN where the setting is absent or is no number."""
        return pd.to_numeric(self.text.loc[rows, key], errors="coerce").astype(float)

    def groups(self, rows: pd.Index, keys: Iterable[str]) -> pd.Series:
        """A number for each row, equal where all these settings are."""
        return self.text.loc[rows].groupby([CHANNEL, *set(keys) - {CHANNEL}], sort=False).ngroup()

    def companions(self, channel: str, x: str) -> list[set[str]]:
        """Each set of settings that may change together with x."""
        levels = self.levels[channel]
        moving = {x, *levels} if x == SNR else {x, SNR} if x in levels else {x}
        if MEAN in moving:
            return [moving | {RATIO}, moving | {PEAK}]
        return [moving | {PEAK, RATIO} if moving & {PEAK, RATIO} else moving]

    def curves(self, rows: pd.Index, x: str) -> pd.DataFrame:
        """For the rows that have a number for x, in its order: `x`, their `curve`, its `length`,
        and their `family`, which all curves over the same channel points share."""
        found = []
        at = self.numbers(rows, x).dropna()
        for channel, part in at.groupby(self.text.loc[at.index, CHANNEL]):
            for way, moving in enumerate(self.companions(channel, x)):
                fixed = [key for key in self.text if key not in moving]
                curve = self.groups(part.index, fixed)
                family = self.groups(part.index, filter(of_channel, fixed))
                length = part.groupby(curve).transform("nunique")
                columns = {"x": part, "curve": curve, "family": family, "length": length}
                found.append(pd.DataFrame(columns).assign(way=f"{channel} {way}"))
        if not found:
            return pd.DataFrame(columns=["x", "curve", "family", "length"])
        table = pd.concat(found).sort_values("length", ascending=False, kind="stable")
        table = table[~table.index.duplicated()].sort_index()
        for name in ("curve", "family"):
            table[name] = table.groupby(["way", name], sort=False).ngroup()
        return table.drop(columns="way").sort_values("x", kind="stable")

    def shared(self, rows: Any) -> dict[str, str]:
        """The settings that all these rows have in common."""
        cells = self.text.loc[rows].to_numpy()
        same = (cells == cells[0]).all(axis=0) & (cells[0] != "")
        return dict(zip(self.text.columns[same], cells[0][same], strict=True))

    def name(self, key: str) -> str:
        """The last part of a key, unless another key ends in it too."""
        last = key.rpartition(".")[2]
        return last if sum(k.rpartition(".")[2] == last for k in self.text) == 1 else key

    def title(self, rows: Any, *, estimator: bool = True) -> str:
        values = self.shared(rows)
        return self._phrase({key: values[key] for key in values if estimator or key != ESTIMATOR})

    def legend(self, rows: Any, among: Any, x: str | None = None) -> str:
        """The estimator, and whatever else sets these rows apart from the others but for x."""
        own, said = self.shared(rows), set(self.shared(among)) - {ESTIMATOR}
        if x:
            said |= self.companions(own[CHANNEL], x)[0]
        words = self._phrase({key: own[key] for key in own.keys() - said - {ESTIMATOR}}, own)
        return ", ".join(filter(None, [own[ESTIMATOR], words]))

    def _phrase(self, values: dict[str, str], context: dict[str, str] | None = None) -> str:
        values = dict(values)
        levels = self.levels.get((context or values).get(CHANNEL, ""), [])
        if PEAK in values or (context and PEAK in context):
            values.pop(RATIO, None)
        if SNR in values and values.keys() & levels:  # whichever was typed has fewer digits
            for key in levels if len(values[SNR]) < 8 else [SNR]:
                values.pop(key, None)
        if values.get(INPUT) == "auto":
            del values[INPUT]
        words = []
        for key in sorted(values, key=lambda k: (k != CHANNEL, not of_channel(k), k != SNR, k)):
            value = rounded(values[key])
            if key in (CHANNEL, ESTIMATOR):
                words.append(value)
            elif key in (SNR, INPUT):
                words.append(f"{value} dB" if key == SNR else f"{value} input")
            else:
                value = value.replace(", ", ",") if value.startswith("[") else value
                words.append(f"{self.name(key)}={shorten(value)}")
        return ", ".join(words)
