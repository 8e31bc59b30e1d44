"""A wheel's modules. Their text is searched first, and a module is parsed only if the search leaves a question."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache, cached_property

from toollint.builds.startup.outline import CALLED, Chain, Namespace, Outline, absolute
from toollint.core.findings import Place
from toollint.scanner.evaluator.modules import module_name
from toollint.scanner.evaluator.parsing import ParseError, parse
from toollint.scanner.inputs import SourceFile

_NAMES = re.compile(r"import(?=[ \t]*\(((?:[^)#]|#[^\n]*){0,20000})|[ \t*\\]((?:[^\r\n#;\\]|\\\r?\n){0,20000}))")
_BLANKS = r"[ \t]*(?![ \t])"  # It gives none back, so that a line can be read in one way only.
_BEFORE = re.compile(rf"(?:\A|[:;\r\ufeff])[ \t\f]*(?:from{_BLANKS}(\.*)(?!\.){_BLANKS}([\w.]*)[ \t]*(?:\\\s+)?)?\Z")
_FIRST_WORDS = re.compile(r"(?:\A|,)[\s\\]*([\w.]+)")
_QUOTES = '"""'
_MAX_HOPS = 20


def lineage(module: str) -> list[str]:
    """Return the packages that an import of the module runs first, and then the module."""
    return [module.rsplit(".", up)[0] for up in range(module.count("."), -1, -1)]


class ShippedCode:
    def __init__(self, modules: Sequence[SourceFile], trees: Mapping[str, ast.Module]) -> None:
        """`trees` are those that the scan has parsed already."""
        # A package wins over a module of the same name.
        importable = (file for file in modules if file.path.count(".") == 1)
        ordered = sorted(importable, key=lambda file: file.path.endswith("__init__.py"))
        self.files = {module_name(file): file for file in ordered}
        self.texts = {name: _text(file) for name, file in self.files.items()}
        self._trees = trees
        self.tree = cache(self._tree)
        self.outline = cache(self._outline)

    @cached_property
    def mentions(self) -> dict[str, set[tuple[str, str | None]]]:
        """What each module seems to import, as a module and a name from it. Strings and comments may add to this."""
        return {name: set(self._mentions(name)) for name in self.files}

    @cached_property
    def importers(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for importer, mentions in self.mentions.items():
            for path in {f"{module}.{name}" if name else module for module, name in mentions}:
                for each in lineage(path):
                    found[each].add(importer)
        return found

    def users_of(self, module: str) -> set[str]:
        """Return the module and those that import it, directly or from a package that passes its names on."""
        direct = self.importers[module]
        return {module}.union(direct, *(self.importers[each] for each in direct if self.is_package(each)))

    def is_package(self, module: str) -> bool:
        return module in self.files and self.files[module].path.endswith("/__init__.py")

    def place(self, module: str, node: ast.stmt | ast.expr) -> Place:
        return Place(self.files[module].shown, node.lineno)

    def resolve(self, module: str, namespace: Namespace, chain: Chain, through: Container[str]) -> Chain:
        """Spell a chain from the import root, following names `through` these modules. Give nothing if unsure."""
        start: Namespace | None = namespace
        for _ in range(_MAX_HOPS):
            if start is None:
                prefixes = ((".".join(chain[:end]), chain[end:]) for end in range(len(chain), 0, -1))
                module, rest = next(((name, rest) for name, rest in prefixes if name in self.files), ("", ()))
                if not rest or module not in through or rest[0] not in self.outline(module).top.bound:
                    return chain
                start, before, chain = self.outline(module).top, chain, rest
            else:
                before = ()
            if not (found := _look_up(module, start, chain)):
                return before
            start, chain = found
            if start is None and chain == before:
                return chain
        return ()

    def _package(self, module: str) -> str:
        return module if self.is_package(module) else module.rpartition(".")[0]

    def _mentions(self, module: str) -> Iterator[tuple[str, str | None]]:
        text = self.texts[module]
        # Docstrings are full of sample imports. If the quotes do not pair up, all are kept for the parser to sort out.
        are_paired, quotes, at = text.count(_QUOTES) % 2 == 0 and f"'{_QUOTES}" not in text, 0, 0
        for found in _NAMES.finditer(text):
            quotes, at = quotes + text.count(_QUOTES, at, found.start()), found.start()
            if are_paired and quotes % 2:
                continue
            line = text.rfind("\n", max(at - 500, 0), at)
            if text[max(line - 2, 0) : line + 1].rstrip().endswith("\\"):
                line = text.rfind("\n", max(line - 500, 0), line)
            if before := _BEFORE.search(text[max(line + 1, at - 1000) : at]):
                names = _FIRST_WORDS.findall(re.sub("#.*", "", found[1]) if found[1] else found[2] or "")
                if before[1] is None:
                    yield from ((name, None) for name in names)
                else:
                    source = absolute(before[2], len(before[1]), self._package(module))
                    yield from ((source, name) for name in names or [None])

    def _tree(self, module: str) -> ast.Module:
        try:
            return self._trees.get(module) or parse(self.files[module].read())[0]
        except (OSError, ParseError):
            return ast.Module([], [])  # The scan reports it.

    def _outline(self, module: str) -> Outline:
        try:
            return Outline(self.tree(module), module, self._package(module))
        except RecursionError:
            return Outline(ast.Module([], []), module, "")


def _text(file: SourceFile) -> str:
    try:
        return file.read().decode(errors="replace")
    except OSError:
        return ""  # The scan reports it.


def _look_up(module: str, start: Namespace, chain: Chain) -> tuple[Namespace | None, Chain] | None:
    namespace: Namespace | None = start
    while namespace:
        if namespace.is_class and chain[0] == "self" and chain[1:]:
            if f"self.{chain[1]}" not in namespace.bound:
                return None, (*module.split("."), *namespace.name.split("."), *chain[1:])
            return _only_meaning(namespace, f"self.{chain[1]}", chain[2:])
        if chain[0] != "self" and chain[0] in namespace.bound and (namespace is start or not namespace.is_class):
            returned = chain[1:2] == (CALLED,) and chain[2:] and _only_meaning(namespace, chain[0] + CALLED, chain[2:])
            return returned or _only_meaning(namespace, chain[0], chain[1:])
        namespace = namespace.parent
    return None


def _only_meaning(namespace: Namespace, name: str, rest: Chain) -> tuple[Namespace | None, Chain] | None:
    match list(namespace.bound.get(name, ())):
        case [(start, chain)]:
            return start, (*chain, *rest)
    return None
