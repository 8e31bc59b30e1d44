"""Spell the names that an edit needs as the file imports them, and add the imports that it lacks."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

from toollint.fixes.source import PythonFile, Splice

Import = ast.Import | ast.ImportFrom
_EQUALS = {"typing_extensions": "typing", "pydantic.fields": "pydantic"}


class Imports:
    def __init__(self, file: PythonFile, python: tuple[int, ...], line_length: int) -> None:
        self._file, self._python, self._line_length = file, python, line_length
        self._bindings: dict[str, set[str | None]] = defaultdict(set)
        """What each name stands for anywhere in the file: a dotted name if it is imported, and otherwise None."""
        self._read: set[str] = set()
        for node in file.parents:
            if isinstance(node, Import):
                for name, origin in _bound(node):
                    self._bindings[name].add(origin)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._read.add(node.id)
            elif isinstance(node, ast.Name | ast.arg):
                self._bindings[node.id if isinstance(node, ast.Name) else node.arg].add(None)
            elif not isinstance(node, ast.alias) and isinstance(name := getattr(node, "name", ""), str):
                self._bindings[name].add(None)

    def means(self, node: ast.expr, dotted: str) -> bool:
        """Tell whether an expression names this. A name that only a star import can have bound counts by spelling."""
        head, dot, rest = ast.unparse(node).partition(".") if isinstance(node, ast.Name | ast.Attribute) else 3 * [""]
        if head not in self._bindings:
            return head == dotted.rpartition(".")[2]
        return any(each and _canonical(each + dot + rest) == dotted for each in self._bindings[head])

    def spelled(self, dotted: str, line: int) -> tuple[str, bool]:
        """Return how to write a name on this line, and whether it must be imported first."""
        module, _, name = dotted.rpartition(".")
        for wanted, suffix in ((dotted, ""), (module, f".{name}")):
            for local, origin in (pair for each in self._above(line) for pair in _bound(each)):
                if origin == wanted and self._bindings[local] == {origin}:
                    return local + suffix, False
        return self._free_name(dotted), True

    def additions(self, needed: Collection[str], line: int) -> Iterator[Splice]:
        """Yield the edits that import these dotted names above this line."""
        by_module = defaultdict(list)
        for dotted in sorted(needed):
            module, _, name = dotted.rpartition(".")
            module = "typing_extensions" if name == "Annotated" and self._python < (3, 9) else module
            local = self._free_name(dotted)
            by_module[module].append(name if local == name else f"{name} as {local}")
        insertions: dict[int, str] = defaultdict(str)
        for module in sorted(by_module, key=lambda each: (not _is_standard(each), each)):
            names = by_module[module]
            for at, text in self._extended(module, names, line) or [self._new_line(module, names, line)]:
                insertions[at] += text
        return (Splice(at, at, text) for at, text in insertions.items())

    def _free_name(self, dotted: str) -> str:
        module, _, name = dotted.rpartition(".")
        prefixed = module.title() + name
        candidates = (name if number == 0 else prefixed + "_" * (number - 1) for number in count())
        return next(
            each
            for each in candidates
            if (self._bindings[each] == {dotted} if each in self._bindings else each not in self._read)
        )

    def _above(self, line: int) -> list[Import]:
        return [each for each in self._file.tree.body if isinstance(each, Import) and each.lineno < line]

    def _extended(self, module: str, names: list[str], line: int) -> list[tuple[int, str]]:
        """Add the names, in order, to a `from` import of this module."""
        file = self._file
        for each in self._above(line):
            if not isinstance(each, ast.ImportFrom) or each.level or each.module != module or each.names[0].name == "*":
                continue
            first, last = each.names[0], each.names[-1]
            is_stacked = first.lineno > each.lineno and len({it.lineno for it in each.names}) == len(each.names)
            if not is_stacked and len(file.lines[first.lineno - 1]) + len(", ".join(names)) >= self._line_length:
                continue
            gap = f",{file.newline(first.lineno)}{file.indent(first.lineno)}" if is_stacked else ", "
            later = [next((it for it in each.names if _rank(it.name) > _rank(name)), None) for name in names]
            # After the last of several lines, a name would take that line's comment from its own.
            later = [it or (last if "#" in file.lines[last.lineno - 1] and is_stacked else None) for it in later]
            return [
                (file.start(it), name + gap) if it else (file.end(last), gap + name)
                for name, it in zip(names, later, strict=True)
            ]
        return []

    def _new_line(self, module: str, names: list[str], before: int) -> tuple[int, str]:
        """Put an import among those of its kind, standard or not, about where isort would.

        Code above those imports, such as a change to `sys.path`, still runs before it.
        """
        file = self._file
        has_docstring = ast.get_docstring(file.tree, clean=False) is not None
        opening = [*file.tree.body[:has_docstring], *self._above(before)]
        newline = file.newline(opening[-1].lineno if opening else 1)
        line = f"from {module} import {', '.join(names)}{newline}"
        imports = [each for each in opening if isinstance(each, Import) and _module(each) != "__future__"]
        group: list[Import] = []
        for each in (each for each in imports if _is_standard(_module(each)) == _is_standard(module)):
            if group and each.lineno > (group[-1].end_lineno or 0) + 1:
                break
            group.append(each)
        if group and "E402" in file.lines[group[0].lineno - 1]:
            line = f"{line.rstrip()}  # noqa: E402{newline}"
        earlier = [it for it in group if isinstance(it, ast.Import) or (not it.level and _module(it) <= module)]
        following = None if earlier else next(iter(group or (imports if _is_standard(module) else ())), None)
        if following and not following.col_offset:
            return file.offset(following.lineno), line if group else line + newline
        previous = earlier[-1] if earlier else next(reversed(opening), None)
        if previous is None:
            first = file.tree.body[0]
            return file.offset(min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))), line
        end = previous.end_lineno or previous.lineno
        for statement in file.tree.body:  # Statements may share a line, and the last of them may run on.
            end = max(end, statement.end_lineno or end) if statement.lineno == end else end
        return file.offset(end + 1), line if earlier else newline + line


def _bound(node: Import) -> Iterator[tuple[str, str]]:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, _canonical(f"{_module(node)}.{alias.name}")
        else:
            top = alias.name.partition(".")[0]
            yield alias.asname or top, alias.name if alias.asname else top


def _canonical(dotted: str) -> str:
    module, _, name = dotted.rpartition(".")
    return f"{_EQUALS[module]}.{name}" if module in _EQUALS else dotted


def _module(node: Import) -> str:
    return node.names[0].name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _rank(name: str) -> tuple[bool, bool, str]:
    """Constants, then classes, then the rest, as isort has them."""
    return not name.isupper(), not name[0].isupper(), name.lower()
