"""Rebuilt types must give the schema that Pydantic gives when the same source really runs."""

import sys
import textwrap
import types

import pytest
from pydantic import TypeAdapter

from toollint.core.backports import ignoring_warnings
from toollint.scanner.definition.schema import UnprovedError, allowlist
from toollint.scanner.definition.schema.types import TypeBuilder
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.parsing import parse
from toollint.scanner.evaluator.values import MISSING, Site
from toollint.scanner.inputs import SourceFile

HEADER = """\
import collections, dataclasses, datetime as dt, enum, ipaddress, re, typing, uuid
import annotated_types as at
import pydantic
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import *
from pydantic import *
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import NotRequired, Required, TypeAliasType, TypedDict, deprecated
"""


class PlainHost:
    knows = staticmethod(allowlist.knows)

    def tools_found(self):
        return 0

    def matters(self, function):
        return False

    def __getattr__(self, name):
        return lambda *_, **__: MISSING


def scanned(source, **options):
    """Return a builder, and the arguments that ask it about the source's `X`."""
    text = HEADER + textwrap.dedent(source)
    modules = Modules([SourceFile("shop.py", "shop.py", text.encode)])
    machine = Machine(modules, PlainHost())
    module = modules.load(machine, "shop")
    site = Site(parse(text.encode())[0].body[-1], module)
    return TypeBuilder(machine, **options), (module.scope.names["X"], module.scope, site)


def rebuilt_schema(source, mode="validation", **options):
    builder, question = scanned(source, outputs=mode == "serialization", **options)
    return schema_of(builder.type(*question), mode)


def schema_of(real, mode="validation"):
    with ignoring_warnings():
        return TypeAdapter(real).json_schema(mode=mode)


@pytest.fixture
def really_run(tmp_path, monkeypatch):
    def run(source):
        path = tmp_path / "shop.py"
        path.write_text(HEADER + textwrap.dedent(source))
        module = types.ModuleType("shop")
        module.__file__ = str(path)
        monkeypatch.setitem(sys.modules, "shop", module)
        with ignoring_warnings():
            exec(compile(path.read_text(), path, "exec"), vars(module))
        return module.X

    return run


ANNOTATIONS = """
int | None
Optional[List[Dict[str, Any]]]
Union[str, int, List["float"]]
tuple[int, ...] | tuple[()] | Tuple[int, str]
Mapping[str, Sequence[set[bytes]]] | collections.deque[int] | collections.OrderedDict[str, int]
Literal["b", "a", 1, True, None]
dt.datetime | dt.date | dt.timedelta | uuid.UUID | Decimal | Path | ipaddress.IPv4Address | re.Pattern[str]
HttpUrl | pydantic.networks.AnyUrl | pydantic.types.PositiveInt | SecretStr | UUID4 | JsonValue
conint(ge=1) | constr(pattern="^a", max_length=3) | conlist(int, min_length=1) | None
Annotated[int, "ignored", Field(ge=1, description="Count", examples=[1], title="N", deprecated=True)]
Annotated[list[Annotated[int, at.Gt(0)]], at.Len(1, 3)]
Annotated[str, StringConstraints(min_length=1), AfterValidator(lambda v: v), Field(max_length=4)]
Annotated[int, BeforeValidator(int, json_schema_input_type=int | str)]
Annotated[int, WrapValidator(lambda v, h: h(v)), PlainSerializer(str)]
Annotated[int, WithJsonSchema({"type": "string"})]
int | SkipJsonSchema[None]
Annotated[str, Field(json_schema_extra={"enum": ["a"]}, example="a")]
NewType("UserId", int)
TypeVar("T", bound=str)
enum.Enum("Size", {"S": "s", "M": "m"})
TypedDict("Row", {"a-b": int, "c": NotRequired[str]})
NamedTuple("Point", [("x", int)])
collections.namedtuple("Point", "x y")
create_model("Made", a=(int, ...), b=(str, Field("x", description="B")), __doc__="Made up.")
RootModel[list[int]]
""".strip().splitlines()

PROGRAMS = {
    "enums": '''
        class Colour(str, enum.Enum):
            """A colour."""
            RED = "red"
            BLUE = "blue"
            CRIMSON = "red"
        class Level(enum.IntEnum):
            LOW = enum.auto()
            HIGH = enum.auto()
        class X(BaseModel):
            colour: Colour = Colour.BLUE
            level: list[Level] = [Level.HIGH]
            only: Literal[Colour.RED] = Colour.RED
    ''',
    "defaults": """
        UNSET = object()
        class Inner(BaseModel):
            size: int = Field(1, alias="Size")
            tags: list[str] = Field(default_factory=list)
        @dataclass
        class Pair:
            a: int = 1
        class X(BaseModel):
            inner: Inner = Inner(Size=3)
            pair: Pair = Pair(2)
            path: Path = Path("a/b")
            price: Decimal = Decimal("1.50")
            day: dt.date = dt.date(2020, 1, 2)
            wait: dt.timedelta = dt.timedelta(minutes=5)
            key: uuid.UUID = Field(default_factory=uuid.uuid4, repr=bool(uuid.uuid4()))
            some: set[int] = {3, 1, 2}
            unset: Any = UNSET
    """,
    "inheritance and shadowing": '''
        from datetime import date
        class Mixin:
            note: str = "n"
        class Base(BaseModel, extra="forbid"):
            """Not inherited."""
            LIMIT: ClassVar[int] = 5
            _secret: "Missing" = PrivateAttr(None)
            a: int = Field(le=LIMIT)
        class X(Base, Mixin):
            class Kind(enum.Enum):
                A = 1
            model_config = ConfigDict(title="Order", alias_generator=to_camel, json_schema_extra={"x": 1})
            due_date: Optional[date] = None
            kind: Kind
            @field_validator("a", mode="before", json_schema_input_type=int | str)
            @classmethod
            def loosen(cls, value):
                return value
    ''',
    "functions in the configuration": """
        def shout(name):
            return name.upper()
        def tidy(schema, model):
            for each in schema["properties"].values():
                each.pop("title", None)
        class X(BaseModel):
            a: int = Field(1, json_schema_extra=lambda schema: schema.pop("default"))
            class Config:
                alias_generator = shout
                json_schema_extra = tidy
    """,
    "attribute docstrings": '''
        class Base(BaseModel):
            model_config = {"use_attribute_docstrings": True}
        class X(Base):
            a: int
            """First."""
            b: Annotated[int, Field(description="Wins.")] = 1
            """Loses."""
            c: int = Field(2, description="Wins too.")
            """Loses."""
    ''',
    "recursion": """
        class Leaf(BaseModel):
            owner: Optional["X"] = None
        class X(BaseModel):
            children: list["X"] = []
            leaf: Leaf = Field(description="A leaf.")
            special: "Special | None" = None
        class Special(X):
            extra: int
        X.model_rebuild()
    """,
    "recursive discriminated union": """
        class Number(BaseModel):
            kind: Literal["number"]
        class Sum(BaseModel):
            kind: Literal["sum"]
            parts: list["X"]
        X = Annotated[Union[Number, Sum], Field(discriminator="kind")]
        Sum.model_rebuild()
    """,
    "callable discriminator": """
        def pick(value):
            return "a"
        X = Annotated[Annotated[int, Tag("a")] | Annotated[str, Tag("b")], Discriminator(pick)]
    """,
    "generics": """
        T = TypeVar("T")
        Many = list[T] | None
        class Item(BaseModel):
            name: str
        class Page(BaseModel, Generic[T]):
            value: T
        class Items(RootModel[list[Item]]):
            pass
        class Named(Page[str]):
            more: Many[int]
        X = tuple[Page[Item], Page[list[int]], Items, Named]
    """,
    "recursive generics": """
        T = TypeVar("T")
        class Tree(BaseModel, Generic[T]):
            value: T
            children: list["Tree[T]"] = []
        X = Tree[int]
    """,
    "typed dicts": '''
        class Base(TypedDict, total=False):
            a: int
            b: Required[Annotated[str, Field(description="B")]]
        @with_config(ConfigDict(extra="forbid"))
        class X(Base):
            """A row."""
            next: NotRequired["X"]
    ''',
    "dataclasses and named tuples": '''
        class Point(NamedTuple):
            """A point."""
            x: int
            y: int = 0
        @pydantic.dataclasses.dataclass(config=ConfigDict(extra="forbid"))
        class Checked:
            """Checked."""
            n: int = Field(1, ge=0)
        @dataclass(frozen=True)
        class X:
            """A shape."""
            at: Point
            checked: Checked
            tags: list[str] = field(default_factory=list)
            name: str = field(default="x", metadata={"description": "Its name."})
            parent: Optional["X"] = None
    ''',
    "recursive alias": 'X = TypeAliasType("X", "Union[int, list[X]]")',
    "equal names": """
        def make(kind):
            class Item(BaseModel):
                value: kind
            return Item
        class Item(BaseModel):
            name: str
        X = tuple[Item, make(int)]
    """,
    "deprecated model": """
        @deprecated("Use another.")
        class X(BaseModel):
            a: int
    """,
}


@pytest.mark.parametrize("mode", ["validation", "serialization"])
@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS)
def test_classes_match_pydantic(source, mode, really_run):
    assert rebuilt_schema(source, mode) == schema_of(really_run(source), mode)


@pytest.mark.parametrize("annotation", ANNOTATIONS)
def test_annotations_match_pydantic(annotation, really_run):
    source = f"X = {annotation}"
    assert rebuilt_schema(source) == schema_of(really_run(source))


def test_computed_fields_show_in_outputs(really_run):
    source = '''
        class X(BaseModel):
            side: int
            @computed_field
            @property
            def area(self) -> int:
                """Its area."""
    '''
    schema = rebuilt_schema(source, "serialization")
    assert schema == schema_of(really_run(source), "serialization")
    assert "area" in schema["properties"]


def test_model_schema_takes_pydantics_options(really_run):
    source = PROGRAMS["defaults"]
    builder, (cls, _, site) = scanned(source)
    options = {"by_alias": False, "ref_template": "#/x/{model}"}
    with ignoring_warnings():
        assert builder.model_schema(cls, [], options, site) == really_run(source).model_json_schema(**options)


def test_type_statements_match_their_older_spelling(really_run):
    new = """
        type Tree[T] = T | list[Tree[T]]
        class Box[T](BaseModel):
            value: T
        type X = Box[Tree[int]]
    """
    old = """
        T = TypeVar("T")
        Tree = TypeAliasType("Tree", "Union[T, list[Tree[T]]]", type_params=(T,))
        class Box(BaseModel, Generic[T]):
            value: T
        X = TypeAliasType("X", Box[Tree[int]])
    """
    assert rebuilt_schema(new) == schema_of(really_run(old))


def test_a_field_does_not_shadow_its_type():
    source = "from datetime import date\nclass X(BaseModel):\n    date: date = None"
    assert rebuilt_schema(source)["properties"]["date"]["format"] == "date"


def test_email_needs_no_validator():
    assert rebuilt_schema("X = EmailStr") == {"type": "string", "format": "email"}


def test_bare_strings_describe_at_any_depth():
    source = 'X = Annotated[list[Annotated[int, "Inner."]], "Loses.", Field(description="Outer.")]'
    schema = rebuilt_schema(source, strings_describe=True)
    assert (schema["description"], schema["items"]["description"]) == ("Outer.", "Inner.")


def test_order_does_not_depend_on_earlier_annotations():
    for values in (["a", "b"], ["b", "a"]):
        assert rebuilt_schema(f"X = Optional[Literal{values}]")["anyOf"][0]["enum"] == values


def test_externals_stand_in():
    source = "from kit import Image, Hidden\nX = Annotated[Image, Hidden()]"
    assert rebuilt_schema(source, externals={"Image": bytes, "Hidden": object()})["format"] == "binary"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import numpy\nX = list[numpy.ndarray]", "numpy.ndarray"),
        ("import kit\nX = Annotated[int, kit.Marker()]", "kit.Marker"),
        ("import os\nX = Annotated[int, Field(description=os.getenv('A'))]", "environment"),
        ("import os\nclass X(BaseModel):\n    a: str = os.getenv('A')", "environment"),
        ("import kit\nX = Annotated[int, Field(**kit.options())]", "kit.options"),
        ("import kit\nX = Literal[tuple(kit.names())]", "kit.names"),
        ("class X(BaseModel):\n    a: dt.date = dt.date.today()", "today"),
        ("from pydantic.v1 import BaseModel\nclass X(BaseModel): ...", "pydantic.v1"),
        ("class X(Nowhere): ...", "Nowhere"),
        ("class X(BaseModel):\n    def __get_pydantic_json_schema__(): ...", "its own schema"),
        ("X = Annotated[int, PlainValidator(int)]", "plain validator"),
        ("X = Union[int, List['X']]", "refers to itself"),
        ("class X(BaseModel):\n    if TYPE_CHECKING:\n        a: int", "under a condition"),
        ("X = 'X'", "refers to itself"),
        ("X = int\n" + "X = tuple[X, X]\n" * 40, "too large"),
        ("X = List['1 +']", "not a type"),
        ("X = List[int, str]", "cannot be given a schema"),
    ],
)
def test_what_cannot_be_proved_is_refused(source, cause):
    with pytest.raises(UnprovedError, match=cause) as caught:
        rebuilt_schema(source)
    assert caught.value.site.place.file == "shop.py"


def test_serializers_are_refused_in_outputs():
    with pytest.raises(UnprovedError, match="PlainSerializer"):
        rebuilt_schema("X = Annotated[int, PlainSerializer(str)]", "serialization")


def test_a_failure_takes_down_the_classes_that_point_at_it():
    source = "import kit\nclass Y(BaseModel):\n    x: 'X'\nclass X(BaseModel):\n    y: Y\n    bad: kit.Thing"
    builder, (_, scope, site) = scanned(source)
    for name in "XY":
        with pytest.raises(UnprovedError, match=r"kit\.Thing"):
            builder.type(name, scope, site)


def test_annotations_are_never_run(tmp_path):
    target = tmp_path / "made"
    with pytest.raises(UnprovedError):
        rebuilt_schema(f"X = List[\"open({str(target)!r}, 'w')\"]")
    assert not target.exists()


def test_field_places_follow_containers_aliases_and_cycles():
    builder, question = scanned("""\
        class Line(BaseModel):
            sku: str = Field(alias="SKU")
            order: "Order"
        class Order(BaseModel):
            lines: list[Line] | None
        X = Annotated[Order, "An order."]
    """)
    lines = {path: place.line - HEADER.count("\n") for path, place in builder.field_places(*question).items()}
    assert lines == {"lines": 5, "lines.sku": 2, "lines.SKU": 2, "lines.order": 3}


@pytest.mark.parametrize("name", sorted(allowlist.TYPES | allowlist.MARKERS | allowlist.CONSTANTS))
def test_listed_names_exist(name):
    assert allowlist.load(name) is not None
