"""A package whose agents get their tools from its contract, and a loopback model that makes scripted calls."""

import json
import sys
import zipfile
from contextlib import contextmanager
from datetime import date
from importlib import import_module

import pytest
from hatchling.build import build_wheel

import toollint
from tests.confusion import providers
from tests.hooks.projects import make_project

TOOLS = '''\
from datetime import date
from enum import Enum
from typing import Annotated

from pydantic import BaseModel, Field

from toollint import tool

received = []


class Light(Enum):
    SUN = "sun"
    SHADE = "shade"


class Bed(BaseModel):
    row: int = Field(ge=1, description="The row, counted from the gate.")
    label: str = Field(default="", description="What its sign says.")


Where = Annotated[Bed, Field(description="The bed to work on.")]
When = Annotated[date, Field(description="The day of the work.")]
Exposure = Annotated[Light, Field(description="How much light the bed gets.")]


@tool
def sow(bed: Where, day: When, light: Exposure, seeds: Annotated[int, Field(description="How many.")] = 12) -> Bed:
    """Plant seeds in a bed and put up its sign."""
    print("sowing")
    received.append(("sow", bed, day, light))
    return Bed(row=bed.row, label=f"{seeds} on {day:%A}")


@tool(name="water")
async def irrigate(bed: Where, day: When, light: Exposure) -> str:
    """Schedule the sprinklers, for longer where it is sunny."""
    received.append(("water", bed, day, light))
    return f"{light.name} row {bed.row}"
'''
AGENTS = """\
import toollint


def with_langchain(model):
    from langchain.agents import create_agent

    return create_agent(model, tools=toollint.load("shop").adapt("langchain"))


def with_pydantic_ai(model):
    from pydantic_ai import Agent

    return Agent(model, tools=toollint.load("shop").adapt("pydantic-ai"))


def with_openai_agents(model):
    from agents import Agent

    return Agent(name="gardener", model=model, tools=toollint.load("shop").adapt("openai-agents"))


def with_openai(client, messages):
    contract = toollint.load("shop")
    answer = client.chat.completions.create(model="tiny", messages=messages, tools=contract.export("openai"))
    return [contract.reply(c.function.name, c.function.arguments) for c in answer.choices[0].message.tool_calls]


def with_anthropic(client, messages):
    contract = toollint.load("shop")
    answer = client.messages.create(model="tiny", max_tokens=99, messages=messages, tools=contract.export("anthropic"))
    return [contract.reply(block.name, block.input) for block in answer.content if block.type == "tool_use"]
"""
GOOD = {"bed": {"row": 3}, "day": "2027-03-01", "light": "shade"}
CALLS = [("sow", GOOD | {"day": "2027-02-30"}), ("sow", GOOD), ("water", GOOD)]


def install(project, site):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project)
        with zipfile.ZipFile(project / "dist" / build_wheel("dist")) as wheel:
            wheel.extractall(site)
    return site


def build(root, tools=TOOLS):
    """Build the package `shop` with the hook, and return the folder that it is installed in."""
    files = {"src/shop/__init__.py": "", "src/shop/beds.py": tools, "src/shop/agents.py": AGENTS}
    return install(make_project(root / "project", "hatchling", files), root / "site")


@contextmanager
def imported(site):
    sys.path.insert(0, str(site))
    try:
        import_module("shop.beds")
        yield import_module("shop.agents")
    finally:
        sys.path.remove(str(site))
        for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
            del sys.modules[name]


@contextmanager
def model(monkeypatch, calls):
    """Answer each request with the next call, and then with text."""
    left = list(calls)

    def choose(request):
        if not left:
            return None
        return providers.Call(*left.pop(0), id=f"call_{len(left)}")

    with providers.serve(monkeypatch) as provider:
        provider.choose = choose
        yield provider


def assert_typed_and_as_contracted(provider, *, answers=True):
    """Check a run of `CALLS`: what the model was offered, what the tools got and, with `answers`, what went back."""
    beds = sys.modules["shop.beds"]
    for request in provider.requests:
        toollint.load("shop").check(request.body["tools"])
    typed = (beds.Bed(row=3), date(2027, 3, 1), beds.Light.SHADE)
    assert beds.received == [("sow", *typed), ("water", *typed)]
    beds.received.clear()
    if answers:
        body = provider.requests[-1].body
        sent = json.dumps(body.get("messages") or body["input"])
        assert [text for text in ("Invalid arguments for sow", "12 on Monday", "SHADE row 3") if text not in sent] == []
