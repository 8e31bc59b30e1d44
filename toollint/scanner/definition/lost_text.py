"""Find what an author wrote and the framework does not send: descriptions, deprecation and `None` in a type."""

import ast
from collections.abc import Iterator

from toollint.core.catalog import LostText
from toollint.scanner.definition.annotations import Annotation, field_annotations, is_one_of
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.record import Json
from toollint.scanner.evaluator.signature import Signature
from toollint.scanner.evaluator.values import MISSING, Class, External


def is_described(schema: Json) -> bool:
    branches = schema.get("anyOf", ())
    return bool(schema.get("description")) or any(isinstance(each, dict) and is_described(each) for each in branches)


def nullable_paths(path: str, annotation: Annotation, seen: set[Class]) -> Iterator[str]:
    """Yield the path of a parameter, and of each field of its models, whose annotation allows `None`."""
    if isinstance(annotation.core, External) and annotation.core.name.startswith("builtins."):
        return
    if _allows_none(annotation):
        yield path
    for part in annotation.parts():
        if isinstance(model := part.core, Class) and model not in seen:
            seen.add(model)
            for name, field in field_annotations(part.machine, model).items():
                yield from nullable_paths(f"{path}.{name}" if path else name, field, seen)


def _allows_none(annotation: Annotation) -> bool:
    members = annotation.members()
    members += [
        inner for each in members if is_one_of(each.core, ("pydantic.SkipJsonSchema",)) for inner in each.arguments()
    ]
    return any(each.core is None or each.core is MISSING or each.core == External("typing.Any") for each in members)


def is_deprecated(signature: Signature) -> bool:
    """Tell whether a function has a `@deprecated` decorator, which no framework passes on."""
    decorators = getattr(signature.function.node, "decorator_list", ())
    heads = (each.func if isinstance(each, ast.Call) else each for each in decorators)
    return any("deprecated" in (getattr(head, "id", None), getattr(head, "attr", None)) for head in heads)


def in_description(
    signature: Signature, written: Docstring, sent: str | None, *, is_explicit: bool
) -> Iterator[LostText]:
    body = getattr(signature.function.node, "body", None)
    first = body[0] if isinstance(body, list) else None
    if not sent and isinstance(first, ast.Expr) and _is_computed_text(first.value):
        reason = "its first statement is an f-string or other computed text, which Python does not keep as a docstring"
        yield LostText(None, reason, "Make it a plain string, or pass the text as the tool's description.")
    elif written.description and not is_explicit:
        dropped = [each for each in written.description.split("\n\n") if not _is_within(each, sent)]
        if dropped:
            reason = f'the docstring\'s text from "{" ".join(dropped[0].split())[:40]}" on is not sent'
            yield LostText(None, reason, "Move it above the docstring's first section.")


def in_models(path: str, annotation: Annotation, definitions: Json, seen: set[Class]) -> Iterator[LostText]:
    """Yield the text lost from the fields of the models that an annotation leads to."""
    for part in annotation.parts():
        if isinstance(model := part.core, Class) and model not in seen and model.name in definitions:
            seen.add(model)
            properties = definitions[model.name].get("properties", {})
            for name, field in field_annotations(part.machine, model).items():
                inner = f"{path}.{name}" if path else name
                if name in properties and not is_described(properties[name]) and _has_string(field):
                    remedy = f'Write `{name}: Annotated[..., Field(description="...")]`.'
                    reason = "Pydantic ignores a bare string in the `Annotated` of a field"
                    yield LostText(inner, reason, remedy, _only_text(field))
                yield from in_models(inner, field, definitions, seen)


def in_string(name: str, annotation: Annotation, dialect: Dialect) -> LostText | None:
    """Say why the framework drops the text of a parameter's `Annotated[T, "text"]`, if it has any."""
    if not _has_string(annotation):
        return None
    text = _only_text(annotation)
    if "string" not in dialect.sources:
        reason = f"{dialect.framework} ignores a bare string in `Annotated`"
        return LostText(name, reason, dialect.parameter_remedy.replace("{name}", name), text)
    if annotation.strings:
        reason = f"{dialect.framework} drops a bare string that is not alone in its `Annotated`"
        return LostText(name, reason, 'Move the text into `Field(description="...")`.', text)
    if not annotation.is_union:
        reason = f"{dialect.framework} ignores the text of an `Annotated` inside a container"
        return LostText(name, reason, f'Put `Annotated` outermost: `{name}: Annotated[list[...], "..."]`.', text)
    reason = f"{dialect.framework} ignores the text of an `Annotated` inside a union"
    return LostText(name, reason, f'Put the union inside: `{name}: Annotated[... | None, "..."]`.', text)


def in_field(name: str, dialect: Dialect) -> LostText:
    reason = f"{dialect.framework} ignores `Field(description=...)`"
    return LostText(name, reason, dialect.parameter_remedy.replace("{name}", name))


def in_entry(name: str, entry: str | None, sent: str | None, dialect: Dialect) -> LostText | None:
    """Say why a parameter's docstring entry is sent neither in its schema nor in the tool's description."""
    if not entry or _is_within(entry, sent):
        return None
    if "docstring" in dialect.sources:
        reason = f"{dialect.framework} cannot parse its entry in the docstring"
        return LostText(name, reason, dialect.entry_remedy.replace("{name}", name))
    reason = f"{dialect.framework} does not read its docstring entry, and the docstring is not the tool's description"
    return LostText(name, reason, dialect.parameter_remedy.replace("{name}", name))


def _has_string(annotation: Annotation) -> bool:
    return any(each.strings for each in annotation.parts())


def _only_text(annotation: Annotation) -> str | None:
    """Where several parts have text, none describes the whole."""
    texts = [" ".join(each.strings) for each in annotation.parts() if each.strings]
    return texts[0] if len(texts) == 1 else None


def _is_within(text: str, sent: str | None) -> bool:
    return "".join(text.split()) in "".join((sent or "").split())


def _is_computed_text(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_text(node.left) or _is_text(node.right)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return _is_text(node.func.value)
    return isinstance(node, ast.JoinedStr)


def _is_text(node: ast.expr) -> bool:
    return (isinstance(node, ast.Constant) and isinstance(node.value, str)) or _is_computed_text(node)
