import json
from dataclasses import replace
from importlib.resources import files

import jsonschema
import pytest

from tests.hooks.projects import write
from toollint import AmbiguousTool, Contract, ContractDamaged, ContractMismatch, InvalidArguments, ToolSpec, load
from toollint.runtime import UnknownProfile
from toollint.runtime.contract import stored


def taking(**properties):
    return {"type": "object", "properties": properties}


PING = ToolSpec("ping", toolset="shop", profiles=("cloud", "local"))
LOCAL = ToolSpec(
    "find", "Find.", taking(site={"type": "string"}), toolset="shop", conditional=True, profiles=("local",)
)
CLOUD = replace(LOCAL, input_schema={**LOCAL.input_schema, "required": ["site"]}, profiles=("cloud",))
SCANNED = ToolSpec("wipe", toolset="shop", conditional=True)
AGENT = ToolSpec("plan", toolset="agent", profiles=("agent",))


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(*tools, scan=None):
        entries = [each if isinstance(each, dict) else each.to_mcp() for each in tools]
        document = stored.new_document(entries, scan or {})
        monkeypatch.syspath_prepend(write(tmp_path, {"shop/__init__.py": "", "shop/tools.json": json.dumps(document)}))
        return document

    return install


def differences(contract, *live):
    try:
        contract.check([each.to_mcp() for each in live])
    except ContractMismatch as error:
        return error.differences
    return []


def test_a_profile_selects_its_definitions(install):
    document = install(PING, LOCAL, CLOUD, SCANNED, AGENT)
    jsonschema.validate(document, json.loads((files("toollint.runtime") / "contract.schema.json").read_bytes()))
    assert load("shop").profiles == ("cloud", "local", "agent")
    assert load("shop", toolset="shop", profile="cloud").tools == [PING, CLOUD, SCANNED]
    assert load("shop", profile="local").validate("find", {}) == {}
    with pytest.raises(InvalidArguments):
        load("shop", profile="cloud").validate("find", {})
    assert "toollint" not in json.dumps(load("shop", profile="cloud").export("anthropic"))
    with pytest.raises(UnknownProfile, match=r"toolset 'shop'.*It has: 'cloud', 'local'\."):
        load("shop", toolset="shop", profile="agent")


@pytest.mark.parametrize("recorded", [["default"], {"default": {}}])
def test_a_sole_profile_is_known_by_name(install, recorded):
    install(ToolSpec("ping"), scan={"capture": {"profiles": recorded}})
    assert len(load("shop", profile="default")) == 1
    with pytest.raises(UnknownProfile, match=r"no profile named 'other'\. It has: 'default'"):
        load("shop", profile="other")


@pytest.mark.parametrize(
    "use",
    [lambda c: c["find"], lambda c: c.validate("find", {}), lambda c: c.export("openai"), lambda c: c.export("mcp")],
)
def test_no_definition_is_picked_silently(use):
    with pytest.raises(AmbiguousTool, match="profile="):
        use(Contract("shop", [PING, LOCAL, CLOUD], ""))


def test_check_takes_any_configuration_unless_one_was_chosen(install):
    install(PING, LOCAL, CLOUD, SCANNED)
    whole, cloud = load("shop"), load("shop", profile="cloud")
    for live in ([PING], [PING, LOCAL], [PING, CLOUD, SCANNED]):
        assert not differences(whole, *live)
    assert differences(whole, LOCAL) == ["ping: is in the contract, but not listed"]
    assert "nearest to profile cloud" in differences(whole, PING, replace(CLOUD, description="Seek."))[0]
    assert not differences(cloud, PING, CLOUD)
    assert not differences(cloud, PING, CLOUD, SCANNED)
    assert differences(cloud, PING) == ["find: is in the contract, but not listed"]
    assert differences(cloud, PING, LOCAL)


@pytest.mark.parametrize("marks", [{"conditional": "no"}, {"profiles": "a"}, {"profiles": [[]]}, {"varies": ["title"]}])
def test_misshapen_marks_are_damage(install, marks):
    install({"name": "ping", "inputSchema": {}, "_meta": {"toollint": marks}})
    with pytest.raises(ContractDamaged):
        load("shop")


def dated(day, *, inline, kind="string", other="x"):
    inner = taking(day={"type": kind, "default": day}, other={"default": other})
    if inline:
        return taking(span={"anyOf": [{"type": "null"}, inner]})
    return {**taking(span={"anyOf": [{"$ref": "#/$defs/Span"}, {"type": "null"}]}), "$defs": {"Span": inner}}


@pytest.mark.parametrize("live_inline", [False, True])
@pytest.mark.parametrize(("inline", "place"), [(False, "$defs/Span"), (True, "properties/span/anyOf/1")])
def test_check_passes_over_what_varies_in_any_layout_and_nothing_else(inline, place, live_inline):
    varies = (f"/inputSchema/{place}/properties/day/default", "/description", "/nowhere/at/all")
    contract = Contract("shop", [ToolSpec("log", "Monday.", dated("Mon", inline=inline), varies=varies)], "")
    assert not differences(contract, ToolSpec("log", "Friday.", dated("Fri", inline=live_inline)))
    for change in ({"kind": "integer"}, {"other": "y"}):
        assert len(differences(contract, ToolSpec("log", "Friday.", dated("Fri", inline=live_inline, **change)))) == 1
    assert contract["log"].input_schema == dated("Mon", inline=inline)


def test_varying_members_of_an_enum_may_stand_anywhere():
    varies = ("/inputSchema/properties/a/enum/0", "/inputSchema/properties/a/enum/1")
    contract = Contract("shop", [ToolSpec("t", None, taking(a={"enum": [1, 2, 3]}), varies=varies)], "")
    assert not differences(contract, ToolSpec("t", None, taking(a={"enum": [3, 1, 9]})))
    assert differences(contract, ToolSpec("t", None, taking(a={"enum": [1, 2, 9]})))


def test_a_server_cannot_excuse_its_own_differences():
    assert differences(Contract("shop", [ToolSpec("t", "A.")], ""), ToolSpec("t", "B.", varies=("/description",)))


@pytest.mark.parametrize(
    ("limits", "pointer"),
    [
        ({"enum": [1, 2]}, "/enum/0"),
        ({"const": 1}, "/const"),
        ({"maximum": 1}, "/maximum"),
        ({"maximum": 1}, ""),
        ({"oneOf": [{"const": 1}, {"const": 7}]}, "/oneOf/0/const"),
        ({"not": {"const": 7}}, "/not/const"),
    ],
)
def test_validate_applies_no_limit_that_varies(limits, pointer):
    schema = {**taking(enum={"$ref": "#/$defs/N"}, fixed={"maximum": 1}), "$defs": {"N": {"type": "integer", **limits}}}
    contract = Contract("shop", [ToolSpec("t", None, schema, varies=(f"/inputSchema/$defs/N{pointer}",))], "")
    for number in (7, 8):
        assert contract.validate("t", {"enum": number}) == {"enum": number}
    for arguments in ({"enum": "7"}, {"fixed": 7}):
        with pytest.raises(InvalidArguments):
            contract.validate("t", arguments)
