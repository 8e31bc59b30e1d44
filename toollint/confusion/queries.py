"""Test messages, and the file that users keep them in."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from toollint.confusion.history import parse_history, refuse_unknown_keys, with_names
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, read_text, shown_path, write_atomically
from toollint.runtime import ToolSpec
from toollint.runtime.spec import Json

Kind = Literal["plain", "contrast", "no_tool"]
Split = Literal["dev", "holdout"]

_KEYS = ("text", "tool", "arguments", "history", "accepted", "kind", "split", "against", "id")
_ADVICE = 'Write one object a line, like {"text": "What time is it in Oslo?", "tool": "get_time"}.'


@dataclass(frozen=True)
class Query:
    """A user's message, and what a model should call first on reading it."""

    text: str
    tool: str | None
    """None if it needs no tool."""
    accepted: tuple[str, ...] = ()
    """Further tools that would be a reasonable first call."""
    kind: Kind = "plain"
    split: Split = "dev"
    against: str | None = None
    """For a contrast message, the tool that it is easy to mistake for the right one."""
    history: tuple[Json, ...] = field(default=(), hash=False)
    """The earlier messages, in the OpenAI Chat shape."""
    arguments: Json | None = field(default=None, hash=False)
    """The values that a call to `tool` must have. Parameters that are not named are free."""

    @property
    def id(self) -> str:
        earlier = json.dumps(self.history) if self.history else ""
        return hashlib.sha256(f"{self.kind}|{self.tool}|{self.text}{earlier}".encode()).hexdigest()[:12]

    def accepts(self, called: str | None) -> bool:
        return called == self.tool or called in self.accepted


def read_queries(path: Path) -> list[Query]:
    """Read one JSON object a line. A line with no split gets one from its text, so other lines never move it."""
    queries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.removeprefix("\ufeff").strip()  # Concatenated files keep their byte-order marks.
        if not line or line.startswith(("#", "//")):
            continue
        try:
            queries.append(_parse(json.loads(line)))
        except (ValueError, RecursionError) as error:
            fault = f"not JSON ({error.msg}). {_ADVICE}" if isinstance(error, json.JSONDecodeError) else str(error)
            ending = "" if fault.endswith((".", "?")) else "."
            raise InputError(f"{shown_path(path)}:{number}: {fault}{ending}") from error
    return queries


def append_queries(path: Path, queries: Iterable[Query]) -> None:
    """Append to the file, creating it if need be. Its existing bytes are not changed."""
    kept = read_bytes(path) if path.exists() else b""
    ending = b"\r\n" if b"\r\n" in kept else b"\n"
    added = b"".join(json.dumps(as_json(query), ensure_ascii=False).encode() + ending for query in queries)
    if added:
        write_atomically(path, kept + (ending if kept and not kept.endswith(b"\n") else b"") + added)


def as_json(query: Query) -> dict[str, Any]:
    accepted = list(dict.fromkeys(filter(None, (query.tool, *query.accepted))))
    fields = {"id": query.id, "text": query.text, "tool": query.tool, "accepted": accepted}
    optional = {"against": query.against, "history": list(query.history), "arguments": query.arguments}
    return fields | {"kind": query.kind, "split": query.split} | {key: it for key, it in optional.items() if it}


def match_tools(queries: Iterable[Query], tools: Sequence[ToolSpec]) -> tuple[list[Query], list[Query]]:
    """Return the queries with each tool under its present name, and apart from them those whose tool is gone.

    A file may write a tool as `name` or `server.name`.
    """
    names = _Names(tools)
    matched, orphans = [], []
    for query in queries:
        found = names.find(query.tool)
        if query.tool is not None and not found:
            orphans.append(query)
            continue
        if len(found) > 1:
            raise InputError(
                f"The message {query.text!r} is for {query.tool!r}, but several tools have that name. "
                f"Write one of {', '.join(map(repr, found))} in the queries file."
            )
        tool = found[0] if found else None
        accepted = dict.fromkeys(name for written in query.accepted for name in names.find(written) if name != tool)
        against = next(iter(names.find(query.against)), None)
        history = with_names(query.history, names.present)
        matched.append(replace(query, tool=tool, accepted=tuple(accepted), against=against, history=history))
    return matched, orphans


def split_evenly(queries: Iterable[Query], existing: Iterable[Query] = ()) -> list[Query]:
    """Give each new query to the half that has fewer of its tool and kind. Hashes set the order, not the generator."""
    lead: dict[object, int] = defaultdict(int)
    for query in existing:
        lead[query.tool, query.kind, query.against] += 1 if query.split == "holdout" else -1
    given = list(queries)
    halves: dict[Query, Split] = {}
    for query in sorted(given, key=lambda query: query.id):
        group = query.tool, query.kind, query.against
        halves[query] = "dev" if lead[group] > 0 else "holdout"
        lead[group] += -1 if lead[group] > 0 else 1
    return [replace(query, split=halves[query]) for query in given]


def own_name(tool: ToolSpec) -> str:
    """Return a tool's name without the server that was put before it to make it unique."""
    return tool.name.removeprefix(f"{tool.toolset}.") if tool.toolset else tool.name


class _Names:
    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self._servers = {tool.toolset for tool in tools}
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for tool in tools:
            self._spellings[own_name(tool)].append(tool.name)
        self._spellings |= {f"{tool.toolset}.{own_name(tool)}": [tool.name] for tool in tools if tool.toolset}
        self._spellings |= {tool.name: [tool.name] for tool in tools}

    def find(self, written: str | None) -> list[str]:
        if written is None or written in self._spellings:
            return self._spellings.get(written or "", [])
        # The server part may not match: a server's name differs between its code and each client's config.
        server, _, name = written.partition(".")
        return [] if server in self._servers else self._spellings.get(name, [])

    def present(self, written: str) -> str:
        """Return the name of the one tool that is meant. A conversation may also have called a tool that is gone."""
        found = self.find(written)
        return found[0] if len(found) == 1 else written


def _parse(record: object) -> Query:
    if not isinstance(record, dict):
        raise ValueError(f"not a JSON object. {_ADVICE}")
    refuse_unknown_keys(record, _KEYS)
    text, tool, against = record.get("text"), record.get("tool"), record.get("against")
    accepted = record.get("accepted") or []
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f'"text" must be the message. {_ADVICE}')
    if not isinstance(tool, str | None) or not isinstance(against, str | None) or "" in (tool, against):
        raise ValueError('"tool" and "against" must each be the name of a tool, or null')
    if not isinstance(accepted, list) or not all(isinstance(name, str) for name in accepted):
        raise ValueError('"accepted" must be a list of tool names')
    if "tool" not in record and record.keys() - {"id", "text", "accepted", "split"} and record.get("kind") != "no_tool":
        raise ValueError('"tool" is missing (it is null for a message that needs no tool)')
    arguments = record.get("arguments")
    if not isinstance(arguments, dict | None) or (arguments and tool is None):
        raise ValueError('"arguments" must be an object with values for the parameters of "tool"')
    history = () if record.get("history") is None else parse_history(record["history"])
    digest = hashlib.sha256(" ".join(text.casefold().split()).encode()).digest()
    kind: Any = record.get("kind") or ("no_tool" if tool is None else "plain")
    split: Any = record.get("split") or ("holdout" if digest[0] % 2 else "dev")
    for key, value, choices in (("kind", kind, get_args(Kind)), ("split", split, get_args(Split))):
        if value not in choices:
            raise ValueError(f'"{key}" must be one of {", ".join(choices)}')
    return Query(text, tool, tuple(name for name in accepted if name != tool), kind, split, against, history, arguments)
