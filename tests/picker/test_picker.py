import random
import sys
from types import SimpleNamespace

import pytest

from toollint import Contract, ExportRefused, ToolSpec
from toollint.core.errors import InputError
from toollint.picker import ToolPicker
from toollint.picker import embedders as module

ADDRESS = {"properties": {"postCode": {"description": "Where the parcel goes."}, "next": {"$ref": "#/$defs/Address"}}}
SHIPPING = {
    "type": "object",
    "properties": {"to": {"$ref": "#/$defs/Address"}, "carrier": {"enum": ["DHL", 3]}},
    "$defs": {"Address": ADDRESS},
}
TOOLS = [
    ToolSpec("getWeatherForecast", "Tell whether rain is expected."),
    ToolSpec("send_email", "Deliver a message to a recipient."),
    ToolSpec("find_order", "Look up a purchase.", keywords=["BAN"]),
    ToolSpec("ship", "Dispatch goods.", SHIPPING),
    ToolSpec("parseHTTPHeader"),
    ToolSpec("issues", "List problems on GitHub."),
    ToolSpec("turn_off"),
    ToolSpec("turn_on"),
    ToolSpec("who_am_i"),
]
ABROAD = [
    ("查询城市的天气预报", "明天北京天气怎么样"),
    ("メールを送信します", "上司にﾒｰﾙして"),
    ("파일을 삭제합니다", "이 파일 삭제해줘"),
    ("ค้นหาร้านอาหาร", "อยากได้ร้านอาหารใกล้ๆ"),
    ("Перевести документы", "ДОКУМЕНТ"),
    ("मौसम की जानकारी", "आज मौसम"),
    ("حَجْز فندق", "حجز"),
    ("Réserver un hôtel", "HOTEL"),
    ("Straßenverkehrsmeldungen lesen", "Verkehr"),
]


def picked(query, tools=TOOLS, *, embedder=None, examples=None, **limits):
    return [tool.name for tool in ToolPicker(tools, embedder=embedder, examples=examples).select(query, **limits)]


def by_topic(texts):
    topics = (("rain", "umbrella"), ("message", "write", "ping"))
    return [[sum(word in text for word in topic) for topic in topics] for text in texts]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("weather", "getWeatherForecast"),
        ("is it raining?", "getWeatherForecast"),
        ("forcast", "getWeatherForecast"),
        ("emails", "send_email"),
        ("ban 98912", "find_order"),
        ("post code", "ship"),
        ("parcel", "ship"),
        ("dhl", "ship"),
        ("http", "parseHTTPHeader"),
        ("github", "issues"),
        ("turn on the lamp", "turn_on"),
        ("who am I?", "who_am_i"),
    ],
)
def test_every_part_of_a_tool_is_searched(query, name):
    assert picked(query)[0] == name


@pytest.mark.parametrize(("description", "query"), ABROAD)
def test_any_script(description, query):
    tools = [ToolSpec(f"t{number}", text) for number, (text, _) in enumerate(ABROAD)]
    assert ToolPicker(tools, embedder=None).select(query)[0].description == description


@pytest.mark.parametrize("query", ["", " \n", "?!", "\ud800", "bake a sourdough loaf on Sunday"])
def test_an_unrelated_query_picks_nothing(query):
    assert picked(query) == []


def test_fragments_of_several_words_are_no_match():
    assert picked("rent", [ToolSpec("read", "A document.")]) == []


@pytest.mark.parametrize("embedder", [None, by_topic])
def test_the_smallest_sources(embedder):
    assert picked("rain", [], embedder=embedder) == []
    assert picked("rain", TOOLS[:1], embedder=embedder) == ["getWeatherForecast"]
    assert picked("", [ToolSpec("_")], embedder=embedder) == []
    assert picked("rain", embedder=embedder, k=0) == []


@pytest.mark.parametrize("embedder", [by_topic, SimpleNamespace(embed=by_topic)])
def test_meaning_and_words_both_count(embedder):
    assert picked("umbrella") == []
    assert picked("umbrella", embedder=embedder)[0] == "getWeatherForecast"
    assert picked("purchase", embedder=embedder)[0] == "find_order"
    best = ToolPicker(TOOLS, embedder=embedder).rank("umbrella")[0]
    assert (best.lexical, best.semantic) == (0, pytest.approx(1))


def test_examples_help_words_and_meaning():
    assert picked("my stuff", examples={"find_order": ["where is my stuff"]}) == ["find_order"]
    tools = [ToolSpec("a"), ToolSpec("b")]
    assert picked("ping", tools, embedder=by_topic, examples={"b": "write"})[0] == "b"
    with pytest.raises(ValueError, match="Did you mean 'find_order'"):
        picked("x", examples={"find_orders": ["x"]})


@pytest.mark.parametrize(
    "embedder",
    [lambda _: [[1.0]], lambda _: None, lambda texts: [[float("nan")]] * len(texts), lambda t: [[1] * len(t)] * len(t)],
)
def test_a_faulty_embedder_is_named(embedder):
    with pytest.raises(ValueError, match="The embedder must return"):
        picked("rain", embedder=embedder)


def test_a_tool_that_does_not_fit_is_passed_over():
    tools = [ToolSpec("rain", "Rain. " * 100), ToolSpec("sky", "Rain or shine.")]
    assert picked("rain", tools) == ["rain", "sky"]
    assert picked("rain", tools, k=1, token_budget=50) == ["sky"]
    assert picked("rain", tools, token_budget=0) == []
    with pytest.raises(ValueError, match="negative"):
        picked("rain", k=-1)


def test_limits_hold_and_only_shorten_the_ranking():
    chance = random.Random(0)
    words = ["red", "green", "blue", "file", "mail", "user"]
    tools = [ToolSpec(f"t{n}", " ".join(chance.choices(words, k=chance.randint(1, 30)))) for n in range(200)]
    picker = ToolPicker(tools, embedder=None)
    for _ in range(50):
        query, k, budget = " ".join(chance.sample(words, 2)), chance.randint(1, 9), chance.randint(0, 300)
        whole = picker.rank(query, 200)
        assert picker.rank(query, k) == whole[:k]
        fitted = picker.rank(query, k, budget)
        assert fitted == [match for match in whole if match in fitted][:k]
        assert sum(match.tokens for match in fitted) <= budget


def test_a_selection_exports_and_its_names_map_back():
    tools = [ToolSpec("sky.look", "Rain."), ToolSpec("sky_look", "Stars."), *[ToolSpec("twin")] * 2]
    picker = ToolPicker(Contract("shop", tools, ""), embedder=None)
    [sent] = picker.select("rain").export("openai")
    assert sent["function"]["name"] not in ("sky.look", "sky_look")
    assert picker.original_name(sent["function"]["name"]) == "sky.look"
    with pytest.raises(ExportRefused, match="2 tools have this name"):
        picker.select("twin").export("anthropic")


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "bm25s", None)
    with pytest.raises(InputError, match=r"pip install 'toollint-build\[picker\]'"):
        picked("rain")


def test_only_a_model_that_was_not_asked_for_may_be_missing(monkeypatch, tmp_path):
    with pytest.raises(InputError, match="embedder"):
        picked("rain", embedder=tmp_path)
    monkeypatch.setattr(module, "chosen_embedder", lambda *_, **__: str(tmp_path))
    with pytest.warns(UserWarning, match="words alone"):
        assert picked("rain", embedder="auto") == ["getWeatherForecast"]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Find our travel page in Atlas", "atlas_search"),
        ("look up the travel page in Atlas", "atlas_search"),
        ("Make a travel page in Atlas", "atlas_create_page"),
        ("erase that Atlas page", "atlas_delete_page"),
    ],
)
@pytest.mark.parametrize("spelled", [str, lambda name: name.title().replace("_", "")])
def test_the_verb_tells_apart_tools_that_share_their_nouns(query, name, spelled):
    verbs = ("create", "delete", "move", "copy", "lock", "watch", "label", "archive", "restore", "export")
    tools = [ToolSpec(spelled(f"atlas_{verb}_page"), f"{verb.title()} a page in Atlas.") for verb in verbs]
    tools += [ToolSpec(spelled("atlas_search"), "Search Atlas for pages. " + "Operators narrow the results. " * 5)]
    assert picked(query, tools)[0] == spelled(name)


def test_fixed_tools_come_on_top_of_k_but_within_the_budget():
    picker = ToolPicker(TOOLS, embedder=None, always=["who_am_i", "ship"])
    assert [tool.name for tool in picker.select("ship by email", k=1)] == ["send_email", "who_am_i", "ship"]
    email, *fixed = (match.tokens for match in picker.rank("email"))
    assert len(picker.select("email", token_budget=email + sum(fixed))) == 3
    assert len(picker.select("email", token_budget=email + sum(fixed) - 1)) == 2
    with pytest.raises(ValueError, match=f"always offered need {sum(fixed)}: who_am_i, ship"):
        picker.select("email", token_budget=sum(fixed) - 1)
    with pytest.raises(ValueError, match=r"always: .* Did you mean 'ship'"):
        ToolPicker(TOOLS, embedder=None, always="shop")


@pytest.mark.slow
def test_the_real_model_finds_paraphrases_and_leaves_other_scripts_to_words():
    assert picked("do I need an umbrella tomorrow?", embedder="auto")[0] == "getWeatherForecast"
    assert picked("what about BAN 98912?", embedder="auto")[0] == "find_order"
    tools = [ToolSpec(f"t{number}", text) for number, (text, _) in enumerate(ABROAD)]
    picker = ToolPicker(tools)
    assert [picker.select(query)[0] for _, query in ABROAD] == tools
