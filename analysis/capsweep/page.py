"""The report as one HTML page that needs no other file."""

import base64
import struct
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from .gallery import Section
from .results import Results
from .settings import CHANNEL, ESTIMATOR, INPUT, RATIO, SNR, as_text, rounded, shorten
from .units import PER_NAT, Units

MARK = '<meta name="generator" content="capsweep-report">'
MOST_ROWS = 2000
STATUSES = ("done", "pending", "diverged", "crashed")
FIGURES = {
    "mean_nats": "estimate",
    "ci95_low_nats": "95% from",
    "ci95_high_nats": "95% to",
    "capacity_lower_nats": "capacity ≥",
    "capacity_upper_nats": "capacity ≤",
    "estimator_error_nats": "estimator error",
    "input_error_nats": "input error",
    "rate1_nats": "rate 1",
    "rate2_nats": "rate 2",
}


def notices(results: Results) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    jobs, done = results.jobs, results.done
    counts = jobs["status"].value_counts()
    if pending := counts.get("pending", 0):
        yield f"The sweep is unfinished: {pending:,} of {len(jobs):,} jobs are still to run."
    if failed := counts.get("diverged", 0) + counts.get("crashed", 0):
        yield f"Jobs that diverged or crashed, and are in no mean: {failed:,}."
    if (behind := len(done) - results.summary["done"].sum()) > 0:
        yield (
            f"Finished jobs that the file's means do not have yet: {behind:,}. "
            "`capsweep run` adds them, and `capsweep summary` shows them now."
        )
    if len(versions := sorted(done["code_version"].unique())) > 1:
        yield f"The jobs come from several versions of capsweep: {', '.join(versions)}."


def _table(table: pd.DataFrame, command: str) -> Iterator[str]:
    table = table.loc[:, (table != "").any()]
    yield '<div class="scroll"><table><thead><tr>'
    yield "".join(f"<th>{escape(name)}</th>" for name in table) + "</tr></thead>"
    for row in table.head(MOST_ROWS).to_numpy():
        yield "<tr>" + "".join(f"<td>{escape(str(cell))}</td>" for cell in row) + "</tr>"
    yield "</table></div>"
    if len(table) > MOST_ROWS:
        yield f"<p>The first {MOST_ROWS:,} of {len(table):,} rows. "
        yield f"<code>capsweep {command}</code> prints them all.</p>"


def _channel(results: Results, rows: pd.DataFrame, units: Units) -> Iterator[str]:
    points = results.references.loc[rows["reference"].unique()]
    first = points.iloc[0]
    yield f"<h3>{escape(first['channel'])}</h3>"
    law = "; ".join(filter(None, [first["equation"], first["snr_definition"]]))
    yield from (f"<p>{escape(words)}</p>" for words in [law, *points["note"].unique()] if words)
    settings = results.settings
    text = settings.text.loc[rows.index].drop(columns=[CHANNEL, INPUT, ESTIMATOR])
    # Unlike a legend, the table says so where two estimators had different budgets.
    for key in rows:
        if key.startswith(("train.", "eval.")) and rows[key].nunique(dropna=False) > 1:
            text[key] = as_text(rows[key])
    table = rows[["input", "estimator"]].copy()
    for key in sorted(text.columns.drop(RATIO, errors="ignore"), key=SNR.__ne__):
        # A constant may be called anything, so it keeps its prefix where it would be mistaken.
        name = settings.name(key)
        name = key if name in (*table, *STATUSES, *FIGURES.values(), "flags") else name
        table[name] = text[key].map(lambda value: shorten(rounded(value), 60))
    for status in STATUSES:
        table[status] = rows[status].map(
            lambda n, status=status: n if n or status == "done" else ""
        )
    for column, heading in FIGURES.items():
        values = rows[column] * PER_NAT[units]
        digits = "{:.4f}" if not values.abs().max() < 0.01 else "{:.3g}"
        table[heading] = values.map(digits.format).where(values.notna(), "")
    yield from _table(table.assign(flags=rows["flags"]), "summary")


def _figure(stem: Path, title: str) -> str:
    png = Path(f"{stem}.png").read_bytes()
    width, height = (pixels * 0.46 for pixels in struct.unpack(">II", png[16:24]))
    links = " ".join(
        f'<a href="{quote(stem.name)}.{end}">{end.upper()}</a>' for end in ("pdf", "png")
    )
    return (
        f'<figure><img alt="{escape(title)}" width="{width:.0f}" height="{height:.0f}" '
        f'src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        f"<figcaption>{escape(stem.name)} {links}</figcaption></figure>"
    )


def _body(
    results: Results, shown: list[tuple[Section, dict[Path, str]]], units: Units
) -> Iterator[str]:
    yield f"<p>{escape(results.path.name)}: {len(results.done):,} of {len(results.jobs):,} jobs "
    yield f"done. Information is in {units} per channel use.</p>"
    for notice in notices(results):
        yield f'<p class="notice">{escape(notice)}</p>'
    failed = results.jobs[results.jobs["status"].isin(STATUSES[2:])]
    links = {section.name: section.heading for section, _ in shown} | {"tables": "Tables"}
    links |= {"failed": "Failed jobs"} if len(failed) else {}
    links |= {"sweeps": "Sweep files"}
    yield "<nav>" + "".join(f'<a href="#{to}">{name}</a>' for to, name in links.items()) + "</nav>"
    for section, figures in shown:
        yield f'<h2 id="{section.name}">{section.heading}</h2><p>{escape(section.caption)}</p>'
        if len(figures) < len(section.panels):
            yield f"<p>Showing {len(figures)} of {len(section.panels):,} figures. "
            yield "<code>--where</code> picks others, and <code>--most</code> draws more.</p>"
        yield '<div class="figures">'
        yield from (_figure(stem, title) for stem, title in figures.items())
        yield "</div>"
    yield '<h2 id="tables">Tables</h2><p>One row a configuration, across its seeds.</p>'
    for _, rows in results.summary.groupby("channel", sort=False):
        yield from _channel(results, rows, units)
    if len(failed):
        names = {row: results.settings.title([row]) for row in set(failed["configuration"])}
        table = failed[["id", "configuration", "seed", "status", "cause"]]
        yield '<h2 id="failed">Failed jobs</h2>'
        yield from _table(table.assign(configuration=table["configuration"].map(names)), "export")
    yield '<h2 id="sweeps">Sweep files</h2>'
    for name, text in results.sweeps[["name", "text"]].to_numpy():
        yield f"<details><summary>{escape(name)}</summary><pre>{escape(text)}</pre></details>"


def render(results: Results, shown: list[tuple[Section, dict[Path, str]]], units: Units) -> str:
    """`shown` has each section's saved figures, by their path without an ending, with titles."""
    title = escape(shorten(", ".join(results.sweeps["name"].unique()), 200))
    css = files("capsweep").joinpath("page.css").read_text("utf-8")
    head = [
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">{MARK}',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>\n{css}</style></head><body><h1>{title}</h1>",
    ]
    return "\n".join([*head, *_body(results, shown, units), "</body></html>\n"])
