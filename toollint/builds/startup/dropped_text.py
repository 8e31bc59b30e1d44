"""Find the parameter descriptions of a contract that an older release of the framework would not send."""

import ast
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from packaging.version import Version

from toollint.builds.startup.code import ShippedCode
from toollint.core.catalog import Entry
from toollint.core.findings import Place

_DOCSTRING, _ANNOTATED = "a docstring", "a plain string in `Annotated`"
READ_SINCE = {"fastmcp": {_DOCSTRING: Version("3.2.4"), _ANNOTATED: Version("2.11.0")}}
"""The first release that takes a parameter's description from each source."""


class Loss(NamedTuple):
    since: Version
    fault: str
    place: Place


class DroppedText:
    def __init__(self, code: ShippedCode, entries: Sequence[Entry]) -> None:
        self._code, self._entries = code, entries
        self._modules = {file.shown: name for name, file in code.files.items()}
        self._functions = cache(lambda module: dict(_functions(code.tree(module).body)))

    def by(self, framework: str, version: Version) -> Iterator[Loss]:
        unread = {source: since for source, since in READ_SINCE.get(framework, {}).items() if version < since}
        entries = [
            each for each in self._entries if unread and each.authoring and each.authoring.framework == framework
        ]
        described = [found for entry in entries for found in self._sources(entry)]
        for source, since in unread.items():
            if places := [place for each, place in described if each == source]:
                count = f"{len(places)} parameter description{'' if len(places) == 1 else 's'}"
                yield Loss(since, f"would drop {count} that the contract takes from {source}", places[0])

    def _sources(self, entry: Entry) -> Iterator[tuple[str, Place]]:
        place, properties = entry.place, entry.spec.input_schema.get("properties", {})
        if place is None or place.file not in self._modules:
            return
        if not (function := self._functions(self._modules[place.file]).get(place.line or 0)):
            return
        docstring = " ".join((ast.get_docstring(function) or "").split())
        signature = [each for each in ast.walk(function.args) if isinstance(each, ast.Constant | ast.arg)]
        quoted = {each.value for each in signature if isinstance(each, ast.Constant)}
        for argument in (each for each in signature if isinstance(each, ast.arg)):
            schema = properties.get(argument.arg)
            if not isinstance(schema, dict) or not isinstance(text := schema.get("description"), str) or not text:
                continue
            match argument.annotation:
                case ast.Subscript(_, ast.Tuple([_, ast.Constant(value)])) if value == text:
                    yield _ANNOTATED, entry.place_of(argument.arg) or place
                case _ if text not in quoted and " ".join(text.split()) in docstring:
                    yield _DOCSTRING, entry.place_of(argument.arg) or place


def _functions(body: list[ast.stmt]) -> Iterator[tuple[int, ast.FunctionDef | ast.AsyncFunctionDef]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.lineno, node
        for block in ("body", "orelse", "handlers", "finalbody"):
            yield from _functions(getattr(node, block, []))
