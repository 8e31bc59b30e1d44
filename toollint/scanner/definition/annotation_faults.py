"""Annotations that the evaluator can read, but that a framework cannot when the program runs."""

import ast
import builtins
import re
from collections.abc import Container
from functools import lru_cache

from toollint.scanner.definition.annotations import Annotation, field_annotations
from toollint.scanner.definition.schema import RefusedError
from toollint.scanner.definition.schema.declarations import SCHEMA_HOOKS, name_of
from toollint.scanner.evaluator.parsing import walk
from toollint.scanner.evaluator.values import MISSING, Class, Module, Site, origin

_HOLDER = re.compile(r"(?i)\.(list|dict|set|tuple|sequence|mapping|union|optional|required|notrequired)$")
_NEW_IN_3_11 = re.compile(r"typing\.(LiteralString|Never|NotRequired|Required|Self|Unpack)")


def check_names(module: Module, node: ast.expr, known: Container[str] | None = None, line: int | None = None) -> None:
    """Refuse a quoted or postponed name that is not among `known` or, without those, in the module by that `line`."""
    parts, site = walk(node) if module.postpones_annotations else [], Site(node, module)
    names = {each.id for each in parts if isinstance(each, ast.Name)}
    if isinstance(node, ast.Constant):
        names = set(re.findall(r"(?<![\w.])[^\W\d]\w*\b(?! *=)", re.sub(r"(['\"]).*?\1", "", str(node.value))))
    has_own_names = any(isinstance(each, ast.Lambda | ast.comprehension) for each in parts)
    for name in () if has_own_names else sorted(names - vars(builtins).keys()):
        if known is not None and name not in known:
            remedy = "Remove `from __future__ import annotations`, and any quotes around the annotation."
            raise RefusedError("PydanticUserError", f"it looks `{name}` up in its own module", remedy, site)
        if known is None and not _is_global(name, module, line):
            remedy = f"Import or define `{name}` at the top of the module, outside `if TYPE_CHECKING:`."
            raise RefusedError("NameError", f"the module has no `{name}` at that time", remedy, site)


def check_python(annotation: Annotation, python: tuple[int, ...], seen: set[Class], *, is_copied: bool = False) -> None:
    """Refuse a type that this Python cannot give to Pydantic. With `is_copied`, only a class's fields are given."""
    if python >= (3, 12) or not all(isinstance(m, str) or name_of(m) == "pydantic.Field" for m in annotation.metadata):
        return
    head, admits = origin(annotation.core), f"`requires-python` admits 3.{python[1]}"
    if (
        _NEW_IN_3_11.fullmatch(name := name_of(head))
        and python < (3, 11)
        and name in _globals(annotation.site.module).values()
    ):
        remedy = 'Import it from `typing_extensions`, or set `requires-python = ">=3.11"`.'
        raise RefusedError("ImportError", f"`{name}` needs Python 3.11 and {admits}", remedy, annotation.site)
    if isinstance(head, Class) and head not in seen and all(head.find(hook) is MISSING for hook in SCHEMA_HOOKS):
        seen.add(head)
        for owner in head.own_lineage if "typing.TypedDict" in head.external_bases and not is_copied else ():
            spellings = (ast.unparse(base).partition(".") for base in owner.node.bases)
            if any(_globals(owner.scope.module).get(a, "") + b + c == "typing.TypedDict" for a, b, c in spellings):
                cause = f"`{owner.name}` is a `typing.TypedDict`, which Pydantic takes from Python 3.12, and {admits}"
                remedy = 'Import `TypedDict` from `typing_extensions`, or set `requires-python = ">=3.12"`.'
                raise RefusedError("PydanticUserError", cause, remedy, owner.site)
        if re.search("TypedDict|BaseModel|dataclass", " ".join([*head.external_bases, *map(name_of, head.decorators)])):
            for field in (each for key, each in field_annotations(annotation.machine, head).items() if key[0] != "_"):
                check_python(field, python, seen)
    for argument in annotation.arguments() if _HOLDER.search(name) else ():
        check_python(argument, python, seen)


def _is_global(name: str, module: Module, line: int | None) -> bool:
    value = module.scope.names.get(name)
    if line and isinstance(value, Class) and value.scope is module.scope and value.node.lineno > line:
        return False
    if (value is not None and "TYPE_CHECKING" not in module.text) or name in _globals(module):
        return True
    return bool(re.search(rf"import \*|globals\(|sys\.modules|builtins|(global .*|def \w+\[.*)\b{name}\b", module.text))


@lru_cache(maxsize=8)
def _globals(module: Module) -> dict[str, str]:
    """Return the names that a module binds when it runs, each with its origin if one plain import gives it."""
    found: dict[str, str] = {}
    pending: list[ast.AST] = [module.tree]
    for node in pending:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                dotted = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                found[name] = "" if node.col_offset or found.get(name, dotted) != dotted else dotted
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found[node.name] = ""
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found[node.id] = ""
        elif isinstance(node, ast.If) and re.fullmatch(r"(\w+\.)?TYPE_CHECKING", ast.unparse(node.test)):
            pending += node.orelse
        else:
            pending += ast.iter_child_nodes(node)
    return found
