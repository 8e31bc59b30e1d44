"""Arguments that `validate` accepts reach the function typed, or raise `InvalidArguments`, and nothing else."""

import json
import random
from collections import Counter

import pytest
from pydantic import TypeAdapter

from toollint import InvalidArguments

HEADER = """
import enum, ipaddress, pathlib, uuid
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, HttpUrl, StrictInt
from typing_extensions import TypedDict
from toollint import tool

class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2
class Node(BaseModel):
    model_config = ConfigDict(strict=True, validate_by_name=True)
    day: date = Field(alias="on")
    level: Level = Level.LOW
    children: list["Node"] = []
@dataclass
class Span:
    start: datetime
    hours: int = 1
    def __post_init__(self): self.start + timedelta(hours=self.hours)
class Point(NamedTuple):
    x: float
    y: int
class Row(TypedDict, total=False):
    key: uuid.UUID
    size: int
"""
TYPES = [
    *"int float bool str bytes Any Decimal date datetime time timedelta uuid.UUID pathlib.Path".split(),  # noqa: SIM905
    *"ipaddress.IPv4Address AwareDatetime HttpUrl StrictInt Level Node Span Point Row".split(),  # noqa: SIM905
    *("Literal[1, 2]", "int | str", "date | None", "Node | Span", "Annotated[int, Field(ge=0, multiple_of=2)]"),
    *("list[int]", "set[float]", "tuple[int, date]", "dict[int, float]", "dict[str, list[Level]]"),
]
SHAPES = [
    "def t{n}(value: {hint}): return value",
    "async def t{n}(db, value: {hint}, /): return value",
    "def t{n}(*, value: {hint} = Field(alias='the-value'), **more: int): return value",
]
TOOLS = [(hint, shape) for hint in TYPES for shape in SHAPES]
SOURCE = HEADER + "".join(f"@tool\n{shape.format(n=n, hint=hint)}\n" for n, (hint, shape) in enumerate(TOOLS))

NUMBERS = [0, 1, 2, 2.0, -0.0, -3, 2**63, 1e20, 1e308, 10**400]
TEXTS = ["", "1", "1.50", "NaN", "db", "value", "é\0", "\ud800", "9" * 5000]
FORMATTED = {
    "date": ["2024-02-29", "0001-01-01", "0000-01-01", "2023-02-29"],
    "date-time": ["2024-02-29T01:02:03Z", "9999-12-31 23:59", "2016-12-31T23:59:60Z", "2024-01-01t00:00:00+23:59"],
    "time": ["01:02", "23:59:60", "01:02:03.1234567891-05:00"],
    "duration": ["P1DT2H", "-PT0,5S", "P99999999999999999999Y"],
    "uuid": ["12345678-1234-5678-1234-56781234567A"],
    "ipv4": ["192.0.2.1", "192.0.2.256"],
    "uri": ["https://example.org/é", "mailto:a@example.org", "http://["],
}


def made_up(schema, root, chance, depth=0):
    """Return a value that is likely to fit the schema, and to sit at the edge of its type."""

    def part(member):
        return made_up(member if isinstance(member, dict) else {}, root, chance, depth + 1)

    if "$ref" in schema:
        return part(root["$defs"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:
        return part(chance.choice(schema["anyOf"]))
    if "enum" in schema:
        return chance.choice([int, float])(chance.choice(schema["enum"]))
    kind = schema.get("type") or chance.choice(["object", "array", "number", "string", "null"])
    count = chance.randrange(3) if depth < 6 else 0
    if kind == "object":
        named, required = schema.get("properties", {}), schema.get("required", ())
        value = {key: part(each) for key, each in named.items() if key in required or chance.random() < 0.5}
        value |= {key: None for key in named if key not in value and chance.random() < 0.2}
        rest = schema.get("additionalProperties", True)
        return {chance.choice(TEXTS): part(rest) for _ in range(count) if rest and chance.random() < 0.4} | value
    if kind == "array":
        return [part(each) for each in schema.get("prefixItems") or [schema.get("items")] * count]
    pools = {"string": FORMATTED.get(schema.get("format"), TEXTS), "boolean": [True, False], "null": [None]}
    return chance.choice(pools.get(kind, NUMBERS))


@pytest.mark.parametrize("hint", TYPES)
def test_accepted_arguments_arrive_typed_or_are_invalid(desk, hint):
    contract, chance, reached = desk[0].bind(db=object()), random.Random(hint), Counter()
    names = [f"t{n}" for n, (each, _) in enumerate(TOOLS) if each == hint]
    is_typed = TypeAdapter(eval(hint, vars(desk[1]))).validate_python
    for name in names * 60:
        schema = contract[name].input_schema
        arguments = made_up(schema, schema, chance)
        try:
            contract.validate(name, arguments)
            received = contract.call(name, chance.choice([arguments, json.dumps(arguments)]))
        except InvalidArguments as error:
            assert error.faults
            assert str(error).encode()
            continue
        reached[name] += 1
        assert type(is_typed(received, strict=True)) is type(received)
        reply = contract.reply(name, arguments)
        assert not reply.is_error
        json.loads(reply.text.encode(), parse_constant=pytest.fail)
    assert set(reached) == set(names)
