"""Find where the fields of a parameter's models are declared, so that findings can point at them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from toollint.core.findings import Place
from toollint.scanner.definition.schema import UnprovedError, constants, declarations
from toollint.scanner.evaluator.definitions import TYPE_ALIAS, annotation_scope
from toollint.scanner.evaluator.values import Call, Class, Function, Scope, Site, Subscript, Value, force

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder

_MAX_VISITS = 5000


def field_places(builder: TypeBuilder, value: Value, scope: Scope, site: Site) -> dict[str, Place]:
    """Return places by dotted path, under a field's name and its alias. Containers and unions add nothing to a path."""
    places: dict[str, Place] = {}
    pending: deque[tuple[Value, Scope, str, tuple[Value, ...]]] = deque([(value, scope, "", ())])
    for _ in range(_MAX_VISITS):
        if not pending:
            break
        value, scope, prefix, above = pending.popleft()
        with suppress(UnprovedError), builder.nested(site):
            value = force(value)
            if any(value is each for each in above):
                continue
            if not isinstance(value, Class):
                pending += ((*part, prefix, (*above, value)) for part in _parts(builder, value, scope, site))
                continue
            for base in value.own_lineage:
                inner = annotation_scope(base)
                pending += (
                    (each.args, inner, prefix, (*above, value)) for each in base.bases if isinstance(each, Subscript)
                )
                for name, statement in base.annotations.items():
                    annotation = force(base.field_types[name])
                    is_root = name == "root" and any(each.endswith(".RootModel") for each in base.external_bases)
                    for key in _keys(name, base.attrs.get(name), annotation):
                        places.setdefault(prefix + key, Site(statement.target, inner.module).place)
                        pending.append((annotation, inner, prefix if is_root else f"{prefix}{key}.", (*above, value)))
    return places


def _parts(builder: TypeBuilder, value: Value, scope: Scope, site: Site) -> Iterator[tuple[Value, Scope]]:
    if isinstance(value, str):
        yield builder.machine.evaluate_text(value, scope, site), scope
    elif isinstance(value, tuple):
        yield from ((each, scope) for each in value)
    elif isinstance(value, Subscript) and (name := declarations.name_of(value.base)) != "typing.Literal":
        yield (value.base, *value.args[: 1 if name == "typing.Annotated" else None]), value.scope
    elif isinstance(value, Call) and value.name == TYPE_ALIAS and isinstance(aliased := value.args[1], Function):
        yield constants.run(builder, aliased, [], site), aliased.scope
    elif isinstance(value, Call):
        yield tuple(value.args[bool(value.args) and isinstance(value.args[0], str) :]), scope


def _keys(name: str, default: Value, annotation: Value) -> list[str]:
    calls = [each for each in (default, *getattr(annotation, "args", ())) if isinstance(each, Call)]
    aliases = [call.kwargs.get(key) for call in calls for key in ("alias", "validation_alias")]
    return [name, *(each for each in aliases if isinstance(each, str))]
