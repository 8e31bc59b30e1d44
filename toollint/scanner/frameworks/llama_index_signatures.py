"""A signature as `str(inspect.signature(...))` spells it, which LlamaIndex puts in a tool's description.

That text differs between Pythons, and a contract must not. Unions are spelled as up to 3.13, and paths as up to 3.12.
"""

import ast
import inspect
import re
import typing
from collections.abc import Sequence
from types import GenericAlias
from typing import Any

from toollint.scanner.definition.annotations import is_one_of
from toollint.scanner.definition.record import ToolRequest
from toollint.scanner.definition.schema import UnprovedError, allowlist
from toollint.scanner.evaluator.signature import Parameter, Signature, quoted_text
from toollint.scanner.evaluator.values import MISSING, Class, External, Scope, Site, Subscript, Value, force

_HOMES = {
    **dict.fromkeys(
        ("BaseNode", "Document", "ImageDocument", "ImageNode", "NodeWithScore", "TextNode"), "llama_index.core.schema"
    ),
    **dict.fromkeys(("AudioBlock", "ChatMessage", "ImageBlock", "TextBlock"), "llama_index.core.base.llms.types"),
    "ToolOutput": "llama_index.core.tools.types",
}
"""Where LlamaIndex defines the types that tools often return. An import does not show that."""


def text_annotation(signature: Signature, value: Value, node: ast.expr | None) -> str | None:
    """Return an annotation that is still a string at run time: quoted, or postponed."""
    if node and signature.scope.module.postpones_annotations:
        return ast.unparse(node)
    return text if isinstance(text := force(value), str) else quoted_text(node)


def spell_signature(request: ToolRequest, signature: Signature, parameters: Sequence[Parameter]) -> str:
    def annotation(value: Value, node: ast.expr | None, site: Site) -> Any:
        if value is MISSING:
            return inspect.Parameter.empty
        return text_annotation(signature, value, node) or _look_alike(request, value, signature.scope, site)

    site, spelled = signature.function.site, []
    with request.types().nested(site):
        for each in parameters:
            has_default = each.default is not MISSING and not is_one_of(each.default, ("pydantic.Field",))
            default = _default(request, each) if has_default else inspect.Parameter.empty
            written = annotation(each.annotation, each.annotation_node, each.site)
            spelled.append(inspect.Parameter(each.name, each.kind, default=default, annotation=written))
        returns = annotation(signature.returns, getattr(site.node, "returns", None), site)
        text = str(inspect.Signature(spelled, return_annotation=returns))
    if re.search(r" at 0x[0-9a-fA-F]+>", text):
        raise UnprovedError("its description holds a memory address; pass `description=`", site)
    return text.replace("pathlib._local.", "pathlib.")


class _SpelledUnion:
    """Prints as a union does before Python 3.14, which made `Optional[int]` and `int | None` one thing."""

    def __init__(self, members: Sequence[Any], is_operator: bool) -> None:
        # `|` gives a `typing.Union` if either side is one of typing's own constructs.
        self.is_operator: bool = is_operator and all(map(_keeps_operator, members))
        self.__module__ = "types" if self.is_operator else "typing"
        flat = [part for each in members for part in (each.members if isinstance(each, _SpelledUnion) else [each])]
        self.members: list[Any] = list({repr(each): each for each in flat}.values())

    def __call__(self) -> None:
        """Python 3.10 takes only what is callable as an argument of a type."""

    def __repr__(self) -> str:
        container: Any = list if self.is_operator else typing.List  # noqa: UP006
        names = [repr(container[each]).partition("[")[2][:-1] for each in self.members]
        if self.is_operator or len(names) == 1:
            return " | ".join(names)
        if len(names) == 2 and "NoneType" in names:
            return f"typing.Optional[{names[names[0] == 'NoneType']}]"
        return f"typing.Union[{', '.join(names)}]"


def _keeps_operator(member: Any) -> bool:
    if isinstance(member, _SpelledUnion):
        return member.is_operator
    return member is None or member is Any or isinstance(member, type | GenericAlias)


def _default(request: ToolRequest, parameter: Parameter) -> Any:
    if isinstance(force(parameter.default), set | frozenset):
        raise UnprovedError("its description spells out a set, whose order differs from run to run", parameter.site)
    return request.types().default(parameter.default, parameter.site)


def _look_alike(request: ToolRequest, value: Value, scope: Scope, site: Site) -> Any:
    """Return an object that prints as the annotation does."""
    types, value = request.types(), force(value)
    if value is None or value is ... or isinstance(value, str):
        return value
    if isinstance(value, list):
        return [_look_alike(request, each, scope, site) for each in value]
    if isinstance(value, Class):
        return type(value.name, (), {"__module__": value.scope.module.name, "__qualname__": value.qualname})
    if isinstance(value, External) and not allowlist.knows(value.name):
        name = value.name.rpartition(".")[2]
        if value.name.startswith("llama_index.core.") and name in _HOMES:
            return type(name, (), {"__module__": _HOMES[name]})
        reason = f"its description names the module that defines `{value.name}`, which is outside the scanned files"
        raise UnprovedError(f"{reason}; quote that annotation, or pass `description=`", site)
    if not isinstance(value, Subscript) or value.base == External("typing.Literal"):
        return types.type(value, scope, site)
    with types.nested(site):
        if value.base == External("typing.Annotated"):
            args = [_look_alike(request, value.args[0], scope, site), *(types.default(m, site) for m in value.args[1:])]
        else:
            args = [_look_alike(request, each, scope, site) for each in value.args]
        for clear in getattr(typing, "_cleanups", ()):
            clear()
        if value.is_operator:
            return _SpelledUnion(args, is_operator=True)
        base = types.type(value.base, scope, site)
        if base is typing.Union or base is typing.Optional:
            return _SpelledUnion(args if base is typing.Union else [*args, None], is_operator=False)
        return base[args[0] if len(args) == 1 else tuple(args)]
