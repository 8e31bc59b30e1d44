"""Imports whose module is named by a value."""

from __future__ import annotations

import ast
import re
from functools import partial
from importlib.util import resolve_name
from typing import TYPE_CHECKING

from toollint.scanner.evaluator.library.registry import models
from toollint.scanner.evaluator.values import (
    MISSING,
    Call,
    Class,
    External,
    Instance,
    Keywords,
    Module,
    Site,
    Unknown,
    Value,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine


@models("importlib.import_module")
def _import(machine: Machine, site: Site, name: Value, package: Value = None) -> Value:
    if isinstance(name, Unknown) and name.options:
        return machine.branches.choose([partial(_import, machine, site, each, package) for each in name.options], site)
    if isinstance(name, str) and name.startswith("."):
        is_inside = isinstance(package, str) and package.count(".") >= len(name) - len(name.lstrip(".")) - 1
        name = resolve_name(name, str(package)) if package and is_inside else None
    if isinstance(name, str):
        return machine.modules.run(machine, name, site)
    return _import_any(machine, site, pattern=".*" + _pattern(next(iter(getattr(site.node, "args", ())), None)))


@models("__import__")
def _import_builtin(
    machine: Machine, site: Site, name: Value, _: Value = None, __: Value = None, fromlist: Value = (), level: Value = 0
) -> Value:
    module = _import(machine, site, None if level else name)
    for each in fromlist if isinstance(name, str) and isinstance(fromlist, list | tuple) else ():
        if (dotted := f"{name!s}.{each}") in machine.modules:
            _import(machine, site, dotted)
    return module if fromlist or level or not isinstance(name, str) else _import(machine, site, name.partition(".")[0])


@models("runpy.run_module", "runpy.run_path", "pkgutil.resolve_name", "importlib.machinery.SourceFileLoader")
@models("importlib.util.spec_from_file_location", "importlib.util.module_from_spec")
def _import_any(machine: Machine, site: Site, *_: Value, pattern: str = ".*", **__: Value) -> Value:
    """Import, or not, each module whose name fits."""
    steps = machine.steps
    for name in machine.modules.files:
        machine.steps = steps  # Imports have their own budget.
        if name not in machine.modules.loaded and not name.endswith("__main__") and re.fullmatch(pattern, name):
            machine.branches.choose([partial(machine.modules.run, machine, name, site), lambda: None], site)
    machine.branches.may_raise()
    return Unknown(site)


@models("importlib.reload")
def _reload(machine: Machine, site: Site, module: Value) -> Value:
    if isinstance(module, Module):
        machine.modules.replaced[module.name] = site
    return MISSING


@models("unittest.mock.patch")
def _patch(machine: Machine, site: Site, target: Value, *_: Value, **__: Value) -> Value:
    """Forget a value that is patched by its dotted name."""
    if isinstance(target, str):
        owner, _dot, name = target.rpartition(".")
        if owner in machine.modules.loaded:
            machine.bind(name, Unknown(site, "patches it for a time"), machine.modules.loaded[owner].scope)
        machine.host.note_patch(target, site)
    return MISSING


def _pattern(node: ast.expr | None) -> str:
    """Return a pattern for the start and the end of a computed name, from the literal text in its expression."""
    parts: list[ast.expr | None] = [node]
    if isinstance(node, ast.JoinedStr):
        parts = [*node.values]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        parts = [node.left, node.right]
    first, last = (
        str(each.value).lstrip(".") if isinstance(each, ast.Constant) else "" for each in (parts[0], parts[-1])
    )
    return f"(?={re.escape(first)}).*{re.escape(last)}"


@models("pkgutil.iter_modules")
def _list_modules(machine: Machine, site: Site, path: Value = None, prefix: Value = "") -> Value:
    match path, prefix:
        case [Call(name="__path__", args=[str(package)])], str(start):
            node = ast.parse("class ModuleInfo: module_finder: object; name: str; ispkg: bool").body[0]
            assert isinstance(node, ast.ClassDef)
            info = Class(
                ast.copy_location(node, site.node), site.module.scope, [External("typing.NamedTuple")], {}, "", machine
            )
            info.annotations = {ast.unparse(each.target): each for each in node.body if isinstance(each, ast.AnnAssign)}
            found: list[Keywords] = [
                {"module_finder": Unknown(site), "name": start + name.rpartition(".")[2], "ispkg": is_package}
                for name, is_package in machine.modules.children(package)
            ]
            return machine.branches.created([Instance(info, each) for each in found])
    return MISSING
