"""Seeded programs that change their own state in roundabout ways, and then make tools of it.

A program is a few changes, each of them reached by one or two routes, and then the registrations. Changes and routes
combine freely, so most programs are ones that nobody wrote a case for.
"""

import random
import textwrap

STATE = '''\
import collections, contextlib, dataclasses, enum, functools, heapq, itertools, operator, os, types
from typing import Annotated, Literal
from pydantic import BaseModel, Field
from mcp.server.mcpserver import MCPServer

server = MCPServer("garden")
TEXTS = {"dig": "Dig a hole.", "more": {"sow": "Sow a row."}}
KINDS = ["bean", "pea"]
EXTRA = []
DEPTH = Field(description="In cm.")

class Settings:
    prefix = "bed_"
    limit = 3

settings = Settings()

class Bed(BaseModel):
    """A bed."""
    width: int = 1

def weed(depth: int = 2):
    """Pull the weeds."""

def rake(width: int):
    """Rake the soil."""

server.add_tool(rake)
'''
NAMES = "server, TEXTS, KINDS, EXTRA, DEPTH, Settings, settings, Bed, weed, rake"
REGISTRATIONS = [
    '@server.tool(description=TEXTS["dig"])\ndef dig(depth: Annotated[int, DEPTH]): ...',
    '@server.tool(description=TEXTS["more"]["sow"])\ndef sow(): ...',
    '@server.tool(description="Plant " + ", ".join(KINDS))\ndef plant(): ...',
    "@server.tool()\ndef pick(kind: Literal[tuple(KINDS)]): ...",
    '@server.tool(name=settings.prefix + "water")\ndef water(litres: int = settings.limit): ...',
    "@server.tool()\ndef build(bed: Bed): ...",
    "server.add_tool(weed)",
    "for each in EXTRA:\n    server.add_tool(each)",
]
CHANGES = [
    'TEXTS["dig"] = "Dig deep."',
    'TEXTS.update(dig="Dig wide.")',
    'TEXTS["more"]["sow"] += " Thinly."',
    'TEXTS.get("more").update({"sow": "Sow late."})',
    'operator.setitem(TEXTS, "dig", "Dig twice.")',
    'dict.update(TEXTS, dig="Dig first.")',
    'next(each for each in TEXTS.values() if isinstance(each, dict))["sow"] = "Sow early."',
    'collections.ChainMap(TEXTS)["dig"] = "Dig last."',
    'types.SimpleNamespace(texts=TEXTS).texts["dig"] = "Dig here."',
    'copied = dict(TEXTS); copied["dig"] = "Unseen."',
    'copied = TEXTS.copy(); copied["more"]["sow"] = "Shared."',
    'KINDS.append("leek")',
    "KINDS.reverse()",
    "KINDS.sort(key=len)",
    'KINDS[:1] = ["kale", "corn"]',
    "del KINDS[1:]",
    'heapq.heappush(KINDS, "artichoke")',
    'alias = KINDS; alias += ["okra"]',
    'KINDS.extend(itertools.repeat("yam", 1))',
    "sorted(KINDS, reverse=True)",
    'settings.prefix = "plot_"',
    "Settings.limit += 1",
    'setattr(settings, "limit", 7)',
    'vars(settings)["prefix"] = "row_"',
    "settings.__dict__.update(limit=9)",
    'object.__setattr__(settings, "prefix", "pot_")',
    'weed.__doc__ = "Hoe the weeds."',
    'weed.__name__ = "hoe"',
    "weed.__defaults__ = (5,)",
    'weed.__annotations__["depth"] = float',
    'rake.__doc__ = "Too late to matter."',
    'Bed.__doc__ = "A raised bed."',
    'Bed.model_fields["width"].description = "In metres."; Bed.model_rebuild(force=True)',
    'DEPTH.description = "In inches."',
    'EXTRA.append(functools.wraps(weed)(lambda depth=2: None)); EXTRA[-1].__name__ = "mulch"',
    'server.add_tool(weed, name="thin")',
    'server.remove_tool("rake")',
    'server._tool_manager._tools.pop("rake", None)',
    'server._tool_manager.get_tool("rake").description = "Rake it smooth."',
]
ROUTES = [
    "BODY",
    "def STEP():\n    BODY\nSTEP()",
    "def STEP():\n    BODY",
    "def STEP():\n    BODY\n{'go': STEP}['go']()",
    "def STEP():\n    BODY\nfunctools.partial(STEP)()",
    "def STEP(_):\n    BODY\nlist(map(STEP, [1]))",
    "def STEP(_):\n    BODY\nmap(STEP, [1])",
    "def STEP(a, b):\n    BODY\nfunctools.reduce(STEP, [1, 2])",
    "def STEP(_):\n    BODY\n    return 0\nmax([1], key=STEP)",
    "def STEP():\n    BODY\n    yield\nSTEP()",
    "def STEP():\n    yield\n    BODY\nnext(STEP())",
    "def STEP():\n    yield\n    BODY\nlist(STEP())",
    "async def STEP():\n    BODY\nSTEP().close()",
    "import asyncio\nasync def STEP():\n    BODY\nasyncio.run(STEP())",
    "import threading\ndef STEP():\n    BODY\nthread = threading.Thread(target=STEP); thread.start(); thread.join()",
    "@functools.cache\ndef STEP():\n    BODY\nSTEP(); STEP()",
    "@contextlib.contextmanager\ndef STEP():\n    yield\n    BODY\nwith STEP():\n    pass",
    "def STEP():\n    BODY\nwith contextlib.ExitStack() as stack:\n    stack.callback(STEP)",
    "class STEP:\n    def __enter__(self): ...\n    def __exit__(self, *_):\n        BODY\nwith STEP():\n    pass",
    "class STEP:\n    def __init_subclass__(cls):\n        BODY\nclass Child(STEP): ...",
    "class STEP(type):\n    def __init__(cls, *_):\n        BODY\nclass Made(metaclass=STEP): ...",
    "class STEP:\n    def __new__(cls):\n        BODY\nSTEP()",
    "class STEP:\n    @property\n    def value(self):\n        BODY\nSTEP().value",
    "class STEP:\n    def __getattr__(self, name):\n        BODY\nSTEP().value",
    "class STEP:\n    def __setitem__(self, *_):\n        BODY\nSTEP()[0] = 1",
    "class STEP:\n    def __add__(self, _):\n        BODY\nSTEP() + 1",
    "class STEP:\n    def __bool__(self):\n        BODY\n        return True\nif STEP():\n    pass",
    "class STEP:\n    def __str__(self):\n        BODY\n        return ''\nf'{STEP()}'",
    "class STEP:\n    def __iter__(self):\n        BODY\n        return iter(())\n[*STEP()]",
    "class STEP:\n    def __set_name__(self, *_):\n        BODY\nclass Owner:\n    part = STEP()",
    "@dataclasses.dataclass\nclass STEP:\n    def __post_init__(self):\n        BODY\nSTEP()",
    "def STEP(function):\n    BODY\n@STEP\ndef decorated(): ...",
    "try:\n    int('x')\nexcept ValueError:\n    BODY",
    "try:\n    {}['x']\n    BODY\nexcept KeyError:\n    pass",
    "try:\n    import no_such_module\nexcept ImportError:\n    BODY",
    "with contextlib.suppress(ZeroDivisionError):\n    1 / 0\n    BODY",
    "for _ in range(2):\n    BODY",
    "for _ in ():\n    pass\nelse:\n    BODY",
    "if os.environ.get('GARDEN_UNSET'):\n    BODY",
    "if not os.environ.get('GARDEN_UNSET'):\n    BODY",
    "match [1, 2]:\n    case [_, 2]:\n        BODY",
]
IMPORTS = [
    "from . import MODULE",
    "from .MODULE import *",
    "import importlib\nimportlib.import_module(f'{__package__}.MODULE')",
    "def load():\n    from . import MODULE\nload()",
    "def load():\n    from . import MODULE",
]


def routed(body, route, name):
    lines = route.replace("STEP", name).split("\n")
    return "\n".join(textwrap.indent(body, line[:-4]) if line.endswith("BODY") else line for line in lines)


def generated_program(seed, package):
    """Return the files of a package whose module `main` has the server, and a function `main` that starts it."""
    choose = random.Random(seed)
    header = f"{STATE.partition(chr(10) * 2)[0]}\nfrom .state import {NAMES}"
    files = {f"{package}/__init__.py": "", f"{package}/state.py": STATE}
    steps = []
    for number in range(choose.choice([1, 1, 2])):
        step = choose.choice(CHANGES)
        for depth in range(choose.choice([1, 1, 2])):
            step = routed(step, choose.choice(ROUTES), f"step_{number}_{depth}")
        if choose.random() < 0.2:
            files[f"{package}/part_{number}.py"] = f"{header}\n{step}\n"
            step = choose.choice(IMPORTS).replace("MODULE", f"part_{number}")
        steps.append(step)
    registrations = list(REGISTRATIONS)
    for step in steps:  # Mostly before the registrations, where a change shows.
        registrations.insert(choose.choice([0, 0, choose.randint(0, len(registrations))]), step)
    return {**files, f"{package}/main.py": "\n".join([header, *registrations, "def main():\n    server.run()\n"])}
