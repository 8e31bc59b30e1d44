"""Our own markers, described exactly as the scan describes them, and plain functions."""

import functools
import inspect
import re
from collections.abc import Mapping
from typing import Any

from .listing import Json, Lister, Listing, NotListable, innermost, is_a
from .shared import DOCSTRING_READER, names_in
from .signatures import input_schema, output_schema

_OPTIONS = ("title", "annotations", "toolset")
_HINTS = ("title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")


def _read_docstring(text: str | None) -> Any:
    return names_in(DOCSTRING_READER)["read_docstring"](text)


def _given(description: str) -> str:
    return inspect.cleandoc(description).strip() if "\n" in description else description


def _has_receiver(function: Any) -> bool:
    """Tell a method that was taken from its class, and so still has `self` or `cls`."""
    owner = innermost(function).__qualname__.rpartition(".")[0]
    first = next(iter(inspect.signature(function).parameters), None)
    return bool(owner) and not owner.endswith("<locals>") and first in ("self", "cls")


def _schema(function: Any, documented: dict[str, str], *, is_closed: bool) -> Json:
    parameters = list(inspect.signature(function).parameters.values())[_has_receiver(function) :]
    bound = function.keywords if isinstance(function, functools.partial) else {}
    shown = [each for each in parameters if each.name not in bound]
    return input_schema(shown, innermost(function), documented, is_closed=is_closed)


def _extras(function: Any, title: object, annotations: Any, toolset: object) -> Json:
    """Return what only a marked tool has. A class may use these names for things of its own."""
    hints = annotations.model_dump(by_alias=True) if is_a(annotations, "pydantic:BaseModel") else annotations
    hints = hints if isinstance(hints, Mapping) else {}
    spelled = {wire: hints.get(wire, hints.get(re.sub("(?=[A-Z])", "_", wire).lower())) for wire in _HINTS}
    is_grouped = isinstance(toolset, str) and toolset not in ("", "default")
    extras = {
        "title": isinstance(title, str) and title,
        "outputSchema": output_schema(inspect.signature(function).return_annotation, innermost(function)),
        "annotations": {wire: hint for wire, hint in spelled.items() if hint is not None},
        "_meta": is_grouped and {"toollint": {"toolset": toolset, "marked": True}},
    }
    return {key: value for key, value in extras.items() if value}


def marked_function(function: Any, listing: Listing, *, is_closed: bool = True) -> None:
    named = function.func if isinstance(function, functools.partial) else function
    docstring = _read_docstring(named.__doc__ if is_closed else inspect.getdoc(named))
    given = getattr(named, "__toollint_description__", None)
    name = getattr(named, "__toollint_name__", None) or named.__name__
    schema = _schema(function, docstring.parameters, is_closed=is_closed)
    options = {each: getattr(named, f"__toollint_{each}__", None) for each in _OPTIONS}
    extras = _extras(function, **options) if is_closed else {}
    listing.add(name, docstring.description if given is None else _given(given), schema, function, **extras)


def plain_function(function: Any, listing: Listing) -> None:
    """Nothing says how an unmarked function is called, so its schema does not forbid other arguments."""
    marked_function(function, listing, is_closed=False)


def marked_class(tool: Any, listing: Listing) -> None:
    """Describe an instance, or a class whose constructor needs arguments."""
    cls = tool if isinstance(tool, type) else type(tool)
    if not isinstance(tool.name, str) or not isinstance(tool.description, str | None):
        raise NotListable("it has a name or description that only an instance knows. List an instance")
    schema = _schema(tool.run, _read_docstring(tool.run.__doc__).parameters, is_closed=True)
    extras = _extras(tool.run, **{each: getattr(cls, each, None) for each in _OPTIONS})
    listing.add(tool.name or cls.__name__, _given(tool.description or ""), schema, tool, **extras)


def _spec(spec: Any, listing: Listing) -> None:
    listing.add_entry(spec.to_mcp(), keywords=spec.keywords)


MARKERS = Lister("toollint", tools={"toollint:Tool": marked_class, "toollint_runtime:Tool": marked_class})
SPECS = Lister("", tools={"toollint:ToolSpec": _spec, "toollint_runtime:ToolSpec": _spec})
