"""The only objects that a name in scanned code can stand for. Any other name is never imported."""

from datetime import timezone
from importlib import import_module
from typing import Any

from toollint.core.backports import StrEnum

_CONTAINERS = """AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine Generator
    Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet Sequence Set Sized"""
_ADDRESSES = "IPv4Address IPv4Interface IPv4Network IPv6Address IPv6Interface IPv6Network"
_PATHS = "Path PosixPath PurePath PurePosixPath PureWindowsPath"


def _names(**by_module: str) -> frozenset[str]:
    return frozenset(
        f"{module.replace('__', '.')}.{name}" for module, names in by_module.items() for name in names.split()
    )


TYPES = _names(
    builtins="bool bytearray bytes complex dict float frozenset int list object set str tuple type Exception",
    typing=f"""{_CONTAINERS} AbstractSet Annotated Any AnyStr ChainMap ClassVar Counter DefaultDict Deque Dict Final
        FrozenSet Generic List Literal LiteralString NamedTuple Never NoReturn NotRequired Optional OrderedDict Pattern
        Protocol ReadOnly Required Self Text Tuple Type TypedDict Union Unpack""",
    types="NoneType",
    abc="ABC",
    collections="ChainMap Counter OrderedDict defaultdict deque",
    collections__abc=_CONTAINERS,
    dataclasses="InitVar KW_ONLY",
    datetime="date datetime time timedelta",
    decimal="Decimal",
    enum="Enum Flag IntEnum IntFlag StrEnum",
    fractions="Fraction",
    ipaddress=_ADDRESSES,
    os="PathLike",
    pathlib=_PATHS,
    re="Pattern",
    uuid="UUID",
    zoneinfo="ZoneInfo",
    annotated_types="IsDigit IsFinite LowerCase UpperCase",
    pydantic="""AmqpDsn AnyHttpUrl AnyUrl AnyWebsocketUrl AwareDatetime Base64Bytes Base64Str Base64UrlBytes
        Base64UrlStr BaseModel ByteSize ClickHouseDsn CockroachDsn DirectoryPath EmailStr FilePath FileUrl FiniteFloat
        FtpUrl FutureDate FutureDatetime HttpUrl IPvAnyAddress IPvAnyInterface IPvAnyNetwork InstanceOf Json JsonValue
        KafkaDsn MariaDBDsn MongoDsn MySQLDsn NaiveDatetime NameEmail NatsDsn NegativeFloat NegativeInt NewPath
        NonNegativeFloat NonNegativeInt NonPositiveFloat NonPositiveInt OnErrorOmit PastDate PastDatetime PositiveFloat
        PositiveInt PostgresDsn RedisDsn RootModel Secret SecretBytes SecretStr SerializeAsAny SkipValidation
        SnowflakeDsn SocketPath StrictBool StrictBytes StrictFloat StrictInt StrictStr UUID1 UUID3 UUID4 UUID5 UUID6
        UUID7 UUID8 WebsocketUrl""",
    pydantic__json_schema="SkipJsonSchema",
    pydantic_core="MultiHostUrl Url",
)
CONSTRAINED = _names(pydantic="conbytes condate condecimal confloat confrozenset conint conlist conset constr")
"""Functions that return a type."""
MARKERS = _names(
    annotated_types="Ge Gt Interval Le Len Lt MaxLen MinLen MultipleOf Predicate Timezone Unit",
    pydantic="""AliasChoices AliasGenerator AliasPath AllowInfNan Discriminator FailFast InstanceOf Json SerializeAsAny
        SkipValidation Strict StringConstraints Tag UrlConstraints WithJsonSchema""",
    pydantic__json_schema="Examples SkipJsonSchema",
    pydantic__types="PathType UuidVersion",
    typing="Doc deprecated",
)
"""Classes whose instances only describe a field."""
VALIDATORS = _names(pydantic="AfterValidator BeforeValidator PlainValidator WrapValidator")
SERIALIZERS = _names(pydantic="PlainSerializer WrapSerializer")
CONSTRUCTORS = _names(
    builtins="bytes object",
    datetime="date datetime time timedelta timezone date.fromisoformat datetime.fromisoformat time.fromisoformat",
    decimal="Decimal",
    ipaddress=f"{_ADDRESSES} ip_address ip_network",
    pathlib=_PATHS,
    pydantic="AnyHttpUrl AnyUrl HttpUrl SecretBytes SecretStr",
    re="compile",
    uuid="UUID",
)
"""Callables that make a value from constants and touch nothing else."""
CONSTANTS = _names(
    builtins="Ellipsis",
    dataclasses="MISSING",
    datetime="UTC timezone.utc date.max date.min datetime.max datetime.min time.max time.min",
    logging="CRITICAL DEBUG ERROR INFO WARNING",
    math="e inf pi tau",
    pydantic__alias_generators="to_camel to_pascal to_snake",
    pydantic_core="PydanticUndefined",
    re="A ASCII DOTALL I IGNORECASE M MULTILINE S U UNICODE VERBOSE X",
    sys="maxsize",
)
_DECLARATIONS = _names(
    collections="namedtuple",
    dataclasses="dataclass field",
    enum="auto unique",
    pydantic="""ConfigDict Field PrivateAttr computed_field create_model field_serializer field_validator
        model_serializer model_validator root_validator validator with_config""",
    pydantic__dataclasses="dataclass",
    typing="NewType TYPE_CHECKING TypeAlias TypeAliasType TypeVar cast final get_args overload runtime_checkable",
)
_ALL = TYPES | CONSTRAINED | MARKERS | VALIDATORS | SERIALIZERS | CONSTRUCTORS | CONSTANTS | _DECLARATIONS
_PYDANTIC_PARTS = _names(
    pydantic="aliases config fields functional_serializers functional_validators json_schema main networks root_model"
    " types"
)
_SPELLINGS = {
    "warnings.deprecated": "typing.deprecated",
    "pydantic.fields.PydanticUndefined": "pydantic_core.PydanticUndefined",
}
_FIXED = {"datetime.UTC": timezone.utc, "enum.StrEnum": StrEnum, "typing.Any": Any}
"""Python 3.10 lacks the first two, and there typing_extensions has an `Any` of its own, which prints differently."""
_HOMES = sorted({"collections.abc", *(name.rpartition(".")[0] for name in _ALL if name.startswith("pydantic."))})


def canonical(dotted: str) -> str:
    """Return the spelling that the tables use."""
    module, _, name = dotted.rpartition(".")
    if module == "typing_extensions":
        return f"typing.{name}"
    if module in _PYDANTIC_PARTS and f"pydantic.{name}" in _ALL:
        return f"pydantic.{name}"
    return _SPELLINGS.get(dotted, dotted)


def knows(dotted: str) -> bool:
    return canonical(dotted) in _ALL


def load(dotted: str) -> Any:
    """Return the real object. Raise `KeyError` for a name that is not listed."""
    if (name := canonical(dotted)) not in _ALL:
        raise KeyError(dotted)
    if name in _FIXED:
        return _FIXED[name]
    home = name.rpartition(".")[0]
    module = home if home in _HOMES else name.partition(".")[0]
    # Pydantic needs the backports on older Pythons.
    found = import_module("typing_extensions" if module == "typing" else module)
    for part in name.removeprefix(f"{module}.").split("."):
        found = getattr(found, part)
    return found
