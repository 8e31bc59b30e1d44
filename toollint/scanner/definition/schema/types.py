"""Turn symbolic annotations into real Python types."""

from __future__ import annotations

import ast
import json
import typing
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from types import MappingProxyType, NoneType
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from toollint.core.backports import ignoring_warnings
from toollint.core.findings import Place
from toollint.scanner.definition.schema import UnprovedError, allowlist, constants, declarations, factories, places
from toollint.scanner.definition.schema.models import Classes
from toollint.scanner.definition.schema.standins import EMAIL_TYPES
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.values import (
    MISSING,
    Call,
    Class,
    External,
    Gap,
    Keywords,
    Scope,
    Site,
    Subscript,
    Unknown,
    Value,
    alternatives,
    force,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

MAX_DEPTH = 120
MAX_PARTS = 50_000
"""The size limit of one annotation or default, including any classes that are first built for it."""
_REPLACE_SCHEMA = ("pydantic.WithJsonSchema", "pydantic.json_schema.SkipJsonSchema")


class TypeBuilder:
    """Every public method but `field_places` raises `UnprovedError` for what the source does not settle."""

    def __init__(
        self,
        machine: Machine,
        *,
        strings_describe: bool = False,
        outputs: bool = False,
        externals: Mapping[str, object] = MappingProxyType({}),
    ) -> None:
        self.machine, self.externals = machine, externals
        self.strings_describe, self.outputs = strings_describe, outputs
        self.classes = Classes(self)
        self._depth = self._parts = 0

    def type(self, value: Value, scope: Scope, site: Site) -> Any:
        with self.nested(site):
            value = force(value)
            if value is None:
                return NoneType
            if isinstance(value, str):
                return self.type(self.machine.evaluate_text(value, scope, site), scope, site)
            if isinstance(value, Class):
                return self.classes.get(value)
            if isinstance(value, Subscript):
                return self._subscript(value, site)
            if isinstance(value, Unknown):
                return self.type(_without_placeholders(value), scope, site)
            if (stand_in := self.stand_in(value)) is not MISSING:
                return stand_in
            if isinstance(value, Call):
                return factories.made_by(self, value, scope)
            if not isinstance(value, External):
                raise UnprovedError(f"`{site.code}` is not a type", site)
            if (name := allowlist.canonical(value.name)) not in allowlist.TYPES:
                raise UnprovedError(f"the type `{value.name}` is outside the scanned files", site)
            return EMAIL_TYPES.get(name) or allowlist.load(name)

    def default(self, value: Value, site: Site) -> Any:
        """Return a real value. A set becomes a sorted list, and `Field(...)` a `FieldInfo`."""
        with self.nested(site):
            return constants.constant(self, value, site)

    def data(self, value: Value, site: Site) -> Any:
        with self.nested(site):
            data = to_jsonable_python(self.default(value, site))
            json.dumps(data, allow_nan=False)
            return data

    def model_schema(self, cls: Class, args: list[Value], kwargs: Keywords, site: Site) -> dict[str, Any]:
        """Return what `cls.model_json_schema(*args, **kwargs)` does."""
        with self.nested(site):
            given, options = self.data(args, site), self.data(kwargs, site)
            builder = self
            if (outputs := "serialization" in (*given, options.get("mode"))) != self.outputs:
                builder = TypeBuilder(
                    self.machine, strings_describe=self.strings_describe, outputs=outputs, externals=self.externals
                )
            schema: dict[str, Any] = builder.type(cls, cls.scope, site).model_json_schema(*given, **options)
            return schema

    def field_places(self, value: Value, scope: Scope, site: Site) -> dict[str, Place]:
        return places.field_places(self, value, scope, site)

    def stand_in(self, value: Value) -> Any:
        """Return the substitute for one of a framework's own types or markers, or `MISSING`."""
        if not isinstance(value, External | Call) or allowlist.knows(value.name):
            return MISSING
        return self.externals.get(value.name.rpartition(".")[2], MISSING)

    def evaluate(self, node: ast.expr, scope: Scope) -> Value:
        with self.machine.afresh():
            return self.machine.evaluate(node, scope)

    @contextmanager
    def nested(self, site: Site) -> Iterator[None]:
        """Count one step against the limits, and turn any error from typing or Pydantic into `UnprovedError`."""
        is_outermost = not self._depth
        self._parts = 0 if is_outermost else self._parts + 1
        self._depth += 1
        try:
            if self._depth > MAX_DEPTH or self._parts > MAX_PARTS:
                raise ExhaustedError
            with (
                ignoring_warnings() if is_outermost else nullcontext(),
                self.machine.afresh() if is_outermost else nullcontext(),
            ):
                yield
        except UnprovedError:
            raise
        except (ExhaustedError, RecursionError):
            raise UnprovedError(f"`{site.code}` refers to itself, or is too large or deep to work out", site) from None
        except Exception as error:
            # Typing, enum, dataclasses and Pydantic each have their own errors for a faulty declaration.
            cause = str(error).strip().partition("\n")[0][:200]
            raise UnprovedError(f"`{site.code}` cannot be given a schema: {cause}", site) from error
        finally:
            self._depth -= 1

    def _subscript(self, value: Subscript, site: Site) -> Any:
        name, scope = declarations.name_of(value.base), value.scope
        if (stand_in := self.stand_in(value.base)) is not MISSING:
            return stand_in
        base = self.type(value.base, scope, site)
        if name == "typing.Literal":
            args = [self.default(each, site) for each in value.args]
        elif name == "typing.Annotated":
            is_replaced = any(declarations.name_of(each) in _REPLACE_SCHEMA for each in value.args[1:])
            inner = (self._hidden if is_replaced else self.type)(value.args[0], scope, site)
            args = [inner, *constants.markers(self, value.args[1:], scope, site)]
            if len(args) == 1:
                return inner
        elif name in _REPLACE_SCHEMA:
            args = [self._hidden(each, scope, site) for each in value.args]
        else:
            args = [self._argument(each, scope, site) for each in value.args]
        # `typing` caches `A | B` and `B | A` as equal, so an earlier annotation would decide this one's order.
        for clear in getattr(typing, "_cleanups", ()) if name != "typing.Literal" else ():
            clear()
        return base[args[0] if len(args) == 1 else tuple(args)]

    def _argument(self, value: Value, scope: Scope, site: Site) -> Any:
        if isinstance(value, list):
            return [self.type(each, scope, site) for each in value]
        return value if value is ... else self.type(value, scope, site)

    def _hidden(self, value: Value, scope: Scope, site: Site) -> Any:
        """Return a type whose own schema is not shown, and so need not be known."""
        try:
            return self.type(value, scope, site)
        except UnprovedError:
            if self._parts > MAX_PARTS:
                raise
            return Any


def _without_placeholders(choice: Unknown) -> Value:
    """If a value is "a type, or `None` when its import fails", return the type."""
    real = [each for each in alternatives(choice) if each is not None]
    if isinstance(choice, Gap) or len(real) != 1 or not isinstance(real[0], Class | External):
        raise UnprovedError.of(choice)
    return real[0]
