"""The scanned files as importable modules, each walked once, at its first import."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from toollint.core.findings import Place
from toollint.scanner.evaluator import effects
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.conditions import Condition
from toollint.scanner.evaluator.parsing import ParseError, check_syntax, parse
from toollint.scanner.evaluator.private_names import mangle
from toollint.scanner.evaluator.values import (
    EMPTY,
    MISSING,
    TOO_LONG,
    Call,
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

MAX_NESTED_IMPORTS = 100
"""Any deeper, the parser's stack could overflow."""
MAX_IMPORTED = 30_000_000
"""The characters of source that imports may bring in."""
_MAX_WAYS = 32
_Parsed = tuple[ast.Module, str]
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
        """The modules that may define tools, by the byte search. Each is walked even if nothing imports it."""
        self.imports: dict[str, Condition] = {}
        self.installed = {*sys.stdlib_module_names, "pydantic", "typing_extensions"}
        """Outside packages whose import cannot fail."""
        self.is_in_script = False
        self.faults: dict[Place, str] = {}
        self.abandoned: list[Site] = []
        """The blocks and functions that went past the bounds."""
        self.replaced: dict[str, Site] = {}
        """The modules for which the package puts something else in `sys.modules`."""
        self.characters = 0
        self._resolving: set[tuple[str, str]] = set()
        self._parsed: dict[str, _Parsed] = {}
        self._running: list[str] = []
        self._redo: dict[str, Callable[[], None]] = {}
        self._fallible: set[str] = set()
        """The modules that need an outside package which may be absent."""
        self._is_for_types = self._edits_path = False

    def __contains__(self, name: str) -> bool:
        return name in self.files or name in self._packages

    def children(self, package: str) -> list[tuple[str, bool]]:
        """Return a package's modules in order, each with whether it is a package."""
        found = sorted(name for name in self.files if name.rpartition(".")[0] == package)
        return [(name, self.files[name].path.endswith("/__init__.py")) for name in found]

    def tree(self, name: str) -> ast.Module:
        if name not in self._parsed:
            self._parsed[name] = (name in self.files and self._parse(self.files[name])) or (ast.Module([], []), "")
        return self._parsed[name][0]

    def check_syntax(self, name: str) -> None:
        if name not in self._parsed:
            self._parse(self.files[name], check_syntax)

    def _parse(self, file: SourceFile, how: Callable[[bytes], _Parsed | None] = parse) -> _Parsed | None:
        try:
            return how(file.read())
        except OSError as error:
            self.faults[Place(file.shown)] = f"cannot be read: {error.strerror or error}"
        except ParseError as error:
            self.faults[Place(file.shown, error.line)] = f"cannot be parsed: {error}"
        return None

    def importable(self, starts: Iterable[str]) -> set[str]:
        """Return these modules and all that they import or name in a string, in any block and at any remove."""
        found, pending = set(), list(starts)
        while pending:
            if (name := pending.pop()) not in found and name in self:
                found.add(name)
                pending.append(name.rpartition(".")[0])
                pending += self._written_imports(self.tree(name).body, Module(name, self.files.get(name)).package)
                pending += re.findall(r"""["'](\w[\w.]*)[:"']""", self._parsed[name][1])
        return found

    def _written_imports(self, body: list[ast.stmt], package: str) -> Iterator[str]:
        nodes: list[ast.AST] = [*body]
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = absolute_name(node.module, node.level, package)
                yield from (source, *(f"{source}.{alias.name}" for alias in node.names))
                yield from (name for name, _ in self.children(source)) if node.names[0].name == "*" else ()
            elif hasattr(node, "body") or isinstance(node, ast.Match):
                for part in ("body", "orelse", "finalbody", "handlers", "cases"):
                    nodes += getattr(node, part, ())

    def load(self, machine: Machine, name: str) -> Module:
        if name in self.loaded:
            return self.loaded[name]
        if len(self._running) > MAX_NESTED_IMPORTS:
            raise ExhaustedError
        tree, module = self.tree(name), Module(name, self.files.get(name))
        self.loaded[name], (module.tree, module.text) = module, self._parsed[name]
        self.characters += len(module.text)
        mangle(tree, module.text)
        futures = (each for each in tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__")
        module.postpones_annotations = any(alias.name == "annotations" for each in futures for alias in each.names)
        self._edits_path = self._edits_path or "sys.path" in module.text
        module.scope.names["__doc__"] = ast.get_docstring(tree, clean=False)
        self.imports[name] = Condition(Site(tree, module))

        def walk(opened: list[Any]) -> None:
            for statement in tree.body:
                self._run_top_level(machine, statement, module, opened)

        self._running.append(name)
        try:
            self._redo[name] = machine.branches.importing(self.imports[name], walk)
        finally:
            self._running.pop()
        parent, _, last = name.rpartition(".")
        if parent in self.loaded:
            self.loaded[parent].scope.names[last] = module
        return module

    def run(self, machine: Machine, name: str, site: Site | None) -> Module | External:
        """Import a module and, before it, its parents. Only an import that has a `site` can run out of budget."""
        if name not in self:
            if (top := name.partition(".")[0]) not in self.installed:
                self._may_fail(machine, top)
            if top not in sys.stdlib_module_names:
                machine.branches.may_raise()
            return self.get(machine, name)
        if parent := name.rpartition(".")[0]:
            self.run(machine, parent, site)
        if is_first := name not in self.loaded:
            if site and (len(self._running) >= MAX_NESTED_IMPORTS or self.characters > MAX_IMPORTED):
                return self._skip(machine, name, site)
            self.load(machine, name)
        elif name in self._redo:
            self._redo[name]()
            if name in self._fallible:
                self._may_fail(machine, None)
        ways, route = self.imports[name].ways, machine.branches.route
        if is_first or ((len(ways) < _MAX_WAYS or len(route) == 1) and route not in ways):
            ways.insert(0 if is_first else len(ways), route)
        return self.loaded[name]

    def may_abort(self, machine: Machine, error: ast.expr | None = None) -> None:
        """Note an error that ends the running module, if a `try` around its import may catch it and go on."""
        if machine.branches.is_guarded_by_importer:
            handlers = getattr(machine.branches.guards[-1].node, "handlers", ())
            is_narrow = handlers and all(each.type and _is_import_error(each.type) for each in handlers)
            if not is_narrow or (error and _is_import_error(error)):
                self._may_fail(machine, None)

    def _may_fail(self, machine: Machine, package: str | None) -> None:
        if machine.branches.may_fail_to_import():
            self._fallible.update(self._running[-1:] if not machine.branches.route[-1].sides else ())
        elif package and len(machine.branches.route) == 1:
            self.installed.add(package)

    def _skip(self, machine: Machine, name: str, site: Site) -> External:
        """Leave a module unwalked, and spoil whatever it, or a module that it imports, names in the walked ones."""
        reached = self.importable([name])
        words = {word for each in reached - self.loaded.keys() for word in re.findall(r"\w+", self._parsed[each][1])}
        tables = [self.loaded[each].scope.names for each in sorted(reached & self.loaded.keys())]
        values = [value for names in tables for key, value in names.items() if key in words]
        effects.escape(machine, [each for each in values if not isinstance(each, Module)], Unknown(site, TOO_LONG))
        return External(name)

    def _run_top_level(self, machine: Machine, statement: ast.stmt, module: Module, opened: list[Any]) -> None:
        body, test = [statement], ast.unparse(statement.test) if isinstance(statement, ast.If) else ""
        if isinstance(statement, ast.If) and self.is_in_script and test == "__name__ == '__main__'":
            body = statement.orelse
            if re.search(r"tool|import ", ast.unparse(statement)):  # The functions that it calls are explored anyway.
                machine.skipped[statement.body[0]] = statement.body, module.scope
        saved, self._is_for_types = self._is_for_types, test.rpartition(".")[2] == "TYPE_CHECKING"
        try:
            with machine.afresh():
                machine.branches.swap(opened)
                machine.run(body, module.scope)
        except (ExhaustedError, RecursionError):
            # Wrap it in a block, so that its decorators, condition and branches are all searched for tools.
            block = ast.copy_location(ast.If(ast.Constant(True), [statement], []), statement)
            self.abandoned.append(Site(block, module))
            cause = Unknown(Site(statement, module), TOO_LONG)
            with machine.afresh(is_limited=False):
                effects.after_giving_up(machine, statement, module.scope, cause)
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    module.scope.names[node.id] = cause
        finally:
            self._is_for_types = saved

    def get(self, machine: Machine, name: str) -> Module | External:
        return self.load(machine, name) if name in self else External(_SAME_MODULES.get(name, name))

    def member(self, machine: Machine, module: Module | External, name: str, site: Site) -> Value:
        """Return `module.name`."""
        dotted = f"{module.name}.{name}"
        if isinstance(module, External):
            if dotted in ("inspect.Parameter.empty", "inspect._empty"):
                return EMPTY
            return True if dotted == "typing.TYPE_CHECKING" else External(dotted)
        if module.name in self.replaced:
            return Unknown(self.replaced[module.name], "replaces a module")
        value = self._own_member(module, name) if name in module.scope.names else self.from_stars(machine, module, name)
        if value is not MISSING:
            return value
        if dotted in self:
            return self.load(machine, dotted)
        if name == "__path__":
            return [Call(name, [module.name], {}, site)]
        if "__getattr__" in module.scope.names and not name.startswith("__"):
            return machine.call(force(module.scope.names["__getattr__"]), [name], {}, site)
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
        if isinstance(node, ast.Import):
            for alias in node.names:
                source = self._start(machine, alias.name, site)
                target = source if alias.asname else source.removesuffix(alias.name) + alias.name.partition(".")[0]
                machine.bind(alias.asname or target.rpartition(".")[2], self._value(machine, target, None, site), scope)
            return
        source = self._start(machine, absolute_name(node.module, node.level, scope.module.package), site)
        names = {alias.asname or alias.name: alias.name for alias in node.names}
        if "*" in names:
            names = {name: name for name in self._star_names(self.get(machine, source), scope.module)}
        for bound, name in names.items():
            if (dotted := f"{source}.{name}") in self and source in self.loaded:
                held = self.loaded[source].scope.names.get(name, MISSING)
                if held is MISSING or held is self.loaded.get(dotted):
                    self._start(machine, dotted, site)
            machine.bind(bound, self._value(machine, source, name, site), scope)

    def _start(self, machine: Machine, name: str, site: Site) -> str:
        """Run an import, unless only a type checker would. Return the module's full name."""
        if self._edits_path and name not in self and name.partition(".")[0] not in self.installed:
            fitting = sorted(each for each in (*self.files, *self._packages) if each.endswith(f".{name}"))
            nearest = (each for each in fitting if each.startswith(f"{site.module.package}."))
            name = next(nearest, next(iter(fitting), name))
        if not self._is_for_types:
            self.run(machine, name, site)
        return name

    def _star_names(self, star: Module | External, importer: Module) -> list[str]:
        if isinstance(star, External) or star.scope.stars or star.name in self._running:
            importer.scope.stars.append(star)  # Its other names are looked up when they are needed.
        if isinstance(star, External):
            return []
        children = [name.rpartition(".")[2] for name, _ in self.children(star.name) if "__all__" in star.scope.names]
        return [name for name in (*star.scope.names, *children) if isinstance(name, str) and _exports(star, name)]

    def _value(self, machine: Machine, source: str, name: str | None, site: Site) -> Value:
        """Return what an import binds. It waits if the module has not run, or is in a cycle and lacks the name yet."""

        def compute() -> Value:
            module = self.get(machine, source)
            return module if name is None else self.member(machine, module, name, site)

        if source not in self.loaded:
            return Deferred(compute) if source in self else compute()
        held = self.loaded[source].scope.names.get(name or "__name__", MISSING)
        if held is MISSING and (source in self._running or self._is_for_types):
            return self.loaded.get(f"{source}.{name}") or Deferred(compute)
        return held if isinstance(held, Deferred) else compute()


def _is_import_error(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple):
        return all(map(_is_import_error, node.elts))
    return getattr(getattr(node, "func", node), "id", "") in ("ImportError", "ModuleNotFoundError")


def absolute_name(name: str | None, level: int, package: str) -> str:
    parts = package.split(".") if package and level else []
    return ".".join([*parts[: len(parts) - level + 1], *([name] if name else [])])


def _exports(module: Module, name: str) -> bool:
    listed = module.scope.names.get("__all__")
    if isinstance(listed, (list, tuple)) and all(isinstance(each, str) for each in listed):
        return name in listed
    return not name.startswith("_")
