"""Rank a source's tools for a message, and take the best that fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toollint.core.errors import InputError
from toollint.picker.embedders import AUTO as AUTO
from toollint.picker.embedders import EmbedderChoice, model_of
from toollint.picker.history import Turn, turns_of
from toollint.picker.scoring import Ranking, Scorer
from toollint.picker.search import DEFAULT_NAME, FOUND_BY_A_SEARCH, SearchContract
from toollint.picker.small_talk import is_small_talk
from toollint.runtime import Contract, ToolSpec
from toollint.runtime.errors import suggestion
from toollint.runtime.export.names import stand_ins
from toollint.runtime.export.providers import export_tools
from toollint.runtime.export.tokens import estimate_tool_tokens
from toollint.runtime.lists.objects import specs_of
from toollint.runtime.spec import Json
from toollint.sources.protocol import ToolSource

_BUDGET_REACH = 4
"""How many times `k` to look down the ranking for tools that fit. Tools further down may fit, but are irrelevant."""
_SEARCHES_KEPT = 4


@dataclass(frozen=True)
class Match:
    """A tool, and why it was picked. Scores compare only within one query."""

    tool: ToolSpec
    score: float
    lexical: float
    """The BM25 score of the message alone."""
    semantic: float | None
    """The cosine of the message alone, or None without an embedder."""
    tokens: int
    """An estimate of what the definition costs in a request."""


class Selection(list[ToolSpec]):
    """The picked tools, best first, and then those that are always offered."""

    def __init__(self, tools: Iterable[ToolSpec] = (), among: Sequence[str] = ()) -> None:
        super().__init__(tools)
        self._among = among

    def export(self, target: str, *, strict: bool = False) -> list[Json]:
        """Return the list to pass to a provider's SDK. The targets are those of `Contract.export`.

        Raises:
            ExportRefused: The target cannot take some of the tools. The message gives every reason.
        """
        export = export_tools(self, target, strict=strict, among=self._among)
        return export.checked(f"to {target}", "Change these tools, or choose another target.")


class ToolPicker:
    """An index of the tools that a source, a loaded contract or a list of `ToolSpec`s holds now.

    It keeps nothing of a conversation that could change a result, so one picker serves any number of them.

    Args:
        embedder: An object with `embed(texts)` or a function, giving a vector for each text; a model's folder; or
            None for words alone. The default uses all-MiniLM-L6-v2 if the `semantic` extra is installed.
        examples: By a tool's name, queries that it should answer. They never reach the model.
        always: The names of tools that every selection holds, besides its `k`.
        search: Whether every selection also holds `search_tools`, or another name for that tool.
        skip_small_talk: Whether to pick nothing for a message that is only a greeting or thanks.
        cache: Whether to keep the tools' vectors in the user's cache folder, or another folder for them.
    """

    def __init__(
        self,
        source: ToolSource | Contract | Iterable[ToolSpec],
        *,
        embedder: EmbedderChoice = AUTO,
        examples: Mapping[str, Sequence[str]] | None = None,
        always: Iterable[str] = (),
        search: bool | str = False,
        skip_small_talk: bool = False,
        cache: bool | str | Path = True,
    ) -> None:
        self._tools = specs_of(source, "ToolPicker")
        names = [tool.name for tool in self._tools]
        queries = _checked_examples(examples or {}, names)
        fixed = dict.fromkeys([always] if isinstance(always, str) else always)
        _check_known("always", fixed, names)
        self._always = [names.index(name) for name in fixed]
        self._search = SearchContract(_search_name(search, names), self._found_as_sent) if search else None
        self._names = [*names, *(tool.name for tool in self._search or ())]
        self._stand_ins = stand_ins(self._names)
        self._originals = {sent: name for name, sent in self._stand_ins.items()} | {name: name for name in self._names}
        self._skips_small_talk = skip_small_talk
        semantic = None
        if self._tools and (model := model_of(embedder)):
            from toollint.picker.semantic import SemanticIndex
            from toollint.picker.store import VectorStore

            folder = None if isinstance(cache, bool) or not cache else Path(cache).expanduser()
            store = VectorStore(model.cache_key, folder) if cache and model.cache_key else None
            semantic = SemanticIndex(self._tools, queries, model, store)
        self._scorer = Scorer(self._tools, queries, semantic)

    @property
    def tools(self) -> list[ToolSpec]:
        """Every tool, in the source's order."""
        return list(self._tools)

    @property
    def search(self) -> Contract:
        """A contract that holds only `search_tools`: answer its calls with `reply`, or `adapt` it to a framework."""
        if self._search is None:
            raise AttributeError("This picker has no search tool. Make it with ToolPicker(source, search=True).")
        return self._search

    def select(
        self, query: str, k: int = 5, token_budget: int | None = None, *, history: Iterable[object] | None = None
    ) -> Selection:
        """Return up to `k` tools, best first. One that would take their total past `token_budget` is passed over.

        `history` is the earlier messages, in the OpenAI Chat shape. It may end with the query and the calls since.
        Tools that a search just found, and those that are always offered, count against the budget but not against `k`.
        """
        rows = self._picked(query, k, token_budget, history)[0]
        return Selection([*(self._tools[row] for row in rows), *(self._search or ())], self._names)

    def rank(
        self, query: str, k: int = 5, token_budget: int | None = None, *, history: Iterable[object] | None = None
    ) -> list[Match]:
        """Return what `select` would, with the scores."""
        rows, ranking = self._picked(query, k, token_budget, history)
        matches = [
            Match(
                self._tools[row],
                float(ranking.total[row]),
                float(ranking.lexical[row]),
                None if ranking.semantic is None else float(ranking.semantic[row]),
                estimate_tool_tokens(self._tools[row]),
            )
            for row in rows
        ]
        return matches + [Match(tool, 0.0, 0.0, None, estimate_tool_tokens(tool)) for tool in self._search or ()]

    def original_name(self, name: str) -> str | None:
        """Return the name of the tool that a model called, which an export may have respelled; None if unknown."""
        return self._originals.get(name)

    def _picked(
        self, query: str, k: int, budget: int | None, history: Iterable[object] | None
    ) -> tuple[list[int], Ranking]:
        if not isinstance(query, str):
            raise TypeError(f"The query must be a string, not {type(query).__name__}.")
        if k < 0 or (budget or 0) < 0:
            raise ValueError(f"k and token_budget cannot be negative, but are {k} and {budget}.")
        room = None if budget is None else self._room_in(budget)
        turns = self._turns(query, history)
        last = turns[-1] if turns else Turn("")
        searches = self._search.queries_in(last.calls)[:_SEARCHES_KEPT] if self._search else []
        is_under_way = bool(last.calls) and not last.text
        if self._skips_small_talk and not is_under_way and is_small_talk(query, last.answer):
            return self._always, self._scorer.alone("")
        ranking = self._scorer.in_conversation(query, turns)
        found = list(dict.fromkeys(row for asked in searches for row in self._found(asked)))
        best = self._best(ranking, k if room is None else k * _BUDGET_REACH)
        found, room = self._fitting(found, len(found), room)
        best, room = self._fitting([row for row in best if row not in found], k, room)
        return [*found, *best, *self._always], ranking

    def _turns(self, query: str, history: Iterable[object] | None) -> list[Turn]:
        turns = turns_of(history)
        for turn in turns:
            turn.calls = [replace(call, name=self._originals.get(call.name, call.name)) for call in turn.calls]
        if turns and turns[-1].text == query.strip() and not turns[-1].answer:
            # An agent's loop passes all its messages. The query must not count twice, but the calls since do count.
            current = turns.pop()
            turns += [Turn("", current.calls)] if current.calls else []
        return turns

    def _best(self, ranking: Ranking, count: int) -> list[int]:
        return [row for row in ranking.best(count + len(self._always)) if row not in self._always][:count]

    def _found(self, query: str) -> list[int]:
        """A search always finds the same tools, so running it again tells what it found, and no state is needed."""
        return self._best(self._scorer.alone(query), FOUND_BY_A_SEARCH)

    def _found_as_sent(self, query: str) -> list[ToolSpec]:
        tools = (self._tools[row] for row in self._found(query))
        return [replace(tool, name=self._stand_ins.get(tool.name, tool.name)) for tool in tools]

    def _room_in(self, budget: int) -> int:
        fixed = [*(self._tools[row] for row in self._always), *(self._search or ())]
        if (cost := sum(map(estimate_tool_tokens, fixed))) > budget:
            raise ValueError(
                f"token_budget is {budget}, but the tools that are always offered need {cost}: "
                f"{', '.join(tool.name for tool in fixed)}. Raise it, or offer fewer."
            )
        return budget - cost

    def _fitting(self, rows: list[int], count: int, room: int | None) -> tuple[list[int], int | None]:
        """Return the first `count` tools that fit, and the tokens that are left."""
        if room is None:
            return rows[:count], None
        taken: list[int] = []
        for row in rows:
            if len(taken) < count and (cost := estimate_tool_tokens(self._tools[row])) <= room:
                taken.append(row)
                room -= cost
        return taken, room


def _search_name(search: bool | str, names: list[str]) -> str:
    name = search if isinstance(search, str) else DEFAULT_NAME
    if name in names:
        raise InputError(
            f'search: a tool is named {name!r} already. Pass another name, as in search="find_more_tools".'
        )
    return name


def _check_known(argument: str, given: Iterable[str], names: list[str]) -> None:
    known = set(names)
    for name in given:
        if name not in known:
            raise InputError(f"{argument}: there is no tool named {name!r}.{suggestion(name, names)}")


def _checked_examples(examples: Mapping[str, Sequence[str]], names: list[str]) -> dict[str, Sequence[str]]:
    _check_known("examples", examples, names)
    checked: dict[str, Sequence[str]] = {}
    for name, given in examples.items():
        checked[name] = list(given) if isinstance(given, Iterable) and not isinstance(given, str | dict) else [given]
        if not all(isinstance(query, str) for query in checked[name]):
            raise InputError(f"examples: {name!r} has {given!r:.40}. Give it a list of strings.")
    return checked
