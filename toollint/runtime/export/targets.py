"""What each provider and client accepts as a tool definition. Lint and export both read this one table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

from ..schema import DRAFT_2020


class Reaction(Enum):
    """What a target does with a definition that breaks one of its rules."""

    REFUSED = "refused"
    DOUBTED = "may be refused"
    """Unconfirmed, or true only of some models, versions or set-ups."""
    ALTERED = "silently altered"


REFUSED, DOUBTED, ALTERED = Reaction


@dataclass(frozen=True)
class Limit:
    maximum: int
    outcome: Reaction = REFUSED


@dataclass(frozen=True)
class Spelling:
    """The names that a target takes. `characters` and `first` are the insides of a regular expression's `[...]`."""

    characters: str
    length: int
    first: str | None = None
    outcome: Reaction = REFUSED
    at_any_depth: bool = False


@dataclass(frozen=True)
class Target:
    """One provider, mode or client."""

    name: str
    tool_names: Spelling | None = None
    parameter_names: Spelling | None = None
    prefix_length: int = 0
    """The characters that a client adds to the names of server and tool when it joins them."""
    dialect: str | None = None
    """The meta-schema that it checks against, whatever `$schema` says."""
    constructs: Mapping[str, Reaction] = field(default_factory=dict)
    """What it does not take. `root:K` is the keyword K at the root of the input schema, and `keyword:K` anywhere."""
    formats: frozenset[str] | None = None
    """The only values of `format` that it takes, or None if it takes any."""
    limits: Mapping[str, Limit] = field(default_factory=dict)
    """Limits by the name of the measure. `request_...` is summed over all the tools of a request."""
    strict: bool = False


def _each(outcome: Reaction, prefix: str, keywords: str) -> dict[str, Reaction]:
    return {f"{prefix}:{keyword}": outcome for keyword in keywords.split()}


_WORD = "A-Za-z0-9_"
_COMBINATORS = "oneOf anyOf allOf"
_CONDITIONS = "if then else dependentRequired dependentSchemas dependencies"
_NUMBER_BOUNDS = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"
_LENGTH_BOUNDS = "minLength maxLength"
_ITEM_RULES = "uniqueItems contains minContains maxContains"
_PROPERTY_RULES = "minProperties maxProperties propertyNames"
_STRICT_FORMATS = frozenset({"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"})
_STRICT = {"open_object": REFUSED, "untyped": REFUSED, "untyped_item": REFUSED, "lookaround": REFUSED}
_OBJECT_ROOT = {"untyped_root": REFUSED}
_ITEMS = {"no_items": REFUSED, "tuple": REFUSED}

_MCP = Target(
    "mcp",
    tool_names=Spelling(f"{_WORD}.-", 128, outcome=DOUBTED),
    constructs={
        **_OBJECT_ROOT,
        **dict.fromkeys(("output_root", "boolean_property", "header", "annotation"), REFUSED),
        "meta_key": DOUBTED,
    },
)
_OPENAI = Target(
    "openai",
    tool_names=Spelling(f"{_WORD}-", 64),
    constructs={**_OBJECT_ROOT, **_ITEMS, **_each(REFUSED, "root", f"{_COMBINATORS} enum not"), "lookaround": DOUBTED},
    limits={"description": Limit(1024, DOUBTED), "request_tools": Limit(128)},
)
_ANTHROPIC = Target(
    "anthropic",
    tool_names=Spelling(f"{_WORD}-", 128),
    parameter_names=Spelling(f"{_WORD}.-", 64),
    dialect=DRAFT_2020,
    constructs={**_OBJECT_ROOT, **_each(REFUSED, "root", _COMBINATORS), "input_example": REFUSED},
    limits={"name": Limit(64, DOUBTED)},  # Claude Desktop keeps the older limit.
)
# An export uses `parametersJsonSchema`, so what only the `parameters` field cannot express is not listed.
_GEMINI = Target(
    "gemini",
    tool_names=Spelling(f"{_WORD}.:-", 128, first="A-Za-z_"),
    parameter_names=Spelling(_WORD, 64, first="A-Za-z_", outcome=DOUBTED, at_any_depth=True),
    constructs={
        **_OBJECT_ROOT,
        "no_items": REFUSED,
        "undefined_required": REFUSED,
        "stray_properties": REFUSED,
        "required_recursion": DOUBTED,
        "untyped": DOUBTED,
    },
    limits={"request_tools": Limit(512)},
)
_BEDROCK = Target(
    "bedrock",
    tool_names=Spelling(f"{_WORD}-", 64),
    parameter_names=_ANTHROPIC.parameter_names,
    # Nova models take only `type`, `properties` and `required` at the root.
    constructs={**_OBJECT_ROOT, **_each(DOUBTED, "root", f"{_COMBINATORS} enum not {_CONDITIONS}")},
)
_AZURE = replace(_OPENAI, name="azure-openai", limits={**_OPENAI.limits, "description": Limit(1024)})
_OPENAI_STRICT = replace(
    _OPENAI,
    name="openai-strict",
    strict=True,
    constructs={
        **_OPENAI.constructs,
        **_STRICT,
        **_each(REFUSED, "keyword", f"allOf not {_CONDITIONS}"),
        **_each(DOUBTED, "keyword", f"oneOf {_LENGTH_BOUNDS} {_ITEM_RULES} {_PROPERTY_RULES}"),
    },
    formats=_STRICT_FORMATS,
    limits={
        **_OPENAI.limits,
        "properties": Limit(5000),
        "levels": Limit(10),
        "enum_values": Limit(1000),
        "characters": Limit(120_000),
        "large_enum_characters": Limit(15_000),
    },
)
_AZURE_STRICT = replace(
    _OPENAI_STRICT,
    name="azure-openai-strict",
    constructs={
        **_OPENAI_STRICT.constructs,
        **_each(REFUSED, "keyword", f"pattern minItems maxItems {_NUMBER_BOUNDS} {_LENGTH_BOUNDS} {_ITEM_RULES}"),
    },
    formats=frozenset(),
    limits={**_OPENAI_STRICT.limits, **_AZURE.limits, "properties": Limit(100), "levels": Limit(5)},
)
_ANTHROPIC_STRICT = replace(
    _ANTHROPIC,
    name="anthropic-strict",
    strict=True,
    constructs={
        **_ANTHROPIC.constructs,
        **_STRICT,
        **dict.fromkeys(
            ("recursion", "mixed_union", "compound_constant", "min_items", "backreference", "word_boundary"), REFUSED
        ),
        "complex_all_of": REFUSED,
        **_each(REFUSED, "keyword", f"oneOf not maxItems {_NUMBER_BOUNDS} {_LENGTH_BOUNDS} {_ITEM_RULES}"),
        **_each(DOUBTED, "keyword", f"prefixItems {_CONDITIONS} {_PROPERTY_RULES}"),
    },
    formats=_STRICT_FORMATS | {"uri"},
    limits={
        **_ANTHROPIC.limits,
        "request_tools": Limit(20),
        "request_optional": Limit(24),
        "request_unions": Limit(16),
    },
)
_CURSOR = Target("cursor", limits={"prefixed_name": Limit(60), "request_tools": Limit(40, DOUBTED)})
_VSCODE = Target(
    "vscode",
    dialect="http://json-schema.org/draft-07/schema#",
    constructs={**_ITEMS, **_each(ALTERED, "root", _COMBINATORS), "undefined_required": ALTERED},
    limits={"request_tools": Limit(128), "parameter_description": Limit(1024, ALTERED)},
)
_CLAUDE_CODE = Target(
    "claude-code",
    parameter_names=_ANTHROPIC.parameter_names,
    prefix_length=len("mcp__" + "__"),
    dialect=DRAFT_2020,
    constructs=_each(ALTERED, "root", _COMBINATORS),
    limits={"prefixed_name": Limit(128), "description": Limit(2048, ALTERED), "instructions": Limit(2048, ALTERED)},
)
_GEMINI_CLI = Target("gemini-cli", constructs={"untyped": DOUBTED})

_DEFAULTS = (_MCP, _OPENAI, _ANTHROPIC, _GEMINI, _BEDROCK)
_MODES = (_AZURE, _OPENAI_STRICT, _AZURE_STRICT, _ANTHROPIC_STRICT)
_CLIENTS = (_CURSOR, _VSCODE, _CLAUDE_CODE, _GEMINI_CLI)

TARGETS: Mapping[str, Target] = {target.name: target for target in (*_DEFAULTS, *_MODES, *_CLIENTS)}
DEFAULT_TARGETS = tuple(target.name for target in _DEFAULTS)
