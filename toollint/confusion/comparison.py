"""Choose among models that answered the same messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from toollint.confusion.models import Price
from toollint.confusion.score import Score
from toollint.confusion.statistics import ALPHA, mcnemar
from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.runtime.export.tokens import estimate_tool_tokens

_MESSAGE_TOKENS = 50
_REPLY_TOKENS = 100


@dataclass(frozen=True)
class Standing:
    model: str
    score: Score
    """Its score on the messages that every model answered."""
    failed: int
    cost: float | None
    """Dollars for 1,000 messages."""
    p_value: float
    """From a one-sided exact McNemar test of whether the best model is better than this one."""

    @property
    def worse(self) -> bool:
        return self.p_value < ALPHA


@dataclass(frozen=True)
class ModelRanking:
    standings: list[Standing]
    """The most accurate first."""

    @property
    def contenders(self) -> list[Standing]:
        return [standing for standing in self.standings if not standing.worse]

    @property
    def choice(self) -> Standing:
        """The cheapest contender of known price, or else the most accurate."""
        return min(self.contenders, key=lambda standing: (standing.cost is None, standing.cost or 0))


def cost_per_thousand(price: Price | None, tools: Sequence[ToolSpec]) -> float | None:
    """Estimate the dollars for 1,000 short messages, each sent with all the tools."""
    sent = sum(map(estimate_tool_tokens, tools)) + _MESSAGE_TOKENS
    return None if price is None else 1000 * price.of(sent, _REPLY_TOKENS)


def compare(scores: Mapping[str, Score], costs: Mapping[str, float | None]) -> ModelRanking:
    """Rank on the messages that every model answered, so that none gains by failing on the hard ones."""
    rows = [
        row
        for row in zip(*(score.outcomes for score in scores.values()), strict=True)
        if not any(outcome.failed for outcome in row)
    ]
    if not rows:
        raise InputError("No message was answered by every model. Run again to retry the requests that failed.")
    shared = dict(zip(scores, map(Score, zip(*rows, strict=True)), strict=True))
    ranked = sorted(shared, key=lambda model: -shared[model].correct)

    def standing(model: str) -> Standing:
        pairs = zip(shared[ranked[0]].outcomes, shared[model].outcomes, strict=True)
        leads = [best.correct - own.correct for best, own in pairs]
        p_value = mcnemar(leads.count(1), leads.count(-1))
        return Standing(model, shared[model], scores[model].failed, costs[model], p_value)

    return ModelRanking(list(map(standing, ranked)))
