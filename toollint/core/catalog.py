"""Tools gathered from any source, with what the checks need to know about where each came from."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from toollint.core.findings import Finding, Notice, Place
from toollint.runtime import ToolSpec
from toollint.runtime.profiles import are_alternatives

DEFAULT_TOOLSET = "default"
"""The toolset of our own markers and of `tools/*.json`."""


class LostText(NamedTuple):
    """Documentation that the author wrote and the framework does not send."""

    parameter: str | None
    """Its dotted path, or None for the tool's own description."""
    reason: str
    remedy: str
    text: str | None = None
    """The words, where they are in one `Annotated`."""


class RefusedResult(NamedTuple):
    """A `return` statement whose value the tool's output schema refuses."""

    place: Place
    value: str
    """What it returns, such as "a dict without 'id'"."""


@dataclass(frozen=True)
class Authoring:
    """What only the Python source shows about a tool."""

    framework: str
    """The name of the framework's record; `toollint` for our own markers."""
    description_remedy: str
    """How to give a description that this framework sends."""
    parameter_remedy: str
    """The same for a parameter; `{name}` stands for the parameter's name."""
    type_texts: Mapping[str, str] = field(default_factory=dict)
    """Each top-level parameter's annotation as spelled; an unannotated one has no entry."""
    lost: tuple[LostText, ...] = ()
    stray_entries: tuple[str, ...] = ()
    """Names that the docstring documents as parameters although the function has none such."""
    variadics: tuple[str, ...] = ()
    """Properties that are really `*args` or `**kwargs`."""
    filler_parameters: frozenset[str] = frozenset()
    """Parameters whose description the framework made up."""
    generated_parameters: frozenset[str] = frozenset()
    """Parameters that the framework itself added, which the author cannot describe."""
    own_description: str | None = None
    """Where the framework adds to the description or makes it up: the author's part, perhaps empty."""
    standard_schema: Mapping[str, Any] | None = None
    """Where the framework has a notation of its own, such as the type `audio`: the input schema without it."""
    declared_schema: Mapping[str, Any] | None = None
    """The input schema as the author's types give it, before the framework rewrites it."""
    signature_parameters: frozenset[str] = frozenset()
    """Properties that come from the function's signature, not from a model or a written schema."""
    nullable_parameters: frozenset[str] = frozenset()
    """The dotted paths whose annotation, or lack of one, allows `None`, whatever the schema says."""
    is_deprecated: bool = False
    """The function has a `@deprecated` decorator."""
    refused_results: tuple[RefusedResult, ...] = ()
    text_sources: tuple[str, ...] = field(default=(), kw_only=True)
    """Where the framework looks for a parameter's description: "field", "string" or "docstring"."""


@dataclass(frozen=True)
class Entry:
    """One tool in a catalog."""

    spec: ToolSpec
    place: Place | None = None
    """The `def` or `class` line, or the start of the JSON object."""
    parameter_places: Mapping[str, Place] = field(default_factory=dict)
    """By dotted path, such as `order.items.sku`; arrays, unions and `$ref`s add no step."""
    authoring: Authoring | None = None
    """Set when the tool was scanned from Python."""
    source: int = 0
    """Which of several merged sources it came from."""
    input_examples: tuple[Any, ...] = field(default=(), kw_only=True)
    """Sample arguments, which Anthropic's shape of a tool may carry."""
    unknown_types: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """By dotted path, each type name that has no known JSON Schema, so that its parameter accepts any value."""
    is_captured: bool = field(default=False, kw_only=True)
    """Its definition is the one that `toollint capture` saw served."""

    def place_of(self, parameter: str | None) -> Place | None:
        """Return the place of a parameter, else of its nearest ancestor, else of the tool."""
        while parameter:
            if parameter in self.parameter_places:
                return self.parameter_places[parameter]
            parameter = parameter.rpartition(".")[0]
        return self.place

    def offered_with(self, other: "Entry") -> bool:
        """Tell whether a model is sure to see both tools: in one toolset, or in merged sources.

        A Python tool that has no toolset does not count, since a user may load it without the others. Nor do
        two that no profile lists together.
        """
        if self.source != other.source:
            return True
        if are_alternatives([self.spec, other.spec]):
            return False
        is_independent = self.spec.toolset is None and (self.authoring is not None or self.spec.file is not None)
        return self.spec.toolset == other.spec.toolset and not is_independent


@dataclass(frozen=True)
class Proved:
    """Which parts of a doubtful tool's input schema hold. The rest only fills the gaps."""

    names: bool = False
    """The tool has exactly the parameters that the schema has."""
    required: frozenset[str] = frozenset()
    """The parameters of which it is known whether they are required."""
    types: frozenset[str] = frozenset()
    defaults: frozenset[str] = frozenset()


def by_tool(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Group the definitions that different profiles give one tool. Every other entry is a group of its own."""
    groups: list[list[Entry]] = []
    firsts: dict[tuple[int, str | None, str], list[Entry]] = {}
    for entry in entries:
        group = firsts.setdefault((entry.source, entry.spec.toolset, entry.spec.name), [])
        if group and not are_alternatives([each.spec for each in (*group, entry)]):
            group = []
        if not group:
            groups.append(group)
        group.append(entry)
    return groups


@dataclass(frozen=True)
class Doubt:
    """Something that the scan could not prove, and that running the code would settle."""

    finding: Finding
    """The same object as in the catalog's findings."""
    framework: str | None = None
    toolset: str | None = None
    entry: Entry | None = None
    """What the scan does know of the tool, if it is about one. Its description is None if that is unknown."""
    is_named: bool = False
    """The entry has the tool's real name, not just its label for the `omit` setting."""
    proved: Proved = Proved()


class Instructions(NamedTuple):
    """What a server tells the model about its tools as a whole."""

    text: str
    place: Place | None = None


class DroppedServer(NamedTuple):
    """An entry of an MCP config that one client does not load."""

    name: str
    client: str
    reason: str
    remedy: str
    place: Place
    is_clients_file: bool
    """The user named that client, or a file of its own."""


@dataclass
class Catalog:
    """Tools, and the findings that arose while gathering them, such as `unresolved`."""

    entries: list[Entry] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    frameworks: dict[str, str] = field(default_factory=dict)
    """The version that the scan assumed for each framework in use."""
    doubts: list[Doubt] = field(default_factory=list)
    servers: dict[str, str | None] = field(default_factory=dict)
    """The toolsets that the package's own code makes, each with its `module:variable` if a module holds it."""
    capture: dict[str, Any] | None = None
    """What a contract records of the capture that was joined in."""
    is_contract: bool = field(default=False, kw_only=True)
    """It was read from a stored contract."""
    instructions: dict[str | None, Instructions] = field(default_factory=dict, kw_only=True)
    """By toolset, for the servers whose instructions are known."""
    dropped_servers: list[DroppedServer] = field(default_factory=list, kw_only=True)
    omitted: list[str] = field(default_factory=list)
    """Tools left out on purpose: `omit` names them, the source disables them, or no script reaches them."""
    from_workspace: list[str] = field(default_factory=list, kw_only=True)
    """Tools whose definitions needed the code of another member of the workspace."""
    scripts: tuple[str, ...] = field(default=(), kw_only=True)
    """The project's scripts from which the scan started."""
    texts: dict[str, str] = field(default_factory=dict)
    """The text of the files that places point into, by the path that reports show."""
    trees: dict[str, ast.Module] = field(default_factory=dict, kw_only=True, repr=False, compare=False)
    """The modules that the scan ran, by name, so that a build need not parse them again."""
    notices: list[Notice] = field(default_factory=list)
