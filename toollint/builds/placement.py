"""Where in the wheel the contract goes."""

import ast
import json
from collections.abc import Collection, Iterable
from pathlib import Path

from toollint.builds.shipment import Shipment
from toollint.core.errors import InputError
from toollint.runtime.contract.stored import FILE_NAME, is_contract

Parts = tuple[str, ...]
_INIT = "__init__.py"
_EMPTY: tuple[object, ...] = (None, [], {}, {"tools": []}, {"format": 1, "tools": []})


class PlacementError(Exception):
    """No package in the wheel can hold the contract, or more than one could."""

    def __init__(self, problem: str, remedy: str, file: str = "pyproject.toml") -> None:
        super().__init__(problem)
        self.remedy = remedy
        self.file = file


def contract_path(shipment: Shipment, tool_files: Collection[str], package: str | None) -> str:
    """Return the contract's path in the wheel, given the wheel-relative files that define tools."""
    paths = (tuple(module.path.split("/")) for module in shipment.modules)
    modules = {parts for parts in paths if all(part.removesuffix(".py").isidentifier() for part in parts[:-1])}
    candidates = _candidates(shipment, modules, ())
    if package is not None:
        chosen = _named(package, modules, candidates)
    else:
        with_tools = [top for top in candidates if any(_within(tuple(file.split("/")), top) for file in tool_files)]
        chosen = _only(with_tools or candidates)
    path = "/".join(chosen)
    return f"{path.removesuffix('.py')}.{FILE_NAME}" if chosen in modules else f"{path}/{FILE_NAME}"


def ensure_replaceable(file: Path, shown: str) -> None:
    """Raise `PlacementError` unless the file is empty or an earlier contract, which are safe to overwrite."""
    data = file.read_bytes()
    try:
        document = json.loads(data.strip() or b"null")
        replaceable = document in _EMPTY or is_contract(document)
    except (ValueError, RecursionError):
        # A contract that was truncated, or has merge conflicts, is still ours to replace.
        replaceable = b'"digest": "sha256:' in data[:200]
    if not replaceable:
        raise PlacementError(
            f"The contract would replace {shown}, which is not a toollint contract.",
            "Delete that file if it is left over. If the package uses it, rename it, or give the contract "
            'another home with package = "NAME.SUBPACKAGE" in [tool.toollint].',
            shown,
        )


def _candidates(shipment: Shipment, modules: set[Parts], folder: Parts) -> list[Parts]:
    """Return the packages and lone modules at or below `folder` that could hold the contract."""
    names = sorted({parts[len(folder)] for parts in modules if _within(parts, folder)} - {_INIT})
    children = [(*folder, name) for name in names]
    if folder:
        role = _role(shipment, folder)
        has_modules = any(child in modules for child in children)
        if has_modules or not children or role == "code" or (role == "marker" and len(children) > 1):
            return [folder]
    return [
        candidate
        for child in children
        for candidate in ([child] if child in modules else _candidates(shipment, modules, child))
    ]


def _role(shipment: Shipment, folder: Parts) -> str:
    """Classify a folder by its `__init__.py`: a shared `namespace`, a `marker` without code of its own, or `code`."""
    init = shipment.files.get("/".join((*folder, _INIT)))
    if init is None:
        return "namespace"
    try:
        source = init.location.read_bytes()
        if b"extend_path" in source or b"declare_namespace" in source:
            return "namespace"
        nodes = list(ast.walk(ast.parse(source)))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return "code"
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return "code"
        if isinstance(node, ast.ImportFrom) and (node.level or (node.module or "").split(".")[0] == folder[0]):
            return "code"
    return "marker"


def _named(package: str, modules: set[Parts], candidates: list[Parts]) -> Parts:
    folder = tuple(package.split("."))
    if any(_within(parts, folder) and parts != folder for parts in modules):
        return folder
    if (module := (*folder[:-1], f"{folder[-1]}.py")) in modules:
        return module
    raise InputError(
        f"pyproject.toml: tool.toollint.package is {package!r}, but the wheel has no such package or module. "
        f"Give an import name; the wheel has {_listed(candidates) or 'none'}."
    )


def _only(candidates: list[Parts]) -> Parts:
    if not candidates:
        raise PlacementError(
            "The wheel has no Python package or module to hold the contract.",
            "Add a package, even an empty one, and check that the backend's settings ship it.",
        )
    if len(candidates) > 1:
        raise PlacementError(
            f"The contract could go in any of {_listed(candidates)}.",
            f"Choose one in [tool.toollint]: package = {_listed(candidates[:1])}",
        )
    return candidates[0]


def _within(parts: Parts, top: Parts) -> bool:
    return parts[: len(top)] == top


def _listed(candidates: Iterable[Parts]) -> str:
    return ", ".join(f'"{".".join((*parts[:-1], parts[-1].removesuffix(".py")))}"' for parts in candidates)
