"""Pick the files that may define tools, from their bytes alone: parsing every file would cost a hundred times more."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from toollint.core.findings import Place
from toollint.scanner.definition.record import Framework, FromFields, ListHandler, ServerClass
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.parsing import searchable, spaced

_FROM_THE_KEYWORD = re.compile(rb"import(?<!\wimport)(?=[ \t(*])[^\n(]*(?:\([^)]{0,100000})?")
_SOURCE = re.compile(rb"from[ \t]+[\w.\x80-\xff]+[ \t]+\Z")
_DEFINED = re.compile(rb"\n(?:def |class )?(\w+)(?: ?[=(:])")
_DECORATORS = re.compile(rb"@([\w\x80-\xff]+)")


def entry_words(frameworks: Iterable[Framework]) -> set[str]:
    """Return the names through which these frameworks make tools and servers."""
    words = set()
    for framework in frameworks:
        words |= {framework.constant.name} if framework.constant else set()
        for name, symbol in framework.symbols.items():
            if isinstance(symbol, FromFields) and symbol.takes_dict:
                continue  # `model_validate` would match nearly every file that uses Pydantic.
            words |= {part for part in name.split(".") if part[0].isupper()} | {name.rpartition(".")[2]}
        # `list_tools` is left out: clients have one too, and a handler is found through its server.
        methods = (pair for server in framework.symbols_of(ServerClass) for pair in server.methods.items())
        words |= {name for name, method in methods if not isinstance(method, ListHandler)}
    return words


def _has(data: bytes, word: bytes) -> bool:
    """Tell whether a whole word is in the data. A pattern that starts with the word itself is quick to search for."""
    spelled = re.escape(word)
    return word in data and bool(re.search(rb"%s(?<![\w\x80-\xff]%s)(?![\w\x80-\xff])" % (spelled, spelled), data))


class Survey:
    def __init__(self, modules: Modules) -> None:
        self._data: dict[str, bytes] = {}
        for name, file in modules.files.items():
            try:
                self._data[name] = searchable(file.read())
            except OSError as error:
                modules.faults[Place(file.shown)] = f"cannot be read: {error.strerror or error}"
        self._imported = cache(self._find_imported)
        self._words = cache(lambda name: frozenset(spaced(self._data[name]).split()))

    def _find_imported(self, name: str) -> frozenset[bytes]:
        """Return every word of a file's import statements, and a dot if one of them is `from . import`."""
        data = self._data[name]
        # Two patterns that each start with a plain word are far quicker than one for the whole statement.
        statements: list[bytes] = []
        searched = 0
        for rest in _FROM_THE_KEYWORD.finditer(data):
            position, end = rest.span()
            source = _SOURCE.search(data, data.rfind(b"\n", searched, position) + 1 or searched, position)
            statements += (source[0], rest[0]) if source else (rest[0],)
            searched = end
        text = b"\n".join(statements)
        return frozenset([*spaced(text).split(), *([b"."] if re.search(rb"from[ \t]+\.+[ \t]", text) else [])])

    def importers(self, framework: Framework) -> list[str]:
        """Return the modules that import the framework, or that are part of its own source."""
        is_own_source = framework.home in self._data
        # A project's own top-level package of the same name, such as `agents`, hides the framework's.
        packages = [each.encode().split(b".") for each in framework.packages if is_own_source or each not in self._data]
        found = {name for parts in packages for name in self._importing.get(parts[-1], ())}
        found = {name for name in found if any(map(self._imported(name).issuperset, packages))}
        return [name for name in self._data if name in found or (is_own_source and framework.owns(name))]

    @cached_property
    def _importing(self) -> dict[bytes, list[str]]:
        """The modules that have each word in an import statement."""
        modules = defaultdict(list)
        for name in self._data:
            for word in self._imported(name):
                modules[word].append(name)
        return modules

    def mentioning(self, words: Iterable[str], among: Iterable[str] | None = None) -> list[str]:
        wanted = {word.encode() for word in words}
        return [
            name
            for name in (self._data if among is None else among)
            if (wanted & self._words(name) if len(wanted) > 20 else any(_has(self._data[name], w) for w in wanted))
        ]

    def matching(self, pattern: bytes, among: Iterable[str] | None = None) -> Iterator[str]:
        names = self._data if among is None else among
        return (name for name in names if re.search(pattern, self._data.get(name, b"")))

    def with_own_decorators(self) -> list[str]:
        """Return the modules that use one of the package's own decorators, since it may collect tools."""
        defined = {name for data in self._data.values() for name in _DEFINED.findall(b"\n" + data)}
        return [name for name, data in self._data.items() if defined.intersection(_DECORATORS.findall(data))]

    def dependents(self, modules: Sequence[str], words: set[str], done: Iterable[str]) -> list[str]:
        """Return the modules that import one of `modules` and mention one of `words`."""
        tails = {module.rpartition(".")[2].encode() for module in modules} | {b"."}
        return self.mentioning(words, {name for tail in tails for name in self._importing.get(tail, ())} - set(done))
