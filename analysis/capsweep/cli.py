"""capsweep-report: every figure that a result file supports, and a page that shows them."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from . import figure, gallery, page
from .panels import swept
from .results import Results, load
from .units import PER_NAT, Units

BUDGET = 40  # figures in all, unless the user asks for more


def report(
    results: Results,
    folder: Path,
    units: Units = "nats",
    x: str | None = None,
    most: int | None = None,
) -> Path:
    """Writes at most so many figures of each kind, and returns the path of the page."""
    index = folder / "index.html"
    if index.exists() and page.MARK.encode() not in index.read_bytes()[:200]:
        raise FileExistsError(f"{index} is not a capsweep report: choose another folder with -o")
    folder.mkdir(parents=True, exist_ok=True)
    sections, shown = gallery.sections(results, units, x), []
    counts = gallery.share(sections, BUDGET) if most is None else [most] * len(sections)
    for section, count in zip(sections, counts, strict=True):
        figures = {}
        for place in gallery.choose(results, section.panels, count):
            panel = section.panels[place]
            channel = re.sub(r"\W", "_", results.summary.at[panel.rows[0], "channel"])
            stem = folder / f"{section.name}-{place + 1}-{channel}"
            figure.save(results, section, panel, stem)
            figures[stem] = f"{section.heading}: {results.settings.title(panel.rows)}"
        if figures:
            shown.append((section, figures))
    index.write_text(page.render(results, shown, units), "utf-8")
    return index


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "capsweep-report",
        description="Writes the figures of a result file as PDF and PNG, and index.html with "
        "the figures and tables. The file may be unfinished.",
    )
    add = parser.add_argument
    add("file", type=Path, metavar="OUT.h5")
    add("-o", "--output", type=Path, metavar="DIR", help="default: OUT-report, beside the file")
    add("--units", type=str.lower, choices=PER_NAT, default="nats", help="default: nats")
    add("-x", metavar="SETTING", help="the setting to plot against; default: chosen from the sweep")
    add(
        "--where",
        action="append",
        default=[],
        metavar="SETTING=VALUE",
        help="only these configurations; repeat it for more settings or more values",
    )
    add("--most", type=int, metavar="N", help=f"figures of each kind; default: {BUDGET} in all")
    arguments = parser.parse_args(argv)
    if (arguments.most or 0) < 0:
        parser.error("--most cannot be negative")
    if not all("=" in condition for condition in arguments.where):
        parser.error("--where takes SETTING=VALUE, such as estimator=mine")
    return arguments


def _read(arguments: argparse.Namespace) -> tuple[Results, str | None]:
    results = load(arguments.file)
    wanted: dict[str, list[str]] = {}
    for name, _, value in (condition.partition("=") for condition in arguments.where):
        wanted.setdefault(results.column(name.strip()), []).append(value.strip())
    results = results.select(**wanted)
    x = arguments.x and results.column(arguments.x)
    if x and x not in (keys := swept(results, results.summary.index)):
        raise ValueError(f"-x takes a number that is swept: {', '.join(keys) or 'here, none is'}")
    return results, x


def _fail(error: Exception, code: int) -> int:
    cause = str(error)
    if isinstance(error, OSError) and error.filename:
        cause = f"{error.filename}: {error.strerror}"
    print(f"capsweep-report: {cause}", file=sys.stderr)
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, 1 if the report cannot be written, or 2 for bad input."""
    arguments = _parse(argv)
    try:
        results, x = _read(arguments)
    except (OSError, ValueError) as error:
        return _fail(error, 2)
    for notice in page.notices(results):
        print(f"note: {notice}", file=sys.stderr)
    folder = arguments.output or results.path.with_name(f"{results.path.stem}-report")
    try:
        print(report(results, folder, arguments.units, x, arguments.most))
    except OSError as error:
        return _fail(error, 2 if isinstance(error, FileExistsError) else 1)
    return 0
