"""One function a plot. Each draws on the axis that it is given.

Most take the results, narrowed with `Results.select`, and draw a curve for each combination of the
settings that are left. Those of an input take a job's row as well.
"""

from .estimates import capacity, error
from .inputs import constellation, histogram, mass_points
from .limits import bias, variance
from .region import rate_region
from .style import COLOURS, STYLE
from .training import growth, traces

__all__ = [
    "COLOURS",
    "STYLE",
    "bias",
    "capacity",
    "constellation",
    "error",
    "growth",
    "histogram",
    "mass_points",
    "rate_region",
    "traces",
    "variance",
]
