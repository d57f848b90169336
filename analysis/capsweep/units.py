"""The file holds nats. Figures and tables may show bits."""

import math
from typing import Literal, TypeAlias

Units: TypeAlias = Literal["nats", "bits"]
PER_NAT = {"nats": 1.0, "bits": 1 / math.log(2)}
