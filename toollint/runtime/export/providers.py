"""Turn tools into the list that a provider's SDK takes."""

import copy
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..errors import ExportRefused, ExportWarning
from ..profiles import are_alternatives, profile_names
from ..schema import Subschema, nodes_of
from ..spec import Json, ToolSpec
from .constructs import uses_in
from .mend import Unfit, mended, object_rooted, place, with_object_properties
from .names import is_spelled, original_name, stand_ins
from .sizes import REQUEST_MEASURES, SCHEMA_MEASURES, excesses, sizes
from .strict import close_objects, require_all, simplify
from .targets import REFUSED, TARGETS, Target

__all__ = ["EXPORT_TARGETS", "Export", "Refusal", "export_tools", "original_name", "schema_for"]

_FAULTS = {
    "open_object": "takes arbitrary keys, which a strict mode cannot express (use a list of key and value objects)",
    "untyped": "has no type",
    "untyped_item": "has items of no type",
    "no_items": 'is an array without "items"',
    "tuple": 'is a tuple without "items"',
    "stray_properties": 'has "properties" but is of type {}',
    "undefined_required": "requires {}, which it does not define",
}


@dataclass(frozen=True)
class Refusal:
    """A tool that was left out."""

    tool: ToolSpec
    reasons: tuple[str, ...]

    def __str__(self) -> str:
        return f"'{self.tool.name}': {'; '.join(self.reasons)}."


@dataclass
class Export:
    """What could be exported, and what the caller should be told."""

    tools: list[Json] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """From a tool's own name to the one that it was given."""
    notes: list[str] = field(default_factory=list)

    def checked(self, what: str, remedy: str) -> list[Json]:
        """Return the tools to a public `export` method. Raise for any refusal, and warn its caller of each note."""
        if self.refusals:
            reasons = "".join(f"\n  {refusal}" for refusal in self.refusals)
            raise ExportRefused(f"Cannot export {what}:{reasons}\n{remedy}")
        for note in self.notes:
            warnings.warn(note, ExportWarning, stacklevel=3)
        return self.tools


def _declaration(spec: ToolSpec, **fields: object) -> Json:
    described = {"description": spec.description} if spec.description and spec.description.strip() else {}
    return {"name": spec.name, **described, **fields}


def _chat(spec: ToolSpec, strict: bool) -> Json:
    mode = {"strict": True} if strict else {}
    return {"type": "function", "function": _declaration(spec, parameters=spec.input_schema, **mode)}


def _responses(spec: ToolSpec, strict: bool) -> Json:
    # Without the key, the API would try strict mode by itself.
    return {"type": "function", **_declaration(spec, parameters=spec.input_schema, strict=strict)}


def _anthropic(spec: ToolSpec, strict: bool) -> Json:
    return _declaration(spec, input_schema=spec.input_schema, **({"strict": True} if strict else {}))


def _gemini(spec: ToolSpec, _strict: bool) -> Json:
    return _declaration(spec, parametersJsonSchema=spec.input_schema)


def _bedrock(spec: ToolSpec, _strict: bool) -> Json:
    return {"toolSpec": _declaration(spec, inputSchema={"json": spec.input_schema})}


# For each API: whose rules apply, and the shape of one tool.
_APIS: dict[str, tuple[str, Callable[[ToolSpec, bool], Json]]] = {
    "mcp": ("mcp", lambda spec, _strict: copy.deepcopy(spec.to_mcp())),
    "openai": ("openai", _chat),
    "openai-responses": ("openai", _responses),
    "anthropic": ("anthropic", _anthropic),
    "gemini": ("gemini", _gemini),
    "bedrock": ("bedrock", _bedrock),
}
_STRICT_TARGETS = tuple(f"{api}-strict" for api, (rules, _) in _APIS.items() if f"{rules}-strict" in TARGETS)
EXPORT_TARGETS = (*_APIS, *_STRICT_TARGETS)


def export_tools(tools: Iterable[ToolSpec], target: str, *, strict: bool = False, among: Iterable[str] = ()) -> Export:
    """Export each tool that the target takes. The tools are not changed, and share nothing with the result.

    If they were picked from a larger set, pass all its names as `among`, so that `original_name` can map names back.

    Raises:
        ValueError: There is no such target, or it has no strict mode.
    """
    if target not in EXPORT_TARGETS:
        raise ValueError(f"There is no export target {target!r}. Choose from: {', '.join(EXPORT_TARGETS)}.")
    api = target.removesuffix("-strict")
    if strict and f"{api}-strict" not in EXPORT_TARGETS:
        raise ValueError(f"{target!r} has no strict export. These are strict: {', '.join(_STRICT_TARGETS)}.")
    provider, shape = _APIS[api]
    rules = TARGETS[f"{provider}-strict" if strict or api != target else provider]
    specs = list(tools)
    copies: dict[str, list[ToolSpec]] = {}
    for spec in specs:
        copies.setdefault(spec.name, []).append(spec)
    aliases = stand_ins([*copies, *among])
    export, total = Export(), Counter[str]()
    closed: list[str] = []
    for spec in specs:
        try:
            if api == "mcp":
                export.tools.append(shape(_for_mcp(spec), False))
                continue
            if len(copies[spec.name]) > 1:
                raise Unfit(_clash(copies[spec.name]))
            schema, were_open, amounts = _fitted(spec.input_schema, rules)
        except Unfit as unfit:
            export.refusals.append(Refusal(spec, unfit.args))
        except RecursionError:
            export.refusals.append(Refusal(spec, ("the input schema is nested too deeply",)))
        else:
            total += amounts
            closed += [spec.name if parameter is None else f"{spec.name}.{parameter}" for parameter in were_open]
            if rules.tool_names and not is_spelled(spec.name, rules.tool_names):
                export.renamed[spec.name] = aliases[spec.name]
            name = export.renamed.get(spec.name, spec.name)
            export.tools.append(shape(replace(spec, name=name, input_schema=schema), rules.strict))
    if closed:
        export.notes.append(f"{rules.name} now forbids unlisted properties in: {', '.join(dict.fromkeys(closed))}.")
    for excess in excesses(total, rules, REQUEST_MEASURES):
        export.notes.append(f"One {rules.name} request cannot hold {excess}. Send only some of these tools at a time.")
    if api == "gemini" and export.tools:
        export.tools = [{"functionDeclarations": export.tools}]
    return export


def schema_for(spec: ToolSpec, rules: str) -> Json | None:
    """Return the input schema that an export sends under a target's rules. None if it has none or refuses the tool."""
    try:
        return _fitted(spec.input_schema, TARGETS[rules])[0] if rules in TARGETS else None
    except (Unfit, RecursionError):
        return None


def _for_mcp(spec: ToolSpec) -> ToolSpec:
    output = spec.output_schema and with_object_properties(spec.output_schema)
    return replace(spec, input_schema=with_object_properties(object_rooted(spec.input_schema)), output_schema=output)


def _clash(namesakes: list[ToolSpec]) -> str:
    if not are_alternatives(namesakes):
        return f"{len(namesakes)} tools have this name; choose one toolset, or prefix them (--prefix-repeated)"
    names = ", ".join(map(repr, profile_names(namesakes)))
    return f"the profiles {names} do not share one definition; choose one with --profile, or with profile= in load()"


def _fitted(source: Json, rules: Target) -> tuple[Json, list[str | None], Counter[str]]:
    """Return the schema to send, the objects that it closes, and its size."""
    schema = mended(source, strict=rules.strict)
    if rules.strict:
        simplify(schema)
    nodes = nodes_of(schema)
    amounts = sizes(nodes)
    too_large = (f"the input schema has {excess}" for excess in excesses(amounts, rules, SCHEMA_MEASURES))
    if reasons := dict.fromkeys([*_objections(nodes, rules), *too_large]):
        raise Unfit(*reasons)
    closed = close_objects(schema) if rules.strict else []
    if rules is TARGETS["openai-strict"]:
        require_all(schema)
    return schema, closed, amounts


def _objections(nodes: list[Subschema], target: Target) -> Iterator[str]:
    refused = {construct for construct, outcome in target.constructs.items() if outcome is REFUSED}
    if target.strict:
        refused.add("undefined_required")  # Once the object is closed, nothing could satisfy it.
    for use in uses_in(nodes, refused):
        kind, _, value = use.construct.partition(":")
        if use.construct in refused or (kind == "format" and value not in (target.formats or ())):
            wording = "has {} at its root" if kind == "root" else _FAULTS.get(kind, "uses {}")
            yield f"{place(use.parameter)} {wording.format(use.detail)}"
    if (spelling := target.parameter_names) and spelling.outcome is REFUSED:
        for name in nodes[0].properties:
            if not is_spelled(name, spelling):
                yield f"{place(name)} needs a name of at most {spelling.length} of [{spelling.characters}]"
