"""One tool, as a model sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

Json = dict[str, Any]

_ARRAY_MARKS = (
    ("profiles", "", "an array of names"),
    ("varies", "/", 'an array of JSON pointers, such as ["/description"]'),
)


@dataclass(frozen=True)
class ToolSpec:
    """A tool's name, description and JSON Schema, with the optional fields of an MCP `Tool`."""

    name: str
    description: str | None = None
    input_schema: Json = field(default_factory=lambda: {"type": "object", "properties": {}})
    annotations: Json | None = None
    title: str | None = field(default=None, kw_only=True)
    output_schema: Json | None = field(default=None, kw_only=True)
    toolset: str | None = field(default=None, kw_only=True)
    """The server or group that offers it."""
    file: str | None = field(default=None, kw_only=True)
    """The file that defines it, relative to the wheel's root."""
    qualname: str | None = field(default=None, kw_only=True)
    """The qualified name of its function or class within that file."""
    meta: Json | None = field(default=None, kw_only=True)
    """The author's own `_meta` entries."""
    keywords: Sequence[str] = field(default=(), kw_only=True)
    """Words that help a picker find it, kept as a tuple. They are never exported or sent to a model."""
    conditional: bool = field(default=False, kw_only=True)
    """Not every configuration of its server lists it."""
    profiles: tuple[str, ...] = field(default=(), kw_only=True)
    """The capture profiles that list it, where the package has several."""
    varies: tuple[str, ...] = field(default=(), kw_only=True)
    """JSON pointers into its MCP entry, to the parts that differ from one run to the next."""
    icons: list[Json] | None = field(default=None, kw_only=True)
    execution: Json | None = field(default=None, kw_only=True)
    """Its `taskSupport` says whether a client may, or must, call it as a task."""
    marked: bool = field(default=False, kw_only=True)
    """`@tool` or `Tool` defines it, in a toolset other than theirs by default."""
    prefix: str = field(default="", kw_only=True)
    """The start of its name that was added to tell it from another server's tool."""

    def __post_init__(self) -> None:
        words = self.keywords
        object.__setattr__(self, "keywords", (words,) if isinstance(words, str) else tuple(words or ()))

    @property
    def own_name(self) -> str:
        """The name by which its server knows it."""
        return self.name.removeprefix(self.prefix)

    def to_mcp(self) -> Json:
        """Return the tool as an entry of an MCP `tools/list` result."""
        ours = _present(toolset=self.toolset, file=self.file, qualname=self.qualname, prefix=self.prefix or None)
        marks = {"conditional": self.conditional, "profiles": list(self.profiles), "varies": list(self.varies)}
        marks["marked"] = self.marked
        ours |= {key: value for key, value in marks.items() if value}
        return _present(
            name=self.name,
            title=self.title,
            description=self.description,
            inputSchema=self.input_schema,
            outputSchema=self.output_schema,
            annotations=self.annotations,
            icons=self.icons,
            execution=self.execution,
            _meta={**(self.meta or {}), **({"toollint": ours} if ours else {})} or None,
        )

    @classmethod
    def from_mcp(cls, entry: Mapping[str, Any]) -> "ToolSpec":
        """Read an entry of an MCP `tools/list` result."""
        meta = dict(entry.get("_meta") or {})
        ours = meta.pop("toollint", {})
        if fault := misshapen_mark(ours):
            raise ValueError(f"In the tool {entry['name']!r}, _meta.toollint.{fault[0]} must be {fault[1]}.")
        return cls(
            entry["name"],
            entry.get("description"),
            entry["inputSchema"],
            entry.get("annotations"),
            title=entry.get("title"),
            output_schema=entry.get("outputSchema"),
            toolset=ours.get("toolset"),
            file=ours.get("file"),
            qualname=ours.get("qualname"),
            meta=meta or None,
            conditional=bool(ours.get("conditional")),
            profiles=tuple(ours.get("profiles") or ()),
            varies=tuple(ours.get("varies") or ()),
            icons=entry.get("icons"),
            execution=entry.get("execution"),
            marked=ours.get("marked") is True,
            prefix=ours.get("prefix") or "",
        )


def prefixed(spec: ToolSpec, prefix: str) -> ToolSpec:
    return replace(spec, name=prefix + spec.name, prefix=prefix + spec.prefix)


def task_support(spec: ToolSpec) -> object:
    """Return `execution.taskSupport`, or MCP's default for it."""
    return (spec.execution or {}).get("taskSupport") or "forbidden"


def misshapen_mark(ours: Mapping[str, Any]) -> tuple[str, str] | None:
    """Return the first of our marks on a tool that has a wrong value, and what it must be."""
    if not isinstance(ours.get("conditional"), bool | None):
        return "conditional", "true or false"
    if not isinstance(ours.get("prefix"), str | None):
        return "prefix", "a string"
    for key, start, shape in _ARRAY_MARKS:
        if (value := ours.get(key)) is not None and not (
            isinstance(value, list | tuple) and all(isinstance(each, str) and each.startswith(start) for each in value)
        ):
            return key, shape
    return None


def _present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}
