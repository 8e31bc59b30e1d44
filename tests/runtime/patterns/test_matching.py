import math
import random
import re
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from toollint import Contract, InvalidArguments, ToolSpec
from toollint.runtime.patterns.backtracker import Backtracker
from toollint.runtime.patterns.matching import Matcher
from toollint.runtime.patterns.sweep import Sweep
from toollint.runtime.patterns.syntax import parse
from toollint.runtime.patterns.tree import loosened

WORDS = "^([a-z]+ ?)+$"
PROSE = "three bags of well rotted leaf mould for the north border " * 3 + "!"
SLOW = "^(a|aa)+$"
STALLER = "a" * 200 + "!"


def accepts(schema, value):
    contract = Contract("acme", [ToolSpec("sow", "Sow.", {"type": "object", "properties": {"x": schema}})], "")
    try:
        contract.validate("sow", {"x": value})
    except InvalidArguments:
        return False
    return True


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        ({"pattern": WORDS}, PROSE, False),
        ({"pattern": WORDS}, "leaf mould " * 15_000 + "!", False),
        ({"pattern": r"^(a|aa)+\1$"}, STALLER, False),
        ({"pattern": r"^(a|aa)+\1$|!"}, STALLER, True),
        ({"pattern": f"{SLOW}|!$"}, STALLER, True),
        ({"pattern": f"^(?!{SLOW})a"}, STALLER, True),
        ({"not": {"pattern": SLOW}}, STALLER, True),
        ({"not": {"pattern": r"^(a|aa)+\1(?<!a)!"}}, STALLER, True),
        ({"items": {"pattern": SLOW}}, [f"{STALLER}{n}" for n in range(300)], False),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "pattern": SLOW}, STALLER, False),
        ({"propertyNames": {"pattern": SLOW}}, {STALLER: 1}, False),
        ({"patternProperties": {SLOW: {}}, "additionalProperties": False}, {STALLER: None}, False),
        ({"allOf": [{"patternProperties": {SLOW: {}}}], "unevaluatedProperties": False}, {STALLER: 1}, False),
        ({"anyOf": [{"properties": {"a": {"pattern": SLOW}}}]}, {"a": STALLER, "b": None}, False),
        ({"uniqueItems": True}, [{"bed": n} for n in range(20_000)], True),
        ({"uniqueItems": True}, [{"a": 1, "b": [2]}, {"b": [2.0], "a": 1}], False),
        ({"enum": [1, [0]]}, True, False),
        ({"enum": [1, [0]]}, [False], False),
        ({"enum": [True, 1]}, 1.0, True),
        ({"uniqueItems": True}, [1, True, "1", [0], [False], None, "None"], True),
        ({"patternProperties": {r"^\p{L}+$": {"type": "integer"}}, "additionalProperties": False}, {"ж": 1}, True),
        ({"patternProperties": {r"^\p{L}+$": {"type": "integer"}}}, {"ж": "one"}, False),
        ({"patternProperties": {r"^\p{L}+$": {}}, "unevaluatedProperties": False}, {"4": 1}, False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_call_gets_the_right_answer_in_any_thread(schema, value, expected):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(accepts, schema, value).result() is expected


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\p{Script=Greek}\P{L}$", "λ1", "λé"),
        (r"^\u{1F331}\uD83C\uDF31$", "🌱🌱", "🌱"),
        (r"^(?<$q>['x])a\k<$q>$", "'a'", "'ax"),
        (r"^(a)?b\1$", "b", "ab"),
        (r"^[^]\cJ[]?$", "\n\n", "\n"),
        (r"^[]a]+\z", "]a", "b"),
        (r"^[[:alpha:]][\w-.]$", "a-", "1-"),
        (r"^[a-z&&[^x]]$", "a", "x"),
        (r"^[a&&|~~[]+$", "&|~[", "b"),
        (r"(?ix) ^ a b {2} $ # note", "ABb", "a bb"),
        (r"^\w\d$", "é1", "-1"),
        (r"^\W$", "é", "e"),
        (r"(?<=a+)b", "aab", "b"),
        (r"^[\p{Print}&&[^|:]]\p{Alnum}\P{XDigit}\p{^L}$", " ég1", ":ég1"),
        (r"^[\w--[a]]\N{EM DASH}$", "b—", "a—"),
        (r"(?a)^\w\b", "aé", "éa"),
        (r"^[\x20-\ud7ff\ue000-\u{10ffff}]+$", "\ud7ff🌱", "a\ud83c"),
        (r"^[\ud800-\udbff]\p{Cs}.$", "\ud800\ud800\udc00", "\udc00\ud800a"),
        (r"(?i)^(a+)-\1$", "aA-Aa", "aa-a"),
        (r"^(<)?a(?(1)>|!)$", "<a>", "a>"),
        (r"(?<=\1(.))!", "aa!", "ab!"),
        (r"^(?>a|ab)c*+c?$", "acc", "abc"),
        (r"(?m)^(?!a)b$", "a\nb\nc", "ab\nbc"),
        (rf"^(a{{{10**30}}})*$", "", "a"),
    ],
)
def test_each_dialect_is_read(pattern, good, bad):
    assert [Matcher(5).matches(pattern, text) for text in (good, bad)] == [True, False]


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^[\p{L} ]{1,200000}$", "é " * 100_000, "é " * 100_000 + "é"),
        (r"^(?:[a-z]{4})*(?:[a-z]{2}==)?$", "abcd" * 250_000, "abcd" * 250_000 + "a=="),
        (r"^((?!weed).)*$", "seed " * 100_000, "seed " * 100_000 + "weed"),
        (r"^([a-z]+-)*[a-z]+$", "leaf-" * 100_000 + "a", "leaf-" * 100_000 + "-a"),
        (r"a[ab]{5000}c", "ab" * 100_000 + "ac", "ab" * 100_000 + "c"),
    ],
    ids=lambda value: value[:30],
)
def test_a_long_text_needs_no_guess(pattern, good, bad):
    matcher = Matcher(5)
    assert [matcher.matches(pattern, text) for text in (good, bad)] == [True, False]
    assert not matcher.has_guessed


def generated(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "[ab]", ".", " ", "^", "$", r"\b", "(?<=a)", "(?<!b)", "a*", "[ab]+"])
    one, other = generated(rng, depth - 1), generated(rng, rng.randrange(depth))
    repeat = rng.choice(["*", "+", "?", "{2}", "{1,2}", "{2,}"])
    return rng.choice([one + other, f"(?:{one}|{other})", f"(?:{one}){repeat}", f"(?={one}){other}", f"(?!{one})"])


def test_the_sweep_agrees_with_re():
    rng = random.Random(1)
    for _ in range(600):
        pattern = generated(rng, 4)
        tree = parse(pattern).tree
        for text in ("".join(rng.choices("ab ", k=length)) for length in range(6)):
            sweep = Sweep(text, math.inf)
            assert bool(sweep.search(tree)) == bool(re.search(pattern, text)), (pattern, text)
            assert not sweep.search(tree) & ~sweep.search(loosened(tree, tree)), (pattern, text)


def test_the_matcher_and_the_backtracker_agree_with_re():
    rng = random.Random(4)
    for _ in range(400):
        one, other = generated(rng, 2), generated(rng, 2)
        shapes = [rf"({one}){other}\1", rf"(?=({one}))\1{other}", f"^(a)?(?(1){one}|{other})", f"^(?:{one}){{2,17}}$"]
        pattern = rng.choice(shapes)
        for text in ("".join(rng.choices("ab ", k=length)) for length in range(6)):
            answers = Matcher(5).matches(pattern, text), Backtracker(text, math.inf).search(parse(pattern).tree)
            assert answers == (bool(re.search(pattern, text)),) * 2, (pattern, text)


def test_what_is_unevaluated_agrees_with_jsonschema():
    rng = random.Random(2)
    number = {"type": "integer"}
    leaves = [{"properties": {"a": number}}, {"patternProperties": {"^b": number}}, {"additionalProperties": number}]
    leaves += [{"prefixItems": [number]}, {"contains": {"type": "string"}}, {"items": number}, {"required": ["a"]}]
    for _ in range(150):
        one, two, three, own = rng.choices(leaves, k=4)
        held = [{keyword: [one, two]} for keyword in ("allOf", "anyOf", "oneOf")]
        schema = rng.choice([*held, {"if": one, "then": two, "else": three}]) | own
        schema |= dict.fromkeys(("unevaluatedProperties", "unevaluatedItems"), rng.choice([False, number]))
        for value in ({"a": 1}, {"a": 1, "b": "x"}, {"b": 1, "c": 2}, [1], [1, "x"], ["x", 2]):
            assert accepts(schema, value) == jsonschema.Draft202012Validator(schema).is_valid(value), (schema, value)
