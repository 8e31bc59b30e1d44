"""Run the fixer with real models."""

from collections.abc import Callable, Sequence
from functools import partial

from pydantic import BaseModel

from toollint.confusion import generate
from toollint.confusion.fixer import ENOUGH_MESSAGES, Fixer, Pair
from toollint.confusion.models import Estimate, Models
from toollint.confusion.queries import Query
from toollint.confusion.score import Score
from toollint.confusion.subject import Subject
from toollint.confusion.vetting import added_faults
from toollint.core.config import Settings
from toollint.fixes.prose import Frame
from toollint.runtime import ToolSpec

_MESSAGES_PER_TOP_UP = 20
_REQUESTS_PER_TOP_UP = 2
"""One writes the messages, and one labels them."""


class Rewrite(BaseModel):
    first_description: str
    second_description: str


def fixer_for(
    models: Models,
    subject: Subject,
    settings: Settings,
    *,
    pairs: int,
    attempts: int,
    keep_messages: Callable[[Sequence[Query]], None] | None,
    before_spending: Callable[[int], None],
) -> Fixer:
    """Build a `Fixer`. `keep_messages` lets it generate more. `before_spending` gets each step's request count."""
    model = models.settings.model

    async def run(tools: Sequence[ToolSpec], queries: Sequence[Query]) -> Score:
        before_spending(models.estimate(model, tools, subject.turns(queries, tools)).calls)
        return await subject.measure(models, model, queries, tools)

    async def rewrite(prompt: str) -> tuple[str, str]:
        before_spending(models.estimate_generation([prompt], Rewrite).calls)
        answer = await models.generate(prompt, Rewrite)
        return answer.first_description, answer.second_description

    async def top_up(pair: Pair, known: Sequence[Query]) -> Sequence[Query]:
        before_spending(_REQUESTS_PER_TOP_UP)
        added = await generate.contrast_queries(models, subject.tools, pair, _MESSAGES_PER_TOP_UP, known)
        if keep_messages:
            keep_messages(added)
        return added

    frames = {name: Frame.of(entry) for name, entry in subject.entries.items()}
    return Fixer(
        run,
        rewrite,
        top_up if keep_messages else None,
        pairs,
        attempts,
        frames,
        partial(added_faults, settings=settings),
    )


def ceiling(models: Models, subject: Subject, fixer: Fixer, messages: int) -> Estimate:
    """Return an upper estimate of the requests and cost of fixing, after the first `messages` are scored."""
    added = fixer.pairs * ENOUGH_MESSAGES if fixer.top_up else 0
    # Each attempt sends the holdout half again, and a kept attempt sends the other half too.
    choices = added + fixer.pairs * (fixer.attempts + 1) * (messages + added + 1) // 2
    generations = fixer.pairs * fixer.attempts + _REQUESTS_PER_TOP_UP * added // _MESSAGES_PER_TOP_UP
    choosing = models.estimate(models.settings.model, subject.tools, subject.dearest_turns(generate.stand_ins(choices)))
    return choosing + models.estimate_generation(generate.stand_ins(generations, length=4000), Rewrite)
