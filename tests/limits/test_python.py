"""Python that would take a real interpreter all of its memory or time. Each tool is exact or loud, and none is lost."""

import json
import re

import pytest

from tests.limits.capped import run_capped
from tests.scanner.packages import found, scan
from toollint.scanner.evaluator import machine
from toollint.scanner.registration import placement

HEADER = """\
import copy, decimal, functools, itertools, json, os, re, string, textwrap
from typing import Annotated, Any, Generic, Literal, NewType, TypedDict, TypeVar, Union
from fastmcp import FastMCP
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema
mcp = FastMCP("shop")
"""
FINE = '\n@mcp.tool\ndef fine(a: int):\n    "Stay."\n'
ENDLESS = "[b for a in range(9999) for b in range(9999)]"


def repeated(first, step, times=40):
    """In `step`, `@` stands for its own number and `#` for that of the one before."""
    return "\n".join([first, *(step.replace("@", str(n + 1)).replace("#", str(n)) for n in range(times)), ""])


def write(folder, **modules):
    (folder / "shop").mkdir()
    for name, text in {"__init__": "", **modules}.items():
        (folder / "shop" / f"{name}.py").write_text(text, encoding="utf-8")


def exported(folder, **modules):
    """Return the tools by name, and the messages."""
    write(folder, **modules)
    done = run_capped("export", "shop", "--to", "contract", cwd=folder, env={"COLUMNS": "1000"})
    assert done.returncode == ("error:" in done.stderr)
    return {tool["name"]: tool for tool in json.loads(done.stdout)["tools"]}, done.stderr


def unresolved(messages):
    return set(re.findall(r"shop/\w+\.py:\d+: Cannot work out '(\w+)'", messages))


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(machine, "MAX_STEPS", 10_000)
    monkeypatch.setattr(machine, "MAX_SCAN_STEPS", 30_000)


DOUBLING = {
    "string": ("x = 'aa'", "x = x + x"),
    "bytes": ("x = b'aa'", "x += x"),
    "number": ("x = 3", "x = x * x"),
    "list": ("x = [1]", "x += x"),
    "nested_list": ("x = [1]", "x = [x, x]"),
    "tuple": ("x = (1,)", "x = x + x"),
    "dict": ("x = {}", "x = {1: x, 2: x}"),
    "repr": (r"x = '\\'", "x = repr(x)"),
    "dumps": ("x = '\"'", "x = json.dumps(x)"),
    "hex": ("x = 'a'", "x = x.encode().hex()"),
    "partial": ("x = functools.partial(print, 1)", "x = functools.partial(x, *x.args, *x.args)"),
}
AT_ONCE = {
    "repeat": "'x' * 10**10",
    "power": "10**10**10",
    "shift": "1 << 10**10",
    "format_width": "f'{1:>10000000000}'",
    "ljust": "''.ljust(10**10)",
    "range": "list(range(10**10))",
    "indent": r"textwrap.indent('a\r' * 40000, 'b' * 90000)",
    "fill": "textwrap.fill('a' * 900000, 1)",
    "fill_indent": "textwrap.fill('  a', 1, initial_indent='  ')",
    "separators": "json.dumps([0] * 10000, separators=('a' * 500000, ':'))",
    "percent_key": "'%(a)s' * 10000 % {'a': [0] * 100000}",
    "percent_widths": "'%9999d' * 1000 % ((1,) * 1000)",
    "percent_open": "'%(' * 100000 % ()",
    "percent_nested": "'%((a)b)9999999999d' % {'(a)b': 1}",
    "strip": "('a' * 900000).strip('b' * 900000 + 'a')",
    "rfind": "('a' * 900000).rfind('ab' + 'a' * 400000)",
    "codec": "'é'.encode('punycode')",
    "equal_hashes": "set(range(0, (2**61 - 1) * 200000, 2**61 - 1))",
    "json_brackets": "json.loads('[' * 100000)",
    "backtracking": "re.sub('(a+)+$', '', 'a' * 50 + 'b')",
    "polynomial_pattern": "re.compile('a*a*a*a*a*a*b').sub('', 'a' * 5000)",
}
BY_DEGREES = {
    "while_true": "x = 0\nwhile True:\n while True: x += 1",
    "recursion": "def f(n): return f(n + 1) + f(n + 1)\nx = f(0)",
    "format": "x = ('{0:9999}' * 100000).format('😀')",
    "template": "x = string.Template('$a' * 100000).substitute(a=[0] * 10000)",
    "slices": "a = '😀' * 400000\nx = [a[1:] for _ in range(9999)]",
    "joined": "a = '😀' * 400000\nx = [f'{a}b' for _ in range(9999)]",
    "copies": "a = [0] * 200000\nx = [list(a) for _ in range(9999)]",
    "merged": "a = dict.fromkeys(range(9000))\nx = [{**a} for _ in range(9999)]",
    "compared": "a = [0] * 40000\nx = [a == a for _ in range(9999)]",
    "searched": "a = [0] * 200000\nx = [1 in a for _ in range(9999)]",
    "branches": "x = [0] * 100000\nfor _ in range(9999):\n if os.getenv('A'): x.append(1)",
    "summed": "x = sum([[0, 0]] * 8000, [])",
    "isinstance": repeated("t = int", "t = (t, t)") + "x = isinstance('a', t)",
    "deep_key": "x = ()\nfor _ in range(5000): x = (x,)\nx = {x: 1}",
}


def described(name, code):
    return f"{HEADER}{code}\n@mcp.tool(description=str(x))\ndef {name}(): ...\n"


def in_function(code):
    """A helper has fewer steps than a module, which keeps these tests short."""
    return "def make():\n" + "".join(f" {line}\n" for line in code.splitlines()) + " return x\nx = make()"


@pytest.mark.parametrize(
    "cases",
    [
        {name: repeated(*pair) for name, pair in DOUBLING.items()},
        {name: f"x = {code}" for name, code in AT_ONCE.items()},
        {name: in_function(code) for name, code in BY_DEGREES.items()},
    ],
    ids=["doubling", "at once", "by degrees"],
)
def test_values_that_blow_up_are_unresolved(tmp_path, cases):
    modules = {f"m_{name}": described(name, code) for name, code in cases.items()}
    tools, messages = exported(tmp_path, server=HEADER + FINE, **modules)
    assert (list(tools), unresolved(messages)) == (["fine"], set(cases))


def test_many_large_constants_share_one_budget(tmp_path):
    code = repeated("", "x@ = list(range(999999))", 300) + "x = x300"
    tools, messages = exported(tmp_path, server=described("large", code) + FINE)
    assert (list(tools), unresolved(messages)) == (["fine"], {"large"})


def test_many_endless_statements_share_one_budget(few_steps):
    catalog = scan(HEADER, f"x = {ENDLESS}\n" * 20, "x = len([n for n in range(3000)])\n", described("late", ""), FINE)
    assert [entry.spec.name for entry in catalog.entries] == ["fine"]
    assert [finding.tools for finding in catalog.findings] == [["late"]]


@pytest.mark.parametrize(
    "code",
    [
        f"@mcp.tool(description=str({ENDLESS}))\ndef lost(): ...",
        f"@mcp.tool\ndef lost(a: int = len({ENDLESS})): ...",
        f"if {ENDLESS}: pass\nelse:\n  @mcp.tool\n  def lost(): ...",
        f"from toollint import Tool\nclass Lost(Tool):\n  name = str({ENDLESS})",
        f"from toollint import Tool\nclass Lost(Tool):\n  def run(self, a: {ENDLESS}): ...",
        "def make():\n  class Server(FastMCP):\n    def __init__(self): make()\nmake()",
        "from mcp.server import Server\ndef ask(*_): Server('a', on_list_tools=ask)\nask()",
    ],
    ids=["decorator", "default", "else", "class", "annotation", "server classes", "handlers"],
)
def test_what_is_given_up_is_reported(few_steps, code):
    catalog = scan(HEADER, code, FINE)
    assert [entry.spec.name for entry in catalog.entries] == ["fine"]
    assert {finding.check for finding in catalog.findings} == {"unresolved"}
    assert all(finding.places[0].line > HEADER.count("\n") for finding in catalog.findings)


MODEL = "class M(BaseModel):\n"
TYPES = {
    "tuples": (repeated("T = int", "T = tuple[T, T]"), "T"),
    "unions": (repeated("T = int", "T = T | T"), "T"),
    "wide": (repeated("T = int", f"T = Union[{'T, ' * 40}]", 8), "T"),
    "new_types": (repeated("T = int", "T = NewType('N@', tuple[T, T])"), "T"),
    "generics": (
        repeated(
            "V = TypeVar('V')\nclass M0(TypedDict, Generic[V]): a: V",
            "class M@(TypedDict, Generic[V]): a: M#[tuple[V, V]]",
            25,
        ),
        "M25[int]",
    ),
    "generic_models": (
        repeated(
            "V = TypeVar('V')\nclass M0(BaseModel, Generic[V]): a: V",
            "class M@(BaseModel, Generic[V]): a: M#[tuple[V, V, V, V, V, V, V, V, V, V, V]]",
            20,
        ),
        "M20[int]",
    ),
    "quoted_cycle": ("T = 'U'\nU = 'T'", "T"),
    "alias_cycle": ("type T = U\ntype U = T", "T"),
    "pattern": (
        f"{MODEL} model_config = ConfigDict(regex_engine='python-re')\n a: str = Field(pattern='^(a+)+$')",
        "M = M(a='a' * 50 + 'b')",
    ),
    "compiled_pattern": (f"{MODEL} a: str = Field(pattern=re.compile('^(a+)+$'))", "M = M(a='a' * 50 + 'b')"),
    "exponent": (f"{MODEL} a: int", "M = M(a=decimal.Decimal('1e99999999'))"),
}


def typed(name, code, annotation):
    return f"{HEADER}{code}\n@mcp.tool\ndef {name}(a: {annotation}): ...\n"


def test_types_that_blow_up_are_unresolved_and_shared_models_are_exact(tmp_path):
    modules = {name: typed(name, *case) for name, case in TYPES.items()}
    models = repeated("class M0(BaseModel): a: int", "class M@(BaseModel): a: M#; b: M#")
    tools, messages = exported(tmp_path, models=typed("models", models, "M40"), **modules)
    assert (list(tools), unresolved(messages)) == (["models"], set(TYPES))
    assert len(tools["models"]["inputSchema"]["$defs"]) == 41


def test_cycles_and_long_chains(tmp_path):
    stars = {f"s{n}": "".join(f"from shop.s{each} import *\n" for each in range(20)) for n in range(20)}
    tools, messages = exported(
        tmp_path,
        imports=described("imports", "from shop.a import x"),
        a="from shop.b import x",
        b="from shop.a import x",
        stars=described("stars", "from shop.s0 import *"),
        rebound=described("rebound", "from shop.c import x\n" + "if os.getenv('A'): from shop.c import x\n" * 1500),
        c="x = 'Text.'",
        heirs=typed("heirs", repeated("class C0(BaseModel): pass", "class C@(C#): pass", 1000), "C1000"),
        **stars,
    )
    assert (list(tools), unresolved(messages)) == (["rebound"], {"imports", "stars", "heirs"})


def mounts(times, prefixes):
    first = "s0 = FastMCP('s0')\n@s0.tool\ndef inner(): ..."
    return repeated(first, f"s@ = FastMCP('s@')\nfor p in {prefixes!r}: s@.mount(s#, p)", times)


def test_a_deeply_mounted_tool_is_found():
    assert list(found(scan(HEADER, mounts(12, "p")))) == ["p_" * 12 + "inner"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (mounts(40, "ab"), "mounts more than"),
        (mounts(100, "a"), "mounts more than"),
        ("other = FastMCP('other')\nother.mount(mcp)\nmcp.mount(other)", "within itself"),
    ],
    ids=["doubling", "deep", "cycle"],
)
def test_mounts_without_end_are_unresolved(code, cause):
    catalog = scan(HEADER, code, FINE)
    [finding] = catalog.findings
    assert cause in finding.message
    assert [entry.spec.name for entry in catalog.entries] == ["fine"]


def test_long_and_deep_expressions(tmp_path):
    tools, messages = exported(
        tmp_path,
        terms=described("terms", "x = 'a'" + " + 'a'" * 200_000),
        brackets=described("brackets", "x = " + "[" * 100_000 + "]" * 100_000),
        adjacent=described("adjacent", "x = 'a'" + " 'a'" * 199_999),
        summed=described("summed", "x = 'a'" + " + 'a'" * 999),
    )
    assert {name: len(tool["description"]) for name, tool in tools.items()} == {"adjacent": 200_000, "summed": 1000}
    assert "shop/terms.py cannot be parsed: its expressions are too many or nested too deeply" in messages
    assert re.search(r"shop/brackets\.py:6: .*too many nested parentheses", messages)


@pytest.mark.parametrize("has_tools", [True, False])
def test_a_file_of_50_mb(tmp_path, has_tools):
    data = f"DATA = '{'A' * 50_000_000}'\n"
    tools, messages = exported(tmp_path, server=HEADER + FINE, huge=described("huge", data) if has_tools else data)
    assert list(tools) == ["fine"]
    assert ("shop/huge.py cannot be parsed: it is larger than the limit of 5 MB" in messages) == has_tools


def test_ten_thousand_tools(tmp_path):
    text = "".join(f"@tool\ndef t{n}(a: int): 'Do {n}.'\n" for n in range(10_000))
    tools, messages = exported(tmp_path, server="from toollint import tool\n" + text)
    assert (len(tools), tools["t9999"]["description"], messages) == (10_000, "Do 9999.", "")


MANY = f"{HEADER}def f(): ...\nfor n in range({{}}): mcp.tool(f, name=str(n))"


def test_more_tools_than_the_limit(tmp_path):
    tools, messages = exported(tmp_path, server=MANY.format(placement.MAX_TOOLS + 1))
    assert tools == {}
    assert re.search(r"shop/server\.py:7: .*past its limit of 25,000 tools", messages)


def test_excluded_tools_do_not_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(placement, "MAX_TOOLS", 5)
    catalog = scan(HEADER, FINE, many=MANY.format(9), settings={"exclude": ("shop/many.py",)})
    assert list(found(catalog)) == ["fine"]


def test_check_and_validate_give_the_same_verdict(tmp_path):
    write(tmp_path, server=described("large", "x = 'x' * 10**10"))
    project = "[project]\nname = 'shop'\nversion = '1'\n[tool.toollint]\n"
    (tmp_path / "pyproject.toml").write_text(project, encoding="utf-8")
    for command in ("check", "validate"):
        done = run_capped(command, ".", cwd=tmp_path)
        assert done.returncode == 1
        assert "past the limit of 1,000,000 characters" in done.stdout + done.stderr


@pytest.mark.parametrize("options", ["examples=[1e999]", "json_schema_extra={'x': float('nan')}"])
def test_a_schema_that_is_not_json_is_unresolved(tmp_path, options):
    odd = f'@mcp.tool\ndef odd(a: Annotated[float, Field({options})]):\n    "Go."\n'
    tools, messages = exported(tmp_path, server=HEADER + odd + FINE)
    assert (set(tools), unresolved(messages)) == ({"fine"}, {"odd"})


def test_thousands_of_definitions_of_one_name(tmp_path):
    loop = 'def f(): ...\nfor i in range(5000):\n    mcp.tool(f, name="odd", description=str(i))\n'
    tools, messages = exported(tmp_path, server=HEADER + loop + FINE)
    assert (set(tools), unresolved(messages)) == ({"fine"}, {"odd"})


@pytest.mark.parametrize("word", ["import ", "reimport "])
def test_one_endless_line_of_imports(tmp_path, word):
    tools, _ = exported(tmp_path, server=HEADER + FINE, notes="# " + word * 500_000)
    assert set(tools) == {"fine"}
