"""`bind`, `call` and `reply`, on a contract that a real scan wrote."""

import asyncio
import json
import subprocess
import sys
import threading
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from toollint import ContractError, InvalidArguments, Reply, ToolNotResolvable

SOURCE = """
from __future__ import annotations
import asyncio, enum, functools, threading
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal
from typing_extensions import NotRequired, TypedDict
from pydantic import BaseModel, ConfigDict, Field, field_validator
from toollint import InvalidArguments, Tool, tool
if TYPE_CHECKING:
    from decimal import Decimal
    from not_installed import Database

class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"

class Guest(BaseModel):
    model_config = ConfigDict(strict=True)
    born: date
    seats: int = Field(1, serialization_alias="seatCount")
    name: str = ""
    @field_validator("name")
    @classmethod
    def known(cls, name):
        if name == "nobody": raise ValueError("is not on the list")
        if name == "outage": raise ConnectionError("hunter2")
        return {"hunter2": 1}["hunter2" + name] if name == "trip" else name

class Member(Guest):
    password: str = "hunter2"

class Stop(TypedDict):
    day: date
    then: NotRequired[list[Stop]]

@dataclass
class Route:
    first: Stop

NOTHING = []

@tool
def book(guest: Guest, size: Size = Size.SMALL, route: Route | None = None): return guest, size, route
@tool
async def later(day: date, count: int = 1) -> dict[str, date]: return {str(count): day}
@tool
def page(team: str = Field("all"), tags: list[str] = Field(default_factory=list), n: Annotated[int, Field(ge=1)] = 1):
    return team, tags, n
@tool
def note(from_: Annotated[str, Field(alias="from")], db: Database = None, **more: int): return from_, db, more
@tool
def scale(db: Database, value: float, by: Literal[1, 2] = 1, /, seen: list[int] = NOTHING): return db, value, by, seen
@tool
def pay(amount: Decimal, clock=Field(7)): return amount, clock
@tool
def add(a: int, b: int = 1) -> int: return a + b
@tool
def member() -> Guest: return Member(born=date(2000, 1, 2))
@tool
def where(): return threading.get_ident()
@tool
async def loop(): return asyncio.get_running_loop()
@tool
def odd(kind: str): return {"nan": [float("nan")], "half": "\\ud800é", "object": object()}[kind]
@tool
def fail(kind: str):
    if kind == "told": raise InvalidArguments("There is no such order.")
    if kind == "inner": raise InvalidArguments("hunter2", [(("key",), "hunter2")])
    if kind == "stop": next(iter(()))
    Guest(born="hunter2")

def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper

@tool
@logged
async def wrapped(day: date): return day

def with_db(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function("opened", *args, **kwargs)
    return wrapper

def careless(function):
    return lambda *args, **kwargs: function(*args, **kwargs)

@tool
@with_db
def supplied(db, day: date): return db, day

@careless
@tool
def unwrapped(day: date): return day

class Refund(Tool):
    name = "refund"
    def __init__(self, till): self.till = till
    def run(self, order: int, **more): return self.till, order
"""
GUEST = {"born": "2000-01-02"}


@pytest.fixture(params=["call", "acall"])
def call(request, desk):
    def run(name, arguments, contract=desk[0]):
        result = getattr(contract, request.param)(name, arguments)
        return asyncio.run(result) if request.param == "acall" else result

    return run


@pytest.fixture(params=["reply", "areply"])
def reply(request, desk):
    method = getattr(desk[0], request.param)
    return method if request.param == "reply" else lambda *call: asyncio.run(method(*call))


def test_arguments_arrive_typed(desk, call):
    module = desk[1]
    route = {"first": {"day": "2030-05-06", "then": [{"day": "2030-05-07"}]}}
    assert call("book", {"guest": GUEST | {"seats": 2.0}, "size": "large", "route": route}) == (
        module.Guest(born=date(2000, 1, 2), seats=2),
        module.Size.LARGE,
        module.Route({"day": date(2030, 5, 6), "then": [{"day": date(2030, 5, 7)}]}),
    )
    assert call("later", '{"day": "2030-05-06", "count": 2.0}') == {"2": date(2030, 5, 6)}
    assert call("wrapped", {"day": "2030-05-06"}) == date(2030, 5, 6)
    assert call("pay", {"amount": "0.10"}) == (Decimal("0.10"), 7)


def test_defaults_and_aliases(call):
    assert call("page", {"team": None}) == ("all", [], 1)
    assert repr(call("note", {"from": "me", "extra": 2.0})) == "('me', None, {'extra': 2})"


def test_hidden_and_positional_parameters(desk, call):
    contract, module = desk
    bound = contract.bind(db="old").bind(db="new")
    assert repr(call("scale", {"value": 3, "by": 2.0}, bound)) == "('new', 3.0, 2, [])"
    assert call("scale", {"value": 3}, bound)[3] is module.NOTHING
    with pytest.raises(ToolNotResolvable, match=r"bind\(db=\.\.\.\)"):
        call("scale", {"value": 3})


def test_a_decorator_may_supply_a_parameter_or_hide_the_signature(call):
    assert call("supplied", {"day": "2030-05-06"}) == ("opened", date(2030, 5, 6))
    assert call("unwrapped", {"day": "2030-05-06"}) == date(2030, 5, 6)


def test_instances(desk, call):
    contract, module = desk
    assert call("refund", {"order": 1}, contract.bind(module.Refund("a")).bind(module.Refund("b"))) == ("b", 1)
    with pytest.raises(ToolNotResolvable, match="bind"):
        contract.reply("refund", {"order": 1})
    with pytest.raises(TypeError, match="not the class"):
        contract.bind(module.Refund)
    with pytest.raises(TypeError, match="hidden-parameters"):
        contract.bind(order=1)


@pytest.mark.parametrize(
    ("name", "arguments", "line"),
    [
        ("later", {"day": "2030-02-30"}, '- day: must be a real date, such as "2025-01-31", not "2030-02-30"'),
        ("book", {"guest": GUEST | {"name": "nobody"}}, "- guest.name: is not on the list"),
        ("book", {"guest": GUEST | {"name": "trip"}}, "- the arguments hold a value that the tool's types cannot take"),
        ("pay", {"amount": "."}, "- amount: must"),
        ("note", {"from": "me", "db": 1}, "- db: is not accepted"),
        ("note", {"from": "me", "from_": 1}, "- from_: is not accepted"),
        ("refund", {"order": 1, "self": 1}, "- self: is not accepted"),
        ("ad", {}, "Did you mean 'add'?"),
    ],
)
def test_what_the_model_got_wrong(desk, name, arguments, line):
    contract = desk[0].bind(desk[1].Refund("a"))
    with pytest.raises(InvalidArguments) as raised:
        contract.call(name, arguments)
    assert line in str(raised.value)
    assert contract.reply(name, arguments) == Reply(str(raised.value), is_error=True)


def test_a_reply_is_json_of_the_return_type(reply):
    assert reply("later", {"day": "2030-05-06"}) == Reply('{"1": "2030-05-06"}', is_error=False)
    assert json.loads(reply("member", "").text) == GUEST | {"seatCount": 1, "name": ""}
    assert reply("odd", {"kind": "nan"}).text == "[null]"
    assert reply("odd", {"kind": "half"}).text == '"\\ud800é"'
    assert reply("odd", {"kind": "object"}) == ("The tool odd ran, but its result cannot be sent.", True)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [*(("fail", {"kind": kind}) for kind in ("own", "inner", "stop")), ("book", {"guest": GUEST | {"name": "outage"}})],
)
def test_a_tools_exception_goes_to_the_log_and_not_to_the_model(reply, caplog, name, arguments):
    assert reply(name, arguments) == (f"The tool {name} failed with an internal error.", True)
    assert "Traceback" in caplog.text


def test_a_tools_exception_passes_through_call(call, reply):
    with pytest.raises(ValueError, match="hunter2") as raised:
        call("fail", {"kind": "own"})
    assert not isinstance(raised.value, InvalidArguments)
    assert reply("fail", {"kind": "told"}) == ("There is no such order.", True)


def test_threads_and_loops(desk):
    contract = desk[0]
    assert contract.call("where", {}) == threading.get_ident() != asyncio.run(contract.acall("where", {}))
    assert contract.call("loop", {}) is contract.call("loop", {})

    async def blocking():
        contract.reply("loop", {})

    with pytest.raises(ContractError, match="areply"):
        asyncio.run(blocking())


def test_plain_arguments_need_no_pydantic(tmp_path):
    (tmp_path / "plain.py").write_text("def join(words: list[str], n: int | None = None) -> str: return words[0] * n")
    program = f"""
import sys
from toollint import Contract, ToolSpec
sys.path.append({str(tmp_path)!r})
schema = {{"properties": {{"words": {{}}, "n": {{}}}}}}
spec = ToolSpec("join", "", schema, toolset="default", file="plain.py", qualname="join")
contract = Contract("plain", [spec], "")
for n in (2, 2.0):
    print(contract.reply("join", dict(words=["a"], n=n)).text, "pydantic" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=Path(__file__).parents[3]
    )
    assert done.stdout == '"aa" False\n"aa" True\n', done.stderr
