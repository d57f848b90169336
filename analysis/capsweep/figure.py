"""One panel as a PDF and a PNG."""

from pathlib import Path

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from .gallery import Section
from .panels import Panel
from .plots import STYLE
from .plots.style import legend
from .results import Results

WIDTH = 4.2  # inches, of the axes: the figure grows around them to hold its text


def draw(results: Results, section: Section, panel: Panel) -> Figure:
    part = results.take(panel.rows)
    plots = section.plots(part, panel)
    listed = panel.x is None and section.name in ("capacity", "error")
    if listed:
        lines = max(len(results.settings.legend([row], panel.rows)) for row in panel.rows) // 30 + 1
        height, gap = 0.3 + (0.12 + 0.15 * lines) * len(panel.rows), 0.6
    else:
        height, gap = 3.0 if len(plots) == 1 else 2.0, 0.2
    figure = Figure((WIDTH, (height + gap) * len(plots) - gap))
    FigureCanvasAgg(figure)
    figure.subplots_adjust(0, 0, 1, 1, hspace=gap / height)
    axes = [figure.add_subplot(len(plots), 1, place + 1) for place in range(len(plots))]
    for ax, plot in zip(axes, plots, strict=True):
        plot(ax, part)
    for upper, lower in zip(axes, axes[1:], strict=False):
        lower.set_title("")
        if not listed:
            lower.get_legend().remove()
            legend(upper, lower)
            lower.sharex(upper)
            upper.set_xlabel("")
            upper.tick_params(which="both", labelbottom=False)
    return figure


def save(results: Results, section: Section, panel: Panel, stem: Path) -> None:
    with matplotlib.style.context(["default", STYLE]):
        figure = draw(results, section, panel)
        box = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(0.12)
        figure.savefig(f"{stem}.png", bbox_inches=box)
        figure.savefig(f"{stem}.pdf", bbox_inches=box, metadata={"CreationDate": None})
