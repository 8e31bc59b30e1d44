import json
import random
import shutil
import subprocess

import pytest

from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Settings
from toollint.lint import RULES
from toollint.lint.context import Context
from toollint.lint.patterns import javascript
from toollint.lint.patterns.backtracking import staller
from toollint.runtime import ToolSpec


@pytest.mark.parametrize("pattern", [r"a\_b", r"\-", "(?P<a>b)", "(?i)a", r"a\Z", "a{", r"[\w-.]", r"\p{Greek}", "(a"])
def test_what_javascript_refuses(pattern):
    assert javascript.refusals(pattern)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_verdicts_are_those_of_node():
    rng = random.Random(3)
    pieces = r"""a z 0 é - , : & ^ $ . * + ? | ( ) ( ) [ ] [ ] [^ { } {2} {1,} {,2} {3,1} (?: (?= (?<! (?> \ \d \w \b \B
        \- \/ \: \1 \0 \00 \k<n> \cA \c \x41 \x4 \u0041 \u{41} \A \e \. \] [:alpha:] [a-z] \p{L} \pL \P{Lu}"""
    patterns = ["".join(rng.choices(pieces.split(), k=rng.randint(1, 6))) for _ in range(4000)]
    names = (javascript._CATEGORIES + javascript._BINARY_PROPERTIES).split()
    names += ["Script=Greek", "sc=Grek", "scx=Old_Italic", "Script=greek", "sc=Nope", "gc=Lu", "gc=Alpha", "l", "Han"]
    patterns += [rf"\p{{{name}}}" for name in names] + [r"(?<n>a)\k<n>", "[a-z&&[^x]]", "[+--[a]", "[][]", "[^][a]"]
    script = """const takes = p => { try { return !!new RegExp(p, "u") } catch { return false } }
        console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(takes)))"""
    done = subprocess.run(
        ["node", "-e", script], input=json.dumps(patterns), capture_output=True, text=True, check=True
    )
    verdicts = zip(patterns, json.loads(done.stdout), strict=True)
    assert [pattern for pattern, is_taken in verdicts if is_taken == bool(javascript.refusals(pattern))] == []


@pytest.mark.parametrize(
    "pattern",
    [
        r"^(\w+\s?)+$",
        r"^(a|aa)+$",
        r"^(\w|\d)*$",
        r"(x*)*y",
        r"^(.*,)*$",
        r"^\d{4}:(\s*,\s*)+$",
        r"^(?=(a+)+$)",
        r"^([a-z]{1,63}\.?){1,100}$",
        r"^(\p{L}+ ?)*?$",
        r"^(a|b|ab)*c",
        r"^(a?b?)*$",
        r"^(.*a){20}$",
        r"^([\u0e01-\u0e2e]+)+$",
    ],
)
def test_a_pattern_that_stalls(pattern):
    assert staller(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        r"^[a-z]+(-[a-z]+)*$",
        r"^([a-z]+\.)+[a-z]{2,}$",
        r"^(\w+\s?)+",
        r"^(\w+\b\s?)+$",
        r"^(\w++\s?)+$",
        r"^(\d{3})+$",
        r"^(\d+\.?){1,3}$",
        r'^"([^"\\]|\\.)*"$',
        r"^([\s\S]*)*$",
        r"^0*\d*\.?\d*$",
        "((a{9999}){9999})+",
        "(a",
    ],
)
def test_a_pattern_that_does_not(pattern):
    assert staller(pattern) is None


@pytest.mark.parametrize(("rule", "bad"), [("invalid_pattern", r"\@"), ("backtracking_pattern", "^(a+)+$")])
def test_each_pattern_of_a_tool_is_its_own_warning(rule, bad):
    tags = {"patternProperties": {bad: {}, f"{bad}$": {}}, "default": {"pattern": f"^{bad}"}}
    schema = {"properties": {"tags": tags, "pattern": {"type": "string"}}}
    spec = ToolSpec("tag", "Tag.", schema, output_schema={"items": {"pattern": bad}})
    found = list(RULES[rule].check(Context(Catalog([Entry(spec)]), Settings(), True)))
    assert len({(each.parameter, each.facets) for each in found}) == len(found) == 3
    assert {each.severity.value for each in found} == {"warning"}
