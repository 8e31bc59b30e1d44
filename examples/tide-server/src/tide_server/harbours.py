"""A two-wave model of the tide at made-up harbours. Not for navigation."""

import math
from datetime import datetime, timezone
from enum import Enum

EPOCH = datetime(2000, 1, 1, tzinfo=timezone.utc)
LUNAR_HOURS = 12.4206
SOLAR_HOURS = 12.0


class Harbour(str, Enum):
    GULL_POINT = "gull-point"
    SALT_QUAY = "salt-quay"
    WESTHAVEN = "westhaven"


# Mean level, lunar amplitude and solar amplitude in metres; lag in hours.
CONSTANTS = {
    Harbour.GULL_POINT: (2.9, 1.8, 0.6, 1.5),
    Harbour.SALT_QUAY: (1.6, 0.9, 0.3, 4.0),
    Harbour.WESTHAVEN: (4.4, 3.0, 1.0, 7.25),
}


def height_in_metres(harbour: Harbour, time: datetime) -> float:
    mean, lunar, solar, lag = CONSTANTS[harbour]
    hours = (time.replace(tzinfo=time.tzinfo or timezone.utc) - EPOCH).total_seconds() / 3600 - lag
    return mean + lunar * math.cos(math.tau * hours / LUNAR_HOURS) + solar * math.cos(math.tau * hours / SOLAR_HOURS)
