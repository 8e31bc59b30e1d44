"""Ask real models. The providers' libraries are imported only when an answer is not in the cache."""

from toollint.confusion.models.client import Models, Progress, open_models
from toollint.confusion.models.errors import ModelError, QuotaError
from toollint.confusion.models.prices import Estimate, Price
from toollint.confusion.models.turns import Answer, Call, Turn

__all__ = [
    "Answer",
    "Call",
    "Estimate",
    "ModelError",
    "Models",
    "Price",
    "Progress",
    "QuotaError",
    "Turn",
    "open_models",
]
