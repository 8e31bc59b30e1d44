"""Choose among models that answered the same messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from toollint.confusion.models import Price
from toollint.confusion.score import CallVerdict, GradedAnswer, Score
from toollint.confusion.statistics import ALPHA, mcnemar
from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.runtime.export.tokens import estimate_tool_tokens

_MESSAGE_TOKENS = 50
_REPLY_TOKENS = 100
_LEAST_ACCURACY = 0.5


@dataclass(frozen=True)
class Standing:
    model: str
    score: Score
    """Its picks on the messages that count."""
    failed: int
    cost: float | None
    """Dollars for 1,000 messages."""
    p_value: float
    """From a one-sided exact McNemar test of whether the best model is better than this one."""

    @property
    def worse(self) -> bool:
        return self.p_value < ALPHA

    @property
    def usable(self) -> bool:
        return _is_usable(self.score)


@dataclass(frozen=True)
class ModelRanking:
    standings: list[Standing]
    """The usable models first, and the most accurate of them first."""

    @property
    def contenders(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.usable and not standing.worse]

    @property
    def choice(self) -> Standing | None:
        """The cheapest contender of known price, or else the most accurate."""
        return min(self.contenders, key=lambda standing: (standing.cost is None, standing.cost or 0), default=None)


def cost_per_thousand(price: Price | None, tools: Sequence[ToolSpec], score: Score) -> float | None:
    """Estimate the dollars for 1,000 short messages, each sent with as many tools as those that were scored."""
    tokens = {tool.name: estimate_tool_tokens(tool) for tool in tools}
    offers = [tokens if outcome.offered is None else outcome.offered for outcome in score.outcomes]
    sent = sum(tokens[name] for offer in offers for name in offer) / len(offers) + _MESSAGE_TOKENS
    return None if price is None else 1000 * price.of(sent, _REPLY_TOKENS)


def compare(scores: Mapping[str, Score], costs: Mapping[str, float | None]) -> ModelRanking:
    """Rank by whole calls, on the messages that count for every model, so that none gains by failing the hard ones."""
    every = list(zip(*(score.outcomes for score in scores.values()), strict=True))
    if not (rows := [row for row in every if all(map(_counts, row))]):
        raise InputError(f"No message can be used to compare the models. {_why_none_counts(every[0])}")
    shared = dict(zip(scores, map(Score, zip(*rows, strict=True)), strict=True))
    whole = {model: score.of_whole_calls for model, score in shared.items()}
    ranked = sorted(shared, key=lambda model: (not _is_usable(shared[model]), -whole[model].correct))

    def standing(model: str) -> Standing:
        pairs = zip(whole[ranked[0]].outcomes, whole[model].outcomes, strict=True)
        leads = [best.correct - own.correct for best, own in pairs]
        p_value = mcnemar(leads.count(1), leads.count(-1))
        return Standing(model, shared[model], scores[model].failed, costs[model], p_value)

    return ModelRanking(list(map(standing, ranked)))


def _counts(outcome: GradedAnswer) -> bool:
    return not (outcome.failed or outcome.unjudged or outcome.verdict is CallVerdict.NOT_OFFERED)


def _why_none_counts(row: Sequence[GradedAnswer]) -> str:
    if any(outcome.failed for outcome in row):
        return "Run again to retry the requests that failed."
    if any(outcome.unjudged for outcome in row):
        return "The arguments could not be judged. Mend the schemas that `toollint check` reports."
    return "The picker offered no right tool. Raise --pick."


def _is_usable(score: Score) -> bool:
    """A paired test cannot tell that every model is bad, or on few messages that one is, so there is also a floor."""
    whole = score.of_whole_calls
    acting = Score(tuple(outcome for outcome in whole.outcomes if outcome.query.tool))
    return all(part.accuracy >= _LEAST_ACCURACY for part in (whole, acting) if part.evaluated)
