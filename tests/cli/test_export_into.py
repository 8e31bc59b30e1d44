"""`export --to markdown` and `--to mcpb`, printed and written into a file."""

import html
import json
import random
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from toollint.output.markdown import paragraphs
from toollint.output.readme import END, START

SCHEMA = {
    "type": "object",
    "properties": {
        "bed_id": {"type": "string", "description": "The bed."},
        "mode": {"anyOf": [{"enum": ["drip", "spray"], "type": "string"}, {"type": "null"}], "default": "drip"},
        "slots": {"type": "array", "items": {"$ref": "#/$defs/Slot"}},
    },
    "required": ["bed_id"],
    "$defs": {"Slot": {"type": "object", "properties": {"hour": {"type": "integer"}}, "required": ["hour"]}},
}
TOOLS = [{"name": "water", "description": "Water a bed.", "inputSchema": SCHEMA}, {"name": "rest", "inputSchema": {}}]
LISTED = [{"name": "water", "description": "Water a bed."}, {"name": "rest"}]
SECTION = """\
### `water`

Water a bed.

- `bed_id` (string, required): The bed.
- `mode` (string or null, optional): Choices: `"drip"`, `"spray"`. Default: `"drip"`.
- `slots` (array of object, optional)
- `slots.hour` (integer, required)

### `rest`
"""


@pytest.fixture
def export(shell):
    shell.write({"t.json": TOOLS})
    return lambda target, *more: shell.run("export", "t.json", "--to", target, *more)


def test_both_are_printed(export):
    assert export("markdown").stdout == SECTION
    assert json.loads(export("mcpb").stdout) == {"tools": LISTED, "tools_generated": False}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_only_the_marked_section_changes(shell, export, newline):
    def readme(section):
        text = f"\ufeff## Töols \n```\n{START}\n# no\n```\n{START}\n{section}{END}\nlast"
        return text.replace("\n", newline).encode()

    shell.write({"R.md": readme("old\n")})
    stale = export("markdown", "--into", "R.md", "--check")
    assert (stale.exit_code, Path("R.md").read_bytes()) == (1, readme("old\n"))
    assert "+### `water`" in stale.stdout
    assert export("markdown", "--into", "R.md").exit_code == 0
    assert Path("R.md").read_bytes() == readme(f"\n{SECTION}\n")
    assert export("markdown", "--into", "R.md", "--check").exit_code == 0


@pytest.mark.parametrize(
    ("target", "text", "message"),
    [
        ("markdown", "# Garden\n", f"F: has no line {START}"),
        ("markdown", f"{START}\n", f"F: has no line {END}"),
        ("markdown", f"{START}\n{END}\n{START}\n{END}\n", "F:3: a second"),
        ("markdown", f"{END}\n{START}\n", "Swap them"),
        ("markdown", f"{START}\n{END}\n".encode("utf-16"), "Save the file as UTF-8"),
        ("mcpb", '{"server": {},\n}', "not valid JSON"),
        ("mcpb", '{"name": "a-package"}', "not an MCPB manifest"),
        ("mcpb", '{"server": {}, "tools": [],\n"tools": []}', 'F:2: a second "tools"'),
    ],
)
def test_a_file_that_cannot_be_updated_is_left_alone(shell, export, target, text, message):
    shell.write({"F": text})
    before = Path("F").read_bytes()
    result = export(target, "--into", "F")
    assert (result.exit_code, Path("F").read_bytes()) == (2, before)
    assert message in result.stderr


def test_options_that_do_not_apply_are_refused(export):
    assert "--into needs" in export("mcp", "--into", "F").stderr
    assert "Name it with --into" in export("mcpb", "--check").stderr


def test_a_file_keeps_its_tools_if_some_cannot_be_read(shell):
    doubtful = "import other\n@tool\ndef weed(bed: other.Bed):\n    'Weed.'\n"
    shell.write({"a.py": shell.marked("water") + doubtful, "R.md": (text := f"{START}\nweed\n{END}\n")})
    assert shell.run("export", "a.py", "--to", "markdown", "--into", "R.md").exit_code == 1
    assert Path("R.md").read_text() == text


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), ("\t", "\r\n"), (None, "\n")])
@pytest.mark.parametrize("old", [{}, {"tools": [{"name": "gone"}], "tools_generated": True}])
def test_only_the_tool_keys_of_a_manifest_change(shell, export, indent, newline, old):
    def manifest(keys):
        text = json.dumps({"name": "é", "server": {"tools": ["}"]}, **keys}, indent=indent)
        return f"\ufeff{text}\n\n".replace("\n", newline).encode()

    shell.write({"m.json": manifest(old)})
    assert export("mcpb", "--into", "m.json", "--check").exit_code == 1
    assert export("mcpb", "--into", "m.json").exit_code == 0
    assert Path("m.json").read_bytes() == manifest({**old, "tools": LISTED})
    assert export("mcpb", "--into", "m.json", "--check").exit_code == 0


def test_a_manifest_says_that_there_are_more_and_its_static_answer_follows(shell, export):
    meta = {"com.microsoft.windows": {"static_responses": {"tools/list": {"tools": []}}}}
    shell.write({"m.json": {"server": {}, "_meta": meta}})
    export("mcpb", "--into", "m.json", "--only", "water")
    meta["com.microsoft.windows"]["static_responses"]["tools/list"]["tools"] = TOOLS[:1]
    expected = {"server": {}, "_meta": meta, "tools": LISTED[:1], "tools_generated": True}
    assert json.loads(Path("m.json").read_text()) == expected


def test_a_description_renders_as_the_text_that_it_is():
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pieces = [*"*_`#>-+=|~[]()!\\&:\n\n  a", "1.", "```", "<b>", "&amp;", "    ", "---", "a_b", "](x)", END]
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=12))
        rendered = re.sub(r"</?p>|<br />", "", renderer.render(paragraphs(text)))
        assert "<" not in rendered, text
        assert html.unescape(rendered).split() == text.split()
