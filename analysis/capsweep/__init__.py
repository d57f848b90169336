"""Tables and figures from a capsweep result file. The figures are in `capsweep.plots`."""

from .results import Results, load

__all__ = ["Results", "load"]
