"""Python as editors on any system save it gives the same contract as the clean file, on the same lines."""

import codecs
import json
import re

import pytest

from tests.limits.capped import run_capped
from toollint.core.config import ScanSettings
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.scanner.evaluator.parsing import searchable

SERVER = '''\
# Notes.
from typing import Annotated
from fastmcp import FastMCP
from pydantic import Field

mcp = FastMCP("shop")
TEXT = "In \u00b0C, \u00b1 1."
pass


def register():
    @mcp.tool
    def measure(heat: Annotated[int, Field(description=TEXT)]):
        """Measure \u00a71.

        Twice.
        """
'''
REGISTRY = {
    "registry": "def listed(function):\n    ALL.append(function)\n    return function\nALL = []\n",
    "tools": "# Notes.\nfrom shop.registry import listed\n@listed\ndef ping(): 'Ping.'\n",
    "server": "# Notes.\nfrom fastmcp import FastMCP\nfrom shop import registry, tools\nmcp = FastMCP('shop')\n"
    "for each in registry.ALL: mcp.tool(each)\n",
}
FORMS = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "latin-1": lambda text: text.replace("Notes.", "coding: latin-1").encode("latin-1"),
    "shift_jis": lambda text: text.replace("Notes.", "coding: shift_jis").encode("shift_jis"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "form feeds": lambda text: text.replace("\n\n\n", "\n\f\n\n").replace("\nfrom", "\n\ffrom").encode(),
    "other line separators": lambda text: text.replace("Notes.", "a\u2028b\u2029c\x85d\x1ce\x0bf").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "accented names": lambda text: text.replace("TEXT", "Größe").replace("mcp =", "道具 = mcp =").encode(),
    "NFKC names": lambda text: (
        text.replace("def measure", "def \uff4deasure").replace("TEXT =", "\uff34EXT =").encode()
    ),
    "3.12": lambda text: text.replace("pass", 'type A[T] = f"{"a"}"').replace("register", "register[T]").encode(),
    "3.13": lambda text: text.replace("pass", "class C[T = int]: ...").encode(),
    "3.14": lambda text: text.replace("pass\n\n\n", "try: t'{TEXT}'\nexcept OSError, KeyError: pass\n\n").encode(),
}


def tools_of(**modules):
    files = [
        SourceFile(f"shop/{name}.py", f"shop/{name}.py", lambda data=data: data)
        for name, data in {"__init__": b"", **modules}.items()
    ]
    catalog = scan_python(files, ScanSettings(), Requirements())
    tools = [
        (each.spec.to_mcp(), each.place.line, {name: place.line for name, place in each.parameter_places.items()})
        for each in catalog.entries
    ]
    return tools, [finding.message for finding in catalog.findings]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_gives_the_same_tools_on_the_same_lines(form):
    [(tool, line, lines)], findings = clean = tools_of(server=SERVER.encode())
    assert (tool["description"], line, lines, findings) == ("Measure \u00a71.\n\nTwice.", 13, {"heat": 13}, [])
    assert tools_of(server=FORMS[form](SERVER)) == clean


@pytest.mark.parametrize(
    ("form", "start"),
    [("CRLF", "\n"), ("CR", "\n"), ("byte-order mark", "")],
)
def test_a_registry_is_followed_across_files(form, start):
    clean = tools_of(**{name: (start + text).encode() for name, text in REGISTRY.items()})
    assert [tool["name"] for tool, *_ in clean[0]] == ["ping"]
    assert tools_of(**{name: FORMS[form](start + text) for name, text in REGISTRY.items()}) == clean


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("größer", "utf-8"),
        ("सेवा", "utf-8"),
        ("\u00b5s", "utf-8"),
        ("größer", "latin-1"),
        ("道具表", "shift_jis"),
    ],
)
def test_a_decorator_is_imported_under_a_name_that_is_not_ascii(name, encoding):
    base = f"from langchain_core.tools import tool as {name}\n"
    user = f"# coding: {encoding}\nfrom shop.kärn import {name}\n@{name}\ndef ping(): 'Ping.'\n"
    module = "表示" if encoding == "shift_jis" else "kärn"
    tools, findings = tools_of(**{module: base.encode()}, user=user.replace("kärn", module).encode(encoding))
    assert ([tool["name"] for tool, *_ in tools], findings) == (["ping"], [])


def test_an_import_that_is_continued_with_a_backslash():
    tools, _ = tools_of(server=SERVER.replace("fastmcp import", "fastmcp \\\n    import").encode())
    assert [tool["name"] for tool, *_ in tools] == ["measure"]


def test_utf_16_is_refused_rather_than_passed_over():
    _, [finding] = tools_of(server=SERVER.encode("utf-16"))
    assert "save it as UTF-8" in finding


def test_a_search_sees_what_python_reads():
    data = "# coding: latin-1\rfrom a \\\r\nimport\f\u00b5".encode("latin-1")
    assert searchable(data).decode() == "# coding: latin-1\nfrom a  import \u03bc"


def test_a_large_file_with_newer_syntax_names_the_limit():
    _, [finding] = tools_of(server=(SERVER + "x = t'a' 1\n" + "#" * 1_000_000).encode())
    assert "newer than this Python's is read only in files of up to 1,000,000" in finding


def test_a_real_tree(tmp_path):
    """Spaces and accents in its paths, links that lead back, and folders that are not the product."""
    root = tmp_path / "Mes projets" / "café & thé"
    stray = SERVER.replace("measure", "stray")
    files = {"pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n[tool.toollint]\n", "shop/__init__.py": ""}
    files |= {"shop/größe.py": SERVER, "any name/pyvenv.cfg": "", "shop/py3/pyvenv.cfg": "", "mamba/conda-meta/a": ""}
    folders = ("any name/lib", "shop/py3/lib", "mamba/lib", ".tox", "tests", "shop/tests", "build/lib/shop", "dist")
    for name, text in (files | {f"{folder}/server.py": stray for folder in folders}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    for name, target in {"up": "..", "here": ".", "one": "other", "other": "one"}.items():
        (root / "shop" / name).symlink_to(target)
    done = run_capped("export", root, "--to", "contract", cwd=tmp_path)
    [tool] = json.loads(done.stdout)["tools"]
    assert (done.returncode, tool["name"], tool["_meta"]["toollint"]["file"]) == (0, "measure", "shop/größe.py")
    assert run_capped("check", root, cwd=tmp_path).returncode == 0

    (root / "shop" / "itself.py").symlink_to("itself.py")
    done = run_capped("export", root, "--to", "contract", cwd=tmp_path)
    assert done.returncode == 1
    assert "itself.py cannot be read" in " ".join(done.stderr.split())


def test_links_that_would_keep_setuptools_walking_are_named(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[project]\nname = 'shop'\nversion = '1'\n[tool.toollint]\n")
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "__init__.py").write_text(SERVER, encoding="utf-8")
    for name, target in {"up": "..", "here": "."}.items():
        (tmp_path / "shop" / name).symlink_to(target)
    done = run_capped("validate", cwd=tmp_path)
    assert done.returncode == 2
    assert re.search("the link shop/(up|here) leads round in a loop", done.stderr)


def test_a_file_too_large_to_search_is_refused_unread(tmp_path):
    with (tmp_path / "dump.py").open("wb") as file:
        file.truncate(5 * 2**30)
    done = run_capped("check", "dump.py", cwd=tmp_path)
    assert (done.returncode, "larger than the limit of 64 MiB" in done.stdout) == (1, True)
