"""What requests cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from toollint.confusion.models.endpoints import Endpoint

_SAMPLE_TOKENS = 1000  # Few enough to stay in a model's lowest price tier.


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1_000_000


@dataclass(frozen=True)
class Estimate:
    """Requests still to make, and their cost in dollars, which is None if any price is unknown."""

    calls: int
    cost: float | None

    def __add__(self, other: "Estimate") -> "Estimate":
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        return Estimate(self.calls + other.calls, cost)


def estimate_of(price: Price | None, calls: int, input_tokens: float, output_tokens: float) -> Estimate:
    """Estimate the cost of `calls` requests. The token counts are totals over all of them."""
    if not calls:
        return Estimate(0, 0.0)
    return Estimate(calls, price.of(input_tokens, output_tokens) if price else None)


def price_of(endpoint: Endpoint, own_prices: Mapping[str, tuple[float, ...]]) -> Price | None:
    """Return the user's price, or else the one in the list that genai-prices ships."""
    by_bare_name = {label.partition(":")[2]: price for label, price in own_prices.items()}
    if own := own_prices.get(endpoint.label) or own_prices.get(endpoint.name) or by_bare_name.get(endpoint.name):
        return Price(*own)
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=_SAMPLE_TOKENS, output_tokens=_SAMPLE_TOKENS)
    try:
        listed = calc_price(usage, endpoint.name, provider_id=endpoint.api.vendor)
    except LookupError:
        return None
    scale = 1_000_000 // _SAMPLE_TOKENS
    return Price(float(listed.input_price * scale), float(listed.output_price * scale))
