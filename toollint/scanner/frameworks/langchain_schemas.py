"""What LangChain does to docstrings, fields and schemas on their way to `convert_to_openai_tool`."""

import inspect
import keyword
from itertools import takewhile
from typing import Annotated, Any

from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.record import Json
from toollint.scanner.definition.schema.transforms import inline_refs, map_schemas, without
from toollint.scanner.evaluator.values import MISSING


def parse_docstring(text: str, *, needs_entries: bool) -> Docstring:
    """Read it as `parse_docstring=True` does: by paragraphs, of which one may start with `Args:`."""
    paragraphs = inspect.cleandoc(text).split("\n\n")
    blocks = [each for each in paragraphs if each.startswith("Args:")]
    if needs_entries and not any(each.startswith("Args:") for each in paragraphs[1:]):
        raise ValueError("`parse_docstring` needs a summary, a blank line and then `Args:`")
    leading = takewhile(lambda each: not each.startswith(("Args:", "Returns:", "Example:")), paragraphs)
    return Docstring(" ".join(leading).strip(), _entries(blocks[0]) if blocks else {})


def _entries(block: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    name, margin = "", None
    for line in filter(str.strip, block.split("\n")[1:]):
        indent = len(line) - len(line.lstrip())
        head, colon, text = line.partition(":")
        if colon and (margin is None or indent <= margin):
            margin = indent if margin is None else margin
            word, _, rest = head.strip().partition(" ")
            name = word if rest.startswith("(") and rest.endswith(")") else head.strip()
            entries[name] = text.strip()
        elif name:
            entries[name] += f" {line.strip()}"
    return entries


def copied_argument(argument: RealParameter) -> RealParameter:
    """Return a parameter as LangChain copies it. The first text in its `Annotated` describes it."""
    from pydantic.fields import FieldInfo

    extras = getattr(argument.type, "__metadata__", ())
    if not extras and not argument.fields:
        return argument
    default: Any = ... if argument.default is MISSING else argument.default
    texts = (
        each if isinstance(each, str) else each.description for each in extras if isinstance(each, str | FieldInfo)
    )
    info = FieldInfo.from_annotated_attribute(argument.type, default)
    return RealParameter(argument.name, *_copied_field(info, next(filter(None, texts), info.description)))


def copied_model(model: Any) -> Any:
    """Return the model that LangChain makes of an `args_schema`: its fields, without its settings or their aliases."""
    from pydantic import ConfigDict, create_model

    fields: dict[str, Any] = {
        name: _copied_field(info, info.description)
        for name, info in model.model_fields.items()
        if _is_found(name, info)
    }
    return create_model(model.__name__, __config__=ConfigDict(arbitrary_types_allowed=True), **fields)


def _is_found(name: str, info: Any) -> bool:
    """Tell whether LangChain keeps a field. It loses one that the signature lists by its validation alias."""
    aliases = (each for each in (info.alias, info.validation_alias) if isinstance(each, str))
    shown = next((each for each in aliases if each.isidentifier() and not keyword.iskeyword(each)), name)
    return shown in (name, info.alias)


def _copied_field(info: Any, description: str | None) -> tuple[Any, Any]:
    """Copy a field as LangChain does, keeping only its type, constraints, default and description."""
    from pydantic import Field

    default = {"default_factory": info.default_factory} if info.default_factory else {"default": info.default}
    parts = (info.annotation, *info.metadata)
    annotation = Annotated[parts] if info.metadata else info.annotation
    return annotation, Field(description=description, **default)


def as_sent(schema: Json) -> Json:
    inlined = map_schemas(inline_refs(schema, at_cycle={}), _without_reference)
    return _without_titles(without(inlined, "definitions", "$defs", "description"))


def _without_reference(schema: Json) -> Json:
    if "$ref" in schema:
        raise LookupError(schema["$ref"])
    return schema


def _without_titles(mapping: Json, parent: str = "") -> Json:
    """Unlike a walk of the schema, this enters defaults and does not enter lists such as `anyOf`."""
    return {
        key: _without_titles(value, key) if isinstance(value, dict) else value
        for key, value in mapping.items()
        if key != "title" or (parent == "properties" and isinstance(value, dict))
    }
