import subprocess
import sys
from pathlib import Path

import pytest

from toollint import Contract, Tool, ToolSpec, apply_overrides, tool
from toollint.confusion.overrides_file import Override, fingerprint, load_overrides, save_overrides
from toollint.core.errors import InputError
from toollint.sources import MergedSource

FIND = ToolSpec("find", "Old text.", toolset="shop")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(*tools, **options):
    return [each.description for each in apply_overrides(tools, **options)]


def test_an_override_lasts_until_the_original_changes(caplog):
    assert texts(FIND) == ["Old text."]
    save_overrides([Override.of(FIND, "New text.")])
    assert Path("toollint.overrides.yaml").read_text().startswith("format: 1\n")
    assert texts(FIND, ToolSpec("find", "Old\n  text."), ToolSpec("shop_find", "Old text.")) == ["New text."] * 3
    assert texts(ToolSpec("find", "Old text.", toolset="other")) == ["Old text."]
    assert not caplog.text
    assert texts(ToolSpec("find", "Edited.", toolset="shop")) == ["Edited."]
    assert "'shop.find' is skipped" in caplog.text


def test_any_text_survives_the_file():
    text = 'a: "b" \\ {c} #d\n\n  日本語\x1b\u2028 ' + "long " * 60 + "end"
    saved = [Override("format", "no", text, "123456789e01"), Override("servers", "1", "null")]
    save_overrides(saved[:1])
    save_overrides(saved[1:])
    assert load_overrides() == saved
    save_overrides([], without=saved[:1])
    assert load_overrides() == saved[1:]


def test_both_of_tooltangles_forms():
    text = f"shop:\n  find:\n    description: New text.\n    replaces: {fingerprint('Old text.')}\n  get: Got. # why\n"
    text += "  put: {description: Put., replaces: 0123456789e1}\n"
    Path("tooltangle.overrides.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert texts(FIND, ToolSpec("get", "Any."), ToolSpec("put", "Stale.")) == ["New text.", "Got.", "Stale."]
    assert load_overrides()[2].replaces == "0123456789e1"
    save_overrides([Override.of(FIND, "Ours.")])
    assert texts(FIND) == ["Ours."]


def test_one_name_on_two_servers():
    save_overrides([Override("a", "find", "A."), Override("b", "find", "B.")])
    assert texts(ToolSpec("find"), server="b") == ["B."]
    with pytest.raises(InputError, match="server="):
        texts(ToolSpec("find"))


def test_live_tools_are_copied():
    langchain = pytest.importorskip("langchain_core.tools")

    @tool
    def find(key: str) -> str:
        """Old text."""
        return key

    class Find(Tool):
        name, description = "find", "Old text."

        def run(self): ...

    save_overrides([Override.of(FIND, "New text.")])
    given = [langchain.tool(find), Find(), find]
    theirs, instance, function = apply_overrides(given)
    assert theirs.description == instance.description == function.__toollint_description__ == "New text."
    assert theirs.invoke({"key": "k"}) == function("k") == "k"
    assert given[0].description == given[1].description == "Old text."
    assert not hasattr(find, "__toollint_description__")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("format: 2\nservers: {}", "Upgrade toollint"),
        ("- a", "must map servers"),
        ("shop: text", "'shop' must map"),
        ("shop:\n  find: 3", r"o\.yaml:1: 'shop.find' has no description"),
        ("shop:\n  find: {description: A, replace: b}", "unknown key 'replace'"),
        ("shop: [", "not valid YAML"),
    ],
)
def test_a_bad_file(text, complaint):
    Path("o.yaml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        apply_overrides([FIND], "o.yaml")


def test_the_import_is_light():
    code = "import sys; from toollint import apply_overrides; print({'yaml', 'pydantic', 'click'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


COMMENTED = """\
# Reviewed in spring.
format: 1
servers:
  shop:  # the till
    # Too vague upstream.
    find: >  # folded
      Find item #3,
      # which is text.
    pay: {description: "Pay # now."}  # flow
# The end.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_stay_where_they_were_and_outlive_their_entries(newline):
    file = Path("toollint.overrides.yaml")
    file.write_bytes(("\ufeff" + COMMENTED).replace("\n", newline).encode())
    held, new = load_overrides(), Override("yard", "dig", "Dig a hole. " * 30 + "\n\n# Deep.", "123456789e01")
    save_overrides([new])
    assert load_overrides() == [*held, new]
    start = '# Reviewed in spring.\nformat: 1\nservers:\n  "shop":  # the till\n'
    start += '    # Too vague upstream.\n    "find":  # folded\n'
    assert file.read_bytes().startswith(start.replace("\n", newline).encode())
    save_overrides([], without=[*held, new])
    assert load_overrides() == []
    kept = {line.removeprefix("# ") for line in file.read_text().splitlines() if line.startswith("#")}
    assert kept == {"Reviewed in spring.", "the till", "Too vague upstream.", "folded", "flow", "The end."}


@pytest.mark.parametrize("target", ["mcp", "openai", "openai-responses", "anthropic", "gemini", "bedrock"])
@pytest.mark.parametrize("other", ["rest", "beds_dig"])
def test_dicts_keep_their_shape(target, other):
    specs = [ToolSpec("beds.dig", "Old text.", toolset="plot"), ToolSpec(other, "Old text.", toolset="plot")]
    save_overrides([Override.of(specs[0], "New text.")])
    tools = [*Contract.from_tools(specs).export(target), {"type": "web_search"}]
    assert apply_overrides(tools) == [*Contract.from_tools(apply_overrides(specs)).export(target), tools[-1]]
    assert "New text." in str(apply_overrides(tools))
    assert "New text." not in str(tools)


def test_a_prefixed_tool_takes_its_own_servers_override():
    save_overrides([Override.of(FIND, "New text.")])
    merged = MergedSource([FIND], [FIND], prefixes=["a_", "b_"], toolsets=[None, "mall"])
    assert texts(*merged.tools()) == ["New text.", "Old text."]
