"""Read from the source of one release of a framework what can be imported from it. Nothing of it is run."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ANY = "*"
"""Stands among an owner's names if its source does not show them all."""
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass
class ClassOutline:
    bases: list[str]
    members: dict[str, set[str] | None]
    """Each method has its keywords."""


@dataclass
class ModuleOutline:
    names: set[str] = field(default_factory=set)
    offered: set[str] = field(default_factory=set)
    """The names that it defines or lists in `__all__`, unlike those that it only imports."""
    imported: dict[str, tuple[str, str]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    classes: dict[str, ClassOutline] = field(default_factory=dict)
    aliases: set[str] = field(default_factory=set)
    """The modules that it adds to `sys.modules`."""
    is_removed: bool = False
    """It is kept only to raise an error that says where its contents went."""


class ReleaseSource:
    def __init__(self, folder: Path, packages: tuple[str, ...], depth: int) -> None:
        """Only the modules with up to `depth` parts to their names are read. Deeper ones are just listed."""
        self.packages = packages
        self.modules: dict[str, ModuleOutline] = {}
        for file in (file for package in packages for file in (folder / package.replace(".", "/")).rglob("*.py")):
            *folders, stem = file.relative_to(folder).with_suffix("").parts
            parts = folders if stem == "__init__" else [*folders, stem]
            if not all(map(str.isidentifier, parts)):
                continue
            for end in range(1, len(parts)):
                self.modules.setdefault(".".join(parts[:end]), ModuleOutline())
            name, is_read = ".".join(parts), len(parts) <= depth
            self.modules[name] = _outline(file.read_bytes(), name, ".".join(folders)) if is_read else _UNREAD
        for below in (each for package in packages for each in (folder / package.replace(".", "/")).rglob("*/")):
            parts = list(below.relative_to(folder).parts)
            if all(map(str.isidentifier, parts)) and "__pycache__" not in parts:
                self.modules.setdefault(".".join(parts), ModuleOutline())  # A folder of data is a namespace package.
        self.modules |= {alias: _UNREAD for each in self.modules.values() for alias in each.aliases}
        self.modules = {name: each for name, each in self.modules.items() if not each.is_removed}

    def names(self, module: str, seen: tuple[str, ...] = ()) -> set[str]:
        if module not in self.modules or module in seen:
            return {ANY}
        outline = self.modules[module]
        return outline.names.union(*(self.names(each, (*seen, module)) for each in outline.stars))

    def offered(self, module: str, seen: tuple[str, ...] = ()) -> set[str]:
        """Return the names that a user may well import, which leaves out a module's own `Any` or `json`."""
        if module not in self.modules or module in seen:
            return set()
        outline = self.modules[module]
        own = {name for name, (source, _) in outline.imported.items() if source.startswith(self.packages)}
        is_package = any(name.startswith(f"{module}.") for name in self.modules)
        found = outline.offered | (own if is_package or not outline.classes else set())
        found = found.union(*(self.offered(each, (*seen, module)) for each in outline.stars))
        return {name for name in found if not name.startswith("_") and name != "logger"}

    def definition(self, module: str, name: str) -> tuple[str, str] | None:
        """Follow imports to the module that defines a class."""
        for _ in range(10):
            outline = self.modules.get(module, _UNREAD)
            if name in outline.classes:
                return module, name
            if name not in outline.imported:
                break
            module, name = outline.imported[name]
        return None

    def members(self, module: str, name: str) -> dict[str, set[str] | None]:
        if not (found := self.definition(module, name)):
            return {} if name in ("Generic", "ABC", "Protocol") else {ANY: None}
        outline = self.modules[found[0]].classes[found[1]]
        inherited = [self.members(found[0], base) for base in reversed(outline.bases)]
        return {name: keywords for each in (*inherited, outline.members) for name, keywords in each.items()}


_UNREAD = ModuleOutline({ANY})


@cache
def _outline(source: bytes, module: str, package: str) -> ModuleOutline:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except SyntaxError:
        return _UNREAD
    outline = ModuleOutline(is_removed=any(isinstance(node, ast.Raise) for node in tree.body))
    lazy = next((node for node in _statements(tree.body, True) if getattr(node, "name", "") == "__getattr__"), None)
    for node in _statements(tree.body, lazy is not None):
        _note(node, outline, module, package)
    outline.names |= outline.offered | set(outline.imported)
    if isinstance(lazy, _FUNCTIONS):
        texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        outline.names |= {text for text in texts if isinstance(text, str) and text.isidentifier()}
        if not isinstance(lazy.body[-1], ast.Raise) or re.search(r"hasattr\(|except Attr", ast.unparse(lazy)):
            outline.names.add(ANY)
    if re.search(rb"(?m)^\s*(globals\(\)\.update|sys\.modules\[__name__\]\S* =)|^ {0,4}globals\(\)\[", source):
        outline.names |= set() if lazy else {ANY}
    return outline


def _statements(body: list[ast.stmt], with_type_checking: bool) -> Iterator[ast.stmt]:
    for node in body:
        yield node
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            continue
        is_skipped = isinstance(node, ast.If) and ast.unparse(node.test).split(".")[-1] == "TYPE_CHECKING"
        blocks = ("orelse",) if is_skipped and not with_type_checking else ("body", "handlers", "orelse", "finalbody")
        for block in blocks:
            yield from _statements(getattr(node, block, []), with_type_checking)


def _note(node: ast.stmt, outline: ModuleOutline, module: str, package: str) -> None:
    match node:
        case ast.Import(names):
            outline.names |= {alias.asname or alias.name.partition(".")[0] for alias in names}
        case ast.ImportFrom(source, names, level):
            base = package.rsplit(".", level - 1)[0] if level else None
            source = ".".join(filter(None, (base, source)))
            outline.stars += [source for alias in names if alias.name == "*"]
            outline.imported |= {each.asname or each.name: (source, each.name) for each in names if each.name != "*"}
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            outline.offered.add(name)
        case ast.ClassDef(name):
            outline.offered.add(name)
            outline.classes[name] = _class_outline(node)
        case ast.Assign([ast.Subscript(ast.Attribute(ast.Name(), "modules"), key)]):
            outline.aliases.add(ast.unparse(key).removeprefix("f").strip("'").replace("{__name__}", module))
        case ast.Assign([ast.Name("__all__")], ast.List(items) | ast.Tuple(items)):
            outline.offered |= {str(item.value) for item in items if isinstance(item, ast.Constant)}
        case ast.Assign() | ast.AnnAssign():
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            outline.offered |= {each.id for top in targets for each in ast.walk(top) if isinstance(each, ast.Name)}


def _class_outline(node: ast.ClassDef) -> ClassOutline:
    members: dict[str, set[str] | None] = {}
    if node.name.endswith(("MCP", "Server", "Mixin", "Provider", "Context")):  # The servers and their bases.
        for each in ast.walk(node):
            match each:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    members[name] = None
    for statement in _statements(node.body, False):
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                is_property = any("property" in ast.unparse(each) for each in statement.decorator_list)
                members[name] = None if is_property else (members.get(name) or set()) | _keywords(statement)
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                members[name] = None
    if "__getattr__" in members:
        members[ANY] = None
    return ClassOutline([ast.unparse(base).partition("[")[0] for base in node.bases], members)


def _keywords(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    arguments = function.args
    names = {each.arg for each in (*arguments.args, *arguments.kwonlyargs)} - {"self", "cls"}
    # fastmcp takes `**kwargs` in its constructor only to say why it refuses each of them.
    is_open = arguments.kwarg and not any("_check_removed_kwargs(" in ast.unparse(each) for each in function.body[:3])
    return names | ({ANY} if is_open else set())
