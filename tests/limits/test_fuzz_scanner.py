"""Damaged tool modules: whatever the source, a scan gives tools that are JSON and findings that have a place."""

import ast
import json
import random
import re

import pytest

from tests.frameworks.harness import scan
from tests.limits.tool_modules import SOURCES

ODD = """
None;...;True;0;-1;1e999;2j;'';'x y';'Missing';b'\\xff';'\\ud800';();[];{};{1};[[]];{1: 2};{'a': None};(1, 'a');[None]
;missing;missing();missing.x;print;int;object();type;list[int];int | None;lambda: 0;lambda *a, **k: a;range(2);f'{x}'
;[*missing];{**missing};missing or 'a';(1 if missing else 'a');iter([1]);{'type': 1};{'properties': 1};{'$ref': '#'}
;{'properties': {'a': 1}};{'type': 'object', 'required': 1};{'type': ['a', {}]};{'json': []};Field();Field(1, 2)
""".replace("\n", "").split(";")
KEYWORDS = ["name", "description", "title", "tools", "func", "args_schema", "parameters", "annotations", "default"]
KEYWORDS += ["output_schema", "alias", "prefix", "default_factory", "json_schema_extra", "meta", "tags", "exclude_args"]
KEYWORDS += ["docstring_format", "parse_docstring", "metadata", "inputSchema", "inputs", "examples", "gt", "pattern"]
WORDS = ["*", "**", ",", ".", "=", ":", "(", ")", "[", "]", "@", "\n", '"', "|", "not", "async", "self", "lambda", "\\"]


def shortened(source, chance):
    """Keep a few of the decorated functions, which most of the time goes to."""
    tree = ast.parse(source)
    tools = [each for each in tree.body if getattr(each, "decorator_list", None) and hasattr(each, "args")]
    dropped = chance.sample(tools, max(len(tools) - 2, 0))
    tree.body = [each for each in tree.body if each not in dropped]
    return tree


def with_other_tokens(tree, chance):
    tokens = re.findall(r"\w+|\s+|.", ast.unparse(tree))
    names = [each for each in tokens if each.isidentifier()]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(tokens))
        if tokens[at].isidentifier():
            tokens[at] = chance.choice(names)
        elif chance.random() < 0.3:
            tokens[at] = chance.choice(["", tokens[at] * 2, chance.choice(WORDS)])
    return "".join(tokens)


def with_other_nodes(tree, chance):
    nodes = list(ast.walk(tree))
    values = [each for each in nodes if isinstance(each, ast.expr) and not isinstance(each, ast.Starred | ast.Slice)]
    values = [each for each in values if isinstance(getattr(each, "ctx", ast.Load()), ast.Load)]
    calls = [each for each in values if isinstance(each, ast.Call)]

    def other():
        text = chance.choice(ODD) if chance.random() < 0.6 else ast.unparse(chance.choice(values))
        return ast.Name(f"({text})", ast.Load())

    changes = {each: other() for each in chance.sample(values, min(len(values), chance.randint(1, 8)))}
    for call in chance.sample(calls, min(len(calls), chance.randint(0, 2))):
        call.keywords.append(ast.keyword(chance.choice([*KEYWORDS, None]), other()))

    class Replace(ast.NodeTransformer):
        def visit(self, node):
            return changes.get(node) or self.generic_visit(node)

        def generic_visit(self, node):
            return node if isinstance(node, ast.JoinedStr) else super().generic_visit(node)

    return ast.unparse(Replace().visit(tree))


def mutated(source, seed):
    chance = random.Random(seed)
    return chance.choice([with_other_tokens, with_other_nodes, with_other_nodes])(shortened(source, chance), chance)


def assert_well_formed(catalog):
    for entry in catalog.entries:
        tool = json.loads(json.dumps(entry.spec.to_mcp(), allow_nan=False))
        assert isinstance(tool["name"], str)
        assert isinstance(tool.get("description", ""), str)
        assert isinstance(tool["inputSchema"], dict)
    for finding in catalog.findings:
        assert finding.places
        assert finding.remedy


@pytest.mark.parametrize("framework", SOURCES)
def test_mutated_modules(framework):
    catalogs = [scan(mutated(SOURCES[framework], seed), versions={}) for seed in range(20)]
    for catalog in catalogs:
        assert_well_formed(catalog)
    assert any(catalog.entries for catalog in catalogs)


FASTMCP = "from typing import *\nfrom pydantic import *\nfrom fastmcp import FastMCP\nmcp = FastMCP('a')\n@mcp.tool\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (FASTMCP + "def dig(a: float = float('inf')): ...", "JSON cannot hold"),
        (FASTMCP + "def dig(a: float = Field(float('nan'))): ...", "JSON cannot hold"),
        (FASTMCP + "def dig(a: int = Field(tags=1e999)): ...", "JSON cannot hold"),
        (FASTMCP + "def dig(a: str = Field(gt=b'a')): ...", "not a number"),
        (FASTMCP + "def dig(a: Literal[1e999]): ...", "JSON cannot hold"),
        (FASTMCP + "def dig(a: int = Field(description=int)): ...", "is not a string"),
        (FASTMCP + "def dig(a: int = Field(title=lambda: 0)): ...", "is not a string"),
        (FASTMCP + "def dig(a: Annotated[int, WithJsonSchema({'a': int})]): ...", "cannot be given a schema"),
        (
            "from langchain_core.tools import StructuredTool\n"
            "StructuredTool(name='dig', args_schema={'description': {'a': 1}, 'properties': {}})",
            "is not a string",
        ),
    ],
)
def test_what_fuzzing_found(source, cause):
    [finding] = scan(source, versions={}).findings
    assert finding.tools == ["dig"]
    assert cause in finding.message


def test_an_infinite_bound_is_no_bound():
    [entry] = scan(FASTMCP + "def dig(a: confloat(le=1e999) = Field(ge=-1e999)): ...", versions={}).entries
    assert entry.spec.input_schema["properties"] == {"a": {"type": "number"}}
