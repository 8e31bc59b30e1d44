import codecs
import random
from pathlib import Path

import pytest

from toollint.fixes.descriptions import own_source, write_description
from toollint.fixes.edits import NotWritten
from toollint.fixes.prose import Frame
from toollint.sources.resolve import resolve

OURS = "from toollint import Tool, tool\n"
MCP = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
LANGCHAIN = "from langchain_core.tools import tool\n"
ARGS = '\n\n    Args:\n        key: The café\'s key.  \n    """\n'
FIND = "def find(key: str):\n"
SHAPES = {
    "docstring": f'{OURS}@tool\n{FIND}    """Old text.{ARGS}',
    "docstring sent whole": f'{MCP}@mcp.tool()\n{FIND}    """\n    Old text.{ARGS}',
    "docstring repeated in the schema": f'{LANGCHAIN}@tool(parse_docstring=True)\n{FIND}    """Old text.{ARGS}',
    "sphinx": f'{OURS}@tool\n{FIND}    """Old text.\n\n    :param key: The key.\n    """\n',
    "numpy": f'{OURS}@tool\n{FIND}    """Old text.\n\n    Parameters\n    ---\n    key : str\n        Key.\n    """\n',
    "raw docstring": f'{OURS}@tool\n{FIND}    r"""Old text.{ARGS}',
    "keyword": f"{MCP}@mcp.tool(title='é', description='Old text.')  # why\n{FIND}    'Old text.'\n",
    "attribute": f'{OURS}class F(Tool):\n    name = "find"\n    description = "Old text."\n    def run(self): ...\n',
    "constant": f'{OURS}TEXT = "Old text."\n@tool(description=TEXT)\n{FIND}    pass',
}
AWKWARD = 'Say "hi", \'x\', """ C:\\new\\ {key} %s 日本語 \\N{DASH} \x1b.\nA second line\\ "'


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def find(source="shop.py"):
    return next(entry for entry in resolve([source]).catalog.entries if entry.spec.name == "find")


def write(data, prose="New text.", source="shop.py"):
    Path("shop.py").write_bytes(data if isinstance(data, bytes) else data.encode())
    entry = find(source)
    assert own_source(entry, [source]) == source
    write_description(entry, Frame.of(entry).reworded(entry.spec.description, prose), source)
    return Path("shop.py").read_bytes()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: f"# coding: latin-1\n\f\n{text}".encode("latin-1"),
    ],
    ids=["plain", "bom-crlf", "latin-1"],
)
def test_only_the_text_changes(shape, saved):
    data = saved(SHAPES[shape])
    assert write(data) == data.replace(b"Old text.", b"New text.", 1)

    written = write(data, AWKWARD)
    assert find().spec.description.split()[: len(AWKWARD.split())] == AWKWARD.split()
    assert written.count(b"\r") == (written.count(b"\n") if b"\r" in data else 0)


def test_any_text_stays_text():
    rng = random.Random(7)
    for _ in range(60):
        prose = "a" + "".join(rng.choices(['"', '"""', "'", "\\", "{", "}", "\0", "é", "😀", "n", "#"], k=6))
        write(SHAPES[rng.choice(["raw docstring", "docstring", "keyword", "constant"])], prose)
        assert find().spec.description == prose


@pytest.mark.parametrize(
    "code",
    [
        f'{OURS}@tool(description=("Old "\n    "text."))\n{FIND}    pass\n',
        f'{OURS}@tool(description="Old " + f"text.")\n{FIND}    pass\n',
        f'{OURS}import textwrap\nT = textwrap.dedent("""\\\n  Old\n  text.""")\n@tool(description=T)\n{FIND}    pass\n',
        f'{OURS}@tool\n{FIND}    """Old text.\n\n    Args:\n        key: The key.\n\n    More prose.\n    """\n',
        f'{OURS}@tool\n{FIND}    """\n    Args:\n        key: The key.\n    """\n',
        f"{OURS}@tool\n{FIND}    # A comment.\n    return key\n",
    ],
)
def test_other_spellings(code):
    assert write(code).count(b"key: The key.") == code.count("key: The key.")
    assert find().spec.description == "New text."


def test_a_constant_in_another_module():
    Path("texts.py").write_text('FIND = "Old text."\nOTHER = "Old text."\n')
    code = f"{OURS}from texts import FIND\n@tool(description=FIND)\n{FIND}    pass\n"
    assert write(code) == code.encode()
    assert Path("texts.py").read_text() == 'FIND = "New text."\nOTHER = "Old text."\n'


def test_an_imported_function():
    code = f'{FIND}    """Old text.{ARGS}TOOLS = [find]\n'
    assert write(code, source="shop.py:TOOLS") == code.replace("Old", "New").encode()


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (SHAPES["constant"] + "\n@tool(description=TEXT)\ndef other(): ...\n", "other code uses TEXT"),
        (SHAPES["constant"] + "\nprint(TEXT)\n", "other code uses TEXT"),
        (SHAPES["attribute"] + 'class G(F):\n    name = "other"\n', "also change 'other'"),
        (f'{OURS}N = 3\n@tool(description=f"Up to {{N}}.")\n{FIND}    "Doc."\n', "not one piece of written text"),
    ],
)
def test_a_refusal_leaves_the_file(code, reason):
    with pytest.raises(NotWritten, match=reason):
        write(code)
    assert Path("shop.py").read_text() == code


def test_a_file_edited_since_it_was_measured():
    Path("shop.py").write_text(SHAPES["constant"])
    entry = find()
    Path("shop.py").write_text(SHAPES["constant"].replace("Old", "Other"))
    with pytest.raises(NotWritten, match="no longer"):
        write_description(entry, "New text.", "shop.py")


def test_installed_code_is_not_the_users():
    Path("site-packages").mkdir()
    Path("site-packages/shop.py").write_text(SHAPES["constant"])
    assert own_source(find("site-packages/shop.py"), ["site-packages/shop.py"]) is None
