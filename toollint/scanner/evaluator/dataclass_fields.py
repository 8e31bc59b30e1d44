"""The constructor that `dataclass` writes for a class."""

from __future__ import annotations

import ast
from typing import NamedTuple

from toollint.scanner.evaluator.values import Call, Class, External, Keywords, Value


class DataclassField(NamedTuple):
    owner: Class
    """The dataclass that declares it last, and so gives its default."""
    is_positional: bool


def _options(cls: Class) -> Keywords | None:
    """Return the keywords of the class's own `dataclass` decorator, or None if it has none."""
    for each in cls.decorators:
        if isinstance(each, (External, Call)) and each.name.endswith("dataclasses.dataclass"):
            return each.kwargs if isinstance(each, Call) else {}
    return None


def has_written_init(cls: Class) -> bool:
    options = _options(cls)
    return options is not None and options.get("init") is not False and "__init__" not in cls.attrs


def initialiser(classes: list[Class]) -> Value:
    """Return the first `__init__` among these classes, or None if a dataclass's comes first or there is none."""
    owner = next((each for each in classes if "__init__" in each.attrs or has_written_init(each)), None)
    return owner.attrs.get("__init__") if owner else None


def fields_of(cls: Class) -> dict[str, DataclassField]:
    """Return the fields in order. A class that is not itself a dataclass adds none."""
    found = {}
    for base in reversed(cls.own_lineage):
        options = _options(base)
        by_keyword = bool(options and options.get("kw_only"))
        for name, statement in base.annotations.items() if options is not None else ():
            if (head := annotation_head(statement)) == "KW_ONLY":
                by_keyword = True
            elif head != "ClassVar":
                declared = base.attrs.get(name)
                own = (
                    declared.kwargs
                    if isinstance(declared, Call) and declared.name.endswith((".field", ".Field"))
                    else {}
                )
                found[name] = DataclassField(base, own.get("init") is not False and not own.get("kw_only", by_keyword))
    return found


def annotation_head(statement: ast.AnnAssign) -> str:
    """Return the last part of the annotation's outermost name, as in `ClassVar` for `"typing.ClassVar[int]"`."""
    head = statement.annotation.value if isinstance(statement.annotation, ast.Subscript) else statement.annotation
    text = getattr(head, "id", None) or getattr(head, "attr", None) or str(getattr(head, "value", ""))
    return text.partition("[")[0].rpartition(".")[2]
