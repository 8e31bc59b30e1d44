import asyncio
import itertools
import random

import pytest

from toollint import ToolSpec
from toollint.confusion.fixer import ENOUGH_MESSAGES, Fixer, Ruling
from toollint.confusion.models import Answer, Call
from toollint.confusion.queries import Query
from toollint.confusion.score import score
from toollint.confusion.vetting import added_faults
from toollint.core.config import Settings

TOOLS = [ToolSpec("a", "Old.\n\nArgs:\n    key: The key."), ToolSpec("b", "Old."), ToolSpec("c", "Other.")]
OTHER = {"a": "b", "b": "a", "c": "a"}


def messages(tool, count, start=0):
    halves = ("dev", "holdout")
    return [Query(f"{half} {tool} {n}.", tool, split=half) for half in halves for n in range(start, start + count)]


def fix(errs, queries, *, top_up=False, **options):
    """`errs(query, version)` is None for a failed request; version 0 has the original descriptions."""
    prompts, batches = [], itertools.count(1)

    async def run(tools, queries):
        version = int(tools[1].description.removeprefix("New ").replace("Old.", "0"))
        wrong = [(query, errs(query, version)) for query in queries]
        answers = [
            Answer((Call(OTHER[query.tool] if bad else query.tool),), "down" if bad is None else None)
            for query, bad in wrong
        ]
        return score(tools, queries, answers)

    async def rewrite(prompt):
        prompts.append(prompt)
        return "New.\n\nArgs:\n    key: Made up.", f"New {len(prompts)}"

    async def more(pair, existing):
        return [query for tool in pair for query in messages(tool, 5, 100 * next(batches))]

    return asyncio.run(Fixer(run, rewrite, more if top_up else None, **options).fix(TOOLS, queries)), prompts


def rulings(result):
    return [attempt.ruling for pair in result.pairs for attempt in pair.attempts]


def test_a_retry_is_told_counts_and_no_holdout_text():
    twin = Query("HOLDOUT a 0.", "a", split="dev")
    result, prompts = fix(lambda query, version: version < 2, [twin, *messages("a", 6)])
    assert rulings(result) == [Ruling.UNPROVED, Ruling.KEPT]
    assert result.descriptions == {"a": "New.\n\nArgs:\n    key: The key.", "b": "New 2"}
    assert all("dev a 0." in prompt and "holdout" not in prompt.lower() for prompt in prompts)
    assert '"fixed": 0' in prompts[1]


@pytest.mark.parametrize(("attempts", "needed"), [(1, 5), (2, 6), (4, 7)])
def test_alpha_is_split_across_attempts(attempts, needed):
    for count in (needed - 1, needed):
        result, _ = fix(lambda query, version: not version, messages("a", count), attempts=attempts)
        assert rulings(result) == [Ruling.KEPT] * (count == needed)


def test_the_same_words_after_another_conversation_are_another_message():
    follow_ups = [
        Query("Yes.", "a", split=it.split, history=({"role": "user", "content": it.text},)) for it in messages("a", 6)
    ]
    result, prompts = fix(lambda query, version: not version, follow_ups)
    assert (result.before.evaluated, rulings(result)) == (12, [Ruling.KEPT])
    assert "dev a 0." in prompts[0] and "holdout" not in prompts[0]


def test_a_gain_that_is_significant_only_at_the_whole_alpha():
    result, _ = fix(lambda query, version: not version or query.text.endswith("5."), messages("a", 6))
    assert rulings(result) == [Ruling.UNPROVED] * 2
    assert result.pairs[0].attempts[0].p_value == 1 / 32


@pytest.mark.parametrize(("harmed", "ruling"), [(1, Ruling.KEPT), (2, Ruling.HARMS_RELATED)])
def test_related_tools_may_lose_one_message(harmed, ruling):
    queries = messages("a", 8) + messages("c", harmed)
    result, _ = fix(lambda query, version: bool(version) == (query.tool == "c"), queries, attempts=1, pairs=1)
    assert rulings(result) == [ruling]


def test_failed_requests_prove_nothing():
    def errs(query, version):
        return None if version and query.tool == "c" else query.tool == "a" and not version

    assert rulings(fix(errs, messages("a", 8) + messages("c", 4))[0]) == [Ruling.UNANSWERED] * 2


def test_top_up_ends_at_enough_mistakes_or_enough_messages():
    result, _ = fix(lambda query, version: query.tool == "a" and not version, messages("a", 2), top_up=True)
    assert (result.added, rulings(result)) == (20, [Ruling.KEPT])
    result, prompts = fix(lambda query, version: query.text == "dev a 0.", messages("a", 2), top_up=True)
    assert (result.added, prompts) == (ENOUGH_MESSAGES, [])


@pytest.mark.parametrize("count", [5, 30])
@pytest.mark.parametrize("error_rate", [0.1, 0.3, 0.5])
def test_useless_rewrites_are_accepted_at_most_5_percent_of_the_time(error_rate, count):
    """Every description errs at the same rate, afresh on each message: the most room there is for a fluke."""
    rng, queries = random.Random(1), messages("a", count) + messages("b", count)
    results = [fix(lambda query, version: rng.random() < error_rate, queries, top_up=True)[0] for _ in range(500)]
    tried = [result for result in results if rulings(result)]
    accepted = sum(bool(result.descriptions) for result in results)
    assert any(len(rulings(result)) == 2 for result in tried)
    assert count > 5 or any(result.added for result in tried)
    assert accepted <= 0.05 * len(results)
    assert accepted <= 0.05 * sum(len(rulings(result)) for result in tried)


@pytest.mark.parametrize(
    ("text", "fault"),
    [("Find \x1b[2Ja bed.", "U+001B"), ("Find\x08 a bed.", "U+0008"), ("Other.", "same description"), ("Dig.", None)],
)
def test_a_rewrite_that_fails_the_lint_is_refused_untested(text, fault):
    def vet(tools, _):
        return added_faults(tools, {"b": text}, Settings())

    result, prompts = fix(lambda query, version: not version, messages("a", 8), vet=vet)
    assert rulings(result) == ([Ruling.FAILS_LINT] * 2 if fault else [Ruling.KEPT])
    assert not fault or (fault in prompts[1] and not result.descriptions)
