"""The scanned files as importable modules, each walked at most once and only when it is needed."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from toollint.core.findings import Place
from toollint.scanner.evaluator import widening
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.parsing import ParseError, parse
from toollint.scanner.evaluator.values import (
    EMPTY,
    MISSING,
    TOO_LONG,
    Deferred,
    External,
    Module,
    Scope,
    Site,
    Undefined,
    Unknown,
    Value,
    force,
)
from toollint.scanner.inputs import SourceFile

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_MAX_NESTED_IMPORTS = 24
_SAME_MODULES = {"typing_extensions": "typing"}


def module_name(file: SourceFile) -> str:
    return file.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class Modules:
    def __init__(self, files: Sequence[SourceFile]) -> None:
        # A package wins over a module of the same name.
        self.files = {module_name(file): file for file in sorted(files, key=lambda f: f.path.endswith("__init__.py"))}
        self._packages = {name.rsplit(".", up)[0] for name in self.files for up in range(1, name.count(".") + 1)}
        self.loaded: dict[str, Module] = {}
        self.wanted: dict[str, None] = {}
        """Modules that may define tools, so that importing them has an effect."""
        self.faults: dict[Place, str] = {}
        self.abandoned: list[Site] = []
        """The blocks and functions that went past the bounds."""
        self.characters = 0
        self._resolving: set[tuple[str, str]] = set()
        self._depth = 0

    def __contains__(self, name: str) -> bool:
        return name in self.files or name in self._packages

    def parse(self, file: SourceFile) -> tuple[ast.Module, str] | None:
        try:
            return parse(file.read())
        except OSError as error:
            self.faults[Place(file.shown)] = f"cannot be read: {error.strerror or error}"
        except ParseError as error:
            self.faults[Place(file.shown, error.line)] = f"cannot be parsed: {error}"
        return None

    def load(self, machine: Machine, name: str) -> Module:
        if name in self.loaded:
            return self.loaded[name]
        if self._depth > 2 * _MAX_NESTED_IMPORTS:  # Any deeper, the parser's stack would overflow.
            raise ExhaustedError
        module = self.loaded[name] = Module(name, self.files.get(name))
        if module.file and (parsed := self.parse(module.file)):
            tree, module.text = parsed
            self.characters += len(module.text)
            module.scope.names["__doc__"] = ast.get_docstring(tree, clean=False)
            self._depth += 1
            try:
                for statement in tree.body:
                    self._run_top_level(machine, statement, module)
            finally:
                self._depth -= 1
        return module

    def load_wanted(self, machine: Machine) -> None:
        for name in list(self.wanted):
            self.load(machine, name)

    def _run_top_level(self, machine: Machine, statement: ast.stmt, module: Module) -> None:
        try:
            with machine.afresh():
                machine.run([statement], module.scope)
        except (ExhaustedError, RecursionError):
            # Wrap it in a block, so that its decorators, condition and branches are all searched for tools.
            block = ast.copy_location(ast.If(ast.Constant(True), [statement], []), statement)
            self.abandoned.append(Site(block, module))
            cause = Unknown(Site(statement, module), TOO_LONG)
            with machine.afresh(is_limited=False):
                widening.after_giving_up(machine, statement, module.scope, cause)
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    module.scope.names[node.id] = cause

    def get(self, machine: Machine, name: str) -> Module | External:
        return self.load(machine, name) if name in self else External(_SAME_MODULES.get(name, name))

    def member(self, machine: Machine, module: Module | External, name: str, site: Site) -> Value:
        """Return `module.name`."""
        dotted = f"{module.name}.{name}"
        if isinstance(module, External):
            if dotted in ("inspect.Parameter.empty", "inspect._empty"):
                return EMPTY
            return True if dotted == "typing.TYPE_CHECKING" else External(dotted)
        value = self._own_member(module, name) if name in module.scope.names else self.from_stars(machine, module, name)
        if value is not MISSING:
            return value
        if dotted in self:
            return self.load(machine, dotted)
        if module.file is None or machine.host.knows(dotted):
            return External(dotted)
        return Undefined(site, f"is not defined in `{module.name}`")

    def from_stars(self, machine: Machine, module: Module, name: str) -> Value:
        pending, seen = list(module.scope.stars), {module}
        while pending:
            if isinstance(star := pending.pop(), External):
                if machine.host.knows(f"{star.name}.{name}"):
                    return External(f"{star.name}.{name}")
            elif star not in seen and _exports(star, name):
                seen.add(star)
                if (value := self._own_member(star, name)) is not MISSING:
                    return value
                pending += star.scope.stars
        return MISSING

    def _own_member(self, module: Module, name: str) -> Value:
        """Return a module's own name, or `MISSING` if it has none or the name is imported in a cycle."""
        if (key := (module.name, name)) in self._resolving:
            return MISSING
        self._resolving.add(key)
        try:
            return force(module.scope.names.get(name, MISSING))
        finally:
            self._resolving.discard(key)

    def run_import(self, machine: Machine, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        site = Site(node, scope.module)
        for alias in node.names:
            if isinstance(node, ast.Import):
                if alias.name not in self:
                    machine.branches.may_raise()
                self._load_for_effect(machine, alias.name)
                target = alias.name if alias.asname else alias.name.partition(".")[0]
                machine.bind(alias.asname or target, self._defer(machine, target, None, site), scope)
                continue
            source = absolute_name(node.module, node.level, scope.module.package)
            if source not in self:
                machine.branches.may_raise()
            self._load_for_effect(machine, f"{source}.{alias.name}")
            if alias.name == "*":
                scope.module.scope.stars.append(star := self.get(machine, source))
                if isinstance(star, Module):
                    for name in [each for each in scope.names if each in star.scope.names and _exports(star, each)]:
                        machine.bind(name, star.scope.names[name], scope)
            else:
                machine.bind(alias.asname or alias.name, self._defer(machine, source, alias.name, site), scope)

    def _load_for_effect(self, machine: Machine, name: str) -> None:
        """Walk the modules along a dotted name that may register tools, directly or by importing others."""
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            prefix = ".".join(parts[:length])
            if prefix not in self:
                return
            if (prefix in self.wanted or prefix in self._packages) and self._depth < _MAX_NESTED_IMPORTS:
                self.load(machine, prefix)

    def _defer(self, machine: Machine, source: str, name: str | None, site: Site) -> Value:
        def compute() -> Value:
            module = self.get(machine, source)
            return module if name is None else self.member(machine, module, name, site)

        is_ready = source not in self or (source in self.loaded and name in self.loaded[source].scope.names)
        return compute() if is_ready and not self._is_deferred(source, name) else Deferred(compute)

    def _is_deferred(self, source: str, name: str | None) -> bool:
        return source in self.loaded and isinstance(self.loaded[source].scope.names.get(name or ""), Deferred)


def absolute_name(name: str | None, level: int, package: str) -> str:
    parts = package.split(".") if package and level else []
    return ".".join([*parts[: len(parts) - level + 1], *([name] if name else [])])


def _exports(module: Module, name: str) -> bool:
    listed = module.scope.names.get("__all__")
    if isinstance(listed, list | tuple) and all(isinstance(each, str) for each in listed):
        return name in listed
    return not name.startswith("_")
