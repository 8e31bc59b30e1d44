"""Read each tool in JSON data as a `ToolSpec`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..spec import Json, ToolSpec, misshapen_mark
from .gemini_schema import from_gemini
from .shapes import ENVELOPES, GEMINI_LISTS, SCHEMA_KEYS, holders, is_bedrock_wrapper, is_hosted, schema_key

_Value = TypeVar("_Value")

_OUTPUT_SCHEMAS = ("outputSchema", "output_schema", "responseJsonSchema", "response_json_schema")
_SCHEMA_MAPS = {"properties", "patternProperties", "additionalProperties", "$defs", "definitions", "not", "if"}
_KIND_NAMES = {str: "a string", int: "a whole number", bool: "true or false", list: "an array", dict: "an object"}


class MisshapenTool(ValueError):
    """Data cannot be read as a tool. `node` is the nearest object, for a caller that knows where each one is."""

    def __init__(self, node: Json | None, reason: str, remedy: str) -> None:
        super().__init__(f"{reason}. {remedy}")
        self.node = node
        self.reason = reason
        self.remedy = remedy


@dataclass(frozen=True)
class ToolDict:
    """One tool as it was written."""

    node: Json
    around: tuple[tuple[Json, str], ...] = ()
    """Each object that holds it, innermost first, with the key that it is under."""

    @property
    def api(self) -> str | None:
        """The export target whose shape it has, or None if nothing tells."""
        key, under = schema_key(self.node), self.around[0][1] if self.around else None
        if under in GEMINI_LISTS or (key == "parameters" and self.is_in_gemini_dialect):
            return "gemini"
        if under == "toolSpec" or is_bedrock_wrapper(self.node.get("inputSchema")):
            return "bedrock"
        if key == "input_schema" and not self.node.keys().isdisjoint({"annotations", "output_schema"}):
            return "mcp"  # As the SDK dumps a tool when it is not asked for aliases.
        if key is None:
            is_openai = under in ("function", "functions", "custom") or self.node.get("type") in ("function", "custom")
            return "openai" if is_openai else None
        return SCHEMA_KEYS[key]

    @property
    def is_strict(self) -> bool:
        return self.node.get("strict") is True

    @property
    def is_in_gemini_dialect(self) -> bool:
        if schema_key(self.node) != "parameters" or not isinstance(schema := self.node["parameters"], dict):
            return False
        return schema.get("type") == "OBJECT" or any(key in GEMINI_LISTS for _, key in self.around)

    def written_schema(self) -> Json:
        """Return the input schema in the dialect that it was written in."""
        if (key := schema_key(self.node)) is None:
            return {"type": "object", "properties": {}}
        if key == "parameters" and isinstance(self.node[key], list) and self.node[key]:
            remedy = "Convert its file with `toollint export FILE --to mcp`."
            raise MisshapenTool(self.node, '"parameters" is a list, not a JSON Schema', remedy)
        schema = {} if key == "parameters" and self.node[key] == [] else field(self.node, key, dict) or {}
        if key == "inputSchema" and is_bedrock_wrapper(schema):
            return field(schema, "json", dict) or {}
        if schema and all(isinstance(value, dict) for value in schema.values()) and not _SCHEMA_MAPS & schema.keys():
            raise MisshapenTool(
                schema,
                f'"{key}" maps names to parameters, which is not a JSON Schema',
                'Wrap it as {"type": "object", "properties": {...}, "required": [...]}.',
            )
        # OpenAI reads an empty object as "no parameters"; as an `inputSchema` it is a fault, for the linter to report.
        return schema if schema or key != "parameters" else {"type": "object", "properties": {}}

    def spec(self, schema: Json | None = None, *, trusts_marks: bool = True) -> ToolSpec:
        """Read the tool, with `schema` in place of its own. `trusts_marks` says whether to believe `_meta.toollint`."""
        node = self.node
        name = name_of(node, "tool")
        if schema is None:
            schema = from_gemini(self.written_schema()) if self.is_in_gemini_dialect else self.written_schema()
        meta = dict(field(node, "_meta", dict) or {})
        ours = (field(meta, "toollint", dict, at=node) or {}) if trusts_marks else {}
        meta.pop("toollint", None)
        if fault := misshapen_mark(ours):
            raise MisshapenTool(ours, f'"{fault[0]}" is {ours[fault[0]]!r:.40}', f"Make it {fault[1]}.")
        toolset, keywords = field(ours, "toolset", str), _keywords(node)
        for holder, key in self.around:
            keywords += _keywords(holder) if key in ENVELOPES else []
            if holder.get("type") == "namespace":  # A call names it, so two may each have a tool of one name.
                toolset = name_of(holder, "namespace")
        return ToolSpec(
            name,
            field(node, "description", str),
            schema,
            field(node, "annotations", dict),
            title=field(node, "title", str),
            output_schema=next(filter(None, (field(node, key, dict) for key in _OUTPUT_SCHEMAS)), None),
            toolset=toolset,
            file=field(ours, "file", str),
            qualname=field(ours, "qualname", str),
            meta=meta or None,
            keywords=keywords,
            conditional=bool(ours.get("conditional")),
            profiles=tuple(ours.get("profiles") or ()),
            varies=tuple(ours.get("varies") or ()),
            icons=field(node, "icons", list),
            execution=field(node, "execution", dict),
            marked=ours.get("marked") is True,
            prefix=ours.get("prefix") or "",
        )


def tool_dicts(node: object, around: tuple[tuple[Json, str], ...] = ()) -> Iterator[ToolDict]:
    """Yield the tools of a list, a result or a request, without those that a provider hosts."""
    if isinstance(node, list):
        for item in node:
            yield from tool_dicts(item, around)
    elif not isinstance(node, dict):
        nearest = around[0][0] if around else None
        raise MisshapenTool(nearest, f"{node!r:.40} is not a tool", 'Write each as an object with a "name".')
    elif keys := holders(node):
        for key in keys:
            yield from tool_dicts(node[key], ((node, key), *around))
    elif "name" not in node and any(isinstance(node.get(key), dict) for key in ("mcpServers", "servers")):
        remedy = "It starts programs, so it is read only when its file is named as a SOURCE."
        raise MisshapenTool(node, "this is an MCP config, not a tool list", remedy)
    elif not is_hosted(node):
        yield ToolDict(node, around)


def name_of(node: Json, what: str) -> str:
    name = field(node, "name", str)
    if name is None or not name.strip():
        keys = ", ".join(map(repr, list(node)[:6])) or "none"
        raise MisshapenTool(node, f"a {what} has no name (its keys: {keys})", 'Give it a "name" that is not blank.')
    return name


def field(node: Json, key: str, kind: type[_Value], *, at: Json | None = None) -> _Value | None:
    value = node.get(key)
    if value is None or type(value) is kind:
        return value
    raise MisshapenTool(at or node, f'"{key}" is {value!r:.40}', f"Make it {_KIND_NAMES[kind]}.")


def _keywords(node: Json) -> list[str]:
    """Read `keywords`. It is not a standard key, so a value of another shape is ignored and not refused."""
    value = node.get("keywords")
    return [word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str)]
