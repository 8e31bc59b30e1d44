"""What a class's body declares, read without building anything."""

import ast
import inspect
from collections.abc import Container, Iterator
from itertools import pairwise

from toollint.scanner.definition.schema import UnprovedError, allowlist
from toollint.scanner.evaluator.definitions import declared, has_edited_fields, is_changed
from toollint.scanner.evaluator.values import (
    MISSING,
    Call,
    Class,
    External,
    Function,
    Keywords,
    Unknown,
    Value,
    as_unknown,
    force,
)

SCHEMA_HOOKS = (
    "__get_pydantic_core_schema__",
    "__get_pydantic_json_schema__",
    "__get_validators__",
    "__modify_schema__",
    "model_json_schema",
    "__pydantic_on_complete__",
)


def name_of(value: Value) -> str:
    """Return the canonical name of an external object or call, or an empty string for any other value."""
    return allowlist.canonical(value.name) if isinstance(value, External | Call) else ""


def keywords(given: Keywords) -> Keywords:
    """Return the keyword arguments. Raise `UnprovedError` if an unknown `**` argument may add others."""
    for key in given:
        if isinstance(key, Unknown):
            raise UnprovedError.of(key)
    return {key: force(value) for key, value in given.items()}


def check_class(cls: Class, externals: Container[str]) -> None:
    """Refuse a class whose schema is decided by its own code, or by a base that we cannot see."""
    for base in cls.lineage:
        if isinstance(base, Class):
            if hook := next((name for name in SCHEMA_HOOKS if name in base.attrs), None):
                raise UnprovedError(f"`{base.name}` writes its own schema in `{hook}`", base.site)
            if is_changed(declared(base), base.as_defined) or has_edited_fields(base):
                raise UnprovedError(f"`{base.name}` may be edited after it is defined", base.site)
            if base.keywords.get("metaclass", MISSING) not in (MISSING, External("abc.ABCMeta")) and not cls.is_enum:
                raise UnprovedError(f"`{base.name}` has a metaclass, which may change its fields", base.site)
        elif isinstance(base, External):
            if not allowlist.knows(base.name) and base.name.rpartition(".")[2] not in externals:
                reason = f"`{cls.name}` derives from `{base.name}`, which is outside the scanned files"
                raise UnprovedError(reason, cls.site)
        elif not allowlist.knows(name_of(base)):
            raise UnprovedError.of(as_unknown(base, cls.site))


def attribute_docstrings(cls: Class) -> dict[str, str]:
    return {
        field.target.id: inspect.cleandoc(after.value.value)
        for field, after in pairwise(cls.node.body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(field.target, ast.Name)
        and isinstance(after, ast.Expr)
        and isinstance(after.value, ast.Constant)
        and isinstance(after.value.value, str)
    }


def decorated_methods(cls: Class) -> Iterator[tuple[str, Value, Function]]:
    """Yield the name of each external decorator in the class's body, the decorator and its method."""
    for method in cls.attrs.values():
        if isinstance(method, Function):
            for decorator in method.decorators:
                yield name_of(decorator), decorator, method
