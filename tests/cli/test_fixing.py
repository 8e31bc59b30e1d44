"""`--fix` and `--diff`, from the command line."""

import codecs
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from toollint.fixes.bounds import bounded

SERVER = Path("shop/__init__.py")
TYPING = "from typing import Annotated, Optional, Union\n\n"
MCP = "from mcp.server.fastmcp import FastMCP\nfrom pydantic import AfterValidator, BaseModel, Field\n"
FASTMCP = MCP.replace("mcp.server.fastmcp", "fastmcp")
SUMMARY = "Find the orders that match a key, and return their numbers."
ARGS = f"{SUMMARY}\n\n    Args:\n        key: The key.\n    "


def module(parameters, head=TYPING + MCP, doc=SUMMARY, above=""):
    tool = f'@mcp.tool()\ndef find({parameters}) -> str:\n    """{doc}"""\n    return "found"\n'
    return f'{head}\nmcp = FastMCP("shop")\n{above}\n\n{tool}'


def project(shell, source, python=">=3.11", needs='["mcp>=1.20,<2", "fastmcp>=2.12,<3"]', **files):
    pyproject = f'[project]\nname = "shop"\nversion = "1"\nrequires-python = "{python}"\ndependencies = {needs}\n'
    backend = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    shell.write({"pyproject.toml": backend + pyproject, SERVER: source, **files})


def fixed(shell, source, **settings):
    """Return the module after `--fix`, which must have fixed all that it offered, and be done."""
    project(shell, source, **settings)
    offered = shell.report("check", ".")["fixable"]
    said = shell.run("check", ".", "--fix").stderr
    assert "is not fixed" not in said
    assert ("Fixed" in said) == bool(offered)
    assert shell.report("check", ".")["fixable"] == 0
    return SERVER.read_bytes() if isinstance(source, bytes) else SERVER.read_text(encoding="utf-8")


K = 'Field(description="The key.")'
UNDER_MCP = {
    'key: Annotated[str, "The key."]': f"key: Annotated[str, {K}]",
    'key: Annotated[str, "The", "key."]': f"key: Annotated[str, {K}]",
    'key: Annotated[str, ("The " "key.")]': 'key: Annotated[str, Field(description=("The " "key."))]',
    'key: Annotated[int, "The key.", Field(ge=1)] = 1': f"key: Annotated[int, {K}, Field(ge=1)] = 1",
    'key: Annotated[str, "The key."] | None = None': f"key: Annotated[str | None, {K}] = None",
    'key: Optional[Annotated[str, "The key."]] = None': f"key: Annotated[Optional[str], {K}] = None",
    'key: Union[int, Annotated[str, "The key."]]': f"key: Annotated[Union[int, str], {K}]",
    'key: list[Annotated[str, "The key."]]': f"key: Annotated[list[str], {K}]",
    'key: Annotated[str, "The key."] = None': f"key: Annotated[Optional[str], {K}] = None",
    'key: Annotated[Optional[Annotated[str, "The key."]], Field(title="K")]': (
        f'key: Annotated[Optional[str], Field(title="K"), {K}]'
    ),
    'key: Annotated[str, AfterValidator(str.strip), "The key."] | None': (
        f"key: Annotated[Annotated[str, AfterValidator(str.strip)] | None, {K}]"
    ),
    '\n    key: Annotated[\n        str,  # é\n        "The key.",  # two\n    ] | None = None,  # three\n': (
        f"\n    key: Annotated[\n        str | None,  # é\n        {K},  # two\n    ] = None,  # three\n"
    ),
    "key: str = None": "key: Optional[str] = None",
    'key: "str" = None': 'key: Optional["str"] = None',
}


@pytest.mark.parametrize("before", UNDER_MCP)
def test_annotations(shell, before):
    assert fixed(shell, module(before)) == module(UNDER_MCP[before])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("key: str", f"key: Annotated[str, {K}]"),
        ("key: int = Field(3, ge=1)", 'key: int = Field(3, ge=1, description="The key.")'),
        ("key: int = Field(3)", 'key: int = Field(3, description="The key.")'),
        ("key: Annotated[int, Field(ge=1)]", 'key: Annotated[int, Field(ge=1, description="The key.")]'),
        ("*, key: str = None", f"*, key: Annotated[Optional[str], {K}] = None"),
    ],
)
@pytest.mark.parametrize(
    "doc", [ARGS, f"{SUMMARY}\n\n    - key: The\n      key.\n    ", f"{SUMMARY}\n\n    :param key: The key."]
)
def test_docstring_entries_are_copied(shell, before, after, doc):
    assert fixed(shell, module(before, doc=doc)) == module(after, doc=doc)


@pytest.mark.parametrize(
    ("parameters", "doc"),
    [
        ("key: str", SUMMARY),
        ("key", ARGS),
        ("key: str", ARGS.replace("The key.", "TODO")),
        ('key: Annotated[int, "A number."] | Annotated[str, "A name."]', SUMMARY),
        ('key: Annotated["str", "The key."] | None', SUMMARY),
        ("key: Annotated[str, AfterValidator(str.strip)] = None", SUMMARY),
        ('\n    key: Annotated[str, "The key."],  # toollint: ignore[lost_documentation]\n', SUMMARY),
    ],
)
def test_what_has_no_safe_edit_stays(shell, parameters, doc):
    assert fixed(shell, module(parameters, doc=doc)) == module(parameters, doc=doc)


@pytest.mark.parametrize(("python", "metadata"), [(">=3.11", '"The key."'), (">=3.10", K)])
def test_a_string_stays_bare_where_every_python_sends_it(shell, python, metadata):
    source = module('key: Annotated[str, "The key."] | None = None', TYPING + FASTMCP)
    assert fixed(shell, source, python=python) == module(
        f"key: Annotated[str | None, {metadata}] = None", TYPING + FASTMCP
    )


@pytest.mark.parametrize(
    ("python", "line", "written"),
    [(">=3.10", "", "str | None"), (">=3.9", "from typing import Optional\n\n", "Optional[str]")],
)
def test_the_oldest_python_decides_the_spelling(shell, python, line, written):
    source = f'from toollint import tool\n\n@tool\ndef find(key: str = None):\n    """{ARGS}"""\n'
    assert fixed(shell, source, python=python) == line + source.replace("key: str", f"key: {written}")


@pytest.mark.parametrize(
    ("above", "before", "above_after", "after"),
    [
        ('Key = Annotated[str, "The key."]', "key: Key, other: Key", f"Key = Annotated[str, {K}]", None),
        ('Key = Annotated[str, "The key."]', "key: Key | None", None, f"key: Annotated[Key | None, {K}]"),
        ("LEAST = Field(ge=1)", "key: Annotated[int, LEAST]", None, None),
        ('TEXT = "The key."', "key: Annotated[str, TEXT]", None, "key: Annotated[str, Field(description=TEXT)]"),
        (
            'class Query(BaseModel):\n    key: Annotated[str, "The key."]\n    page: int = None',
            "query: Query",
            f"class Query(BaseModel):\n    key: Annotated[str, {K}]\n    page: Optional[int] = None",
            None,
        ),
    ],
)
def test_aliases_constants_and_models(shell, above, before, above_after, after):
    assert fixed(shell, module(before, above=above)) == module(after or before, above=above_after or above)


SDK = "from mcp.server.fastmcp import FastMCP\n"


@pytest.mark.parametrize(
    ("head", "head_after", "written"),
    [
        (f'"""Doc."""\n{SDK}', f'"""Doc."""\nfrom typing import Annotated\n\n{SDK}from pydantic import Field\n', None),
        (
            f"from __future__ import annotations\nimport os; import re\n\n{SDK}",
            f"from __future__ import annotations\nimport os; import re\nfrom typing import Annotated\n\n{SDK}"
            "from pydantic import Field\n",
            None,
        ),
        (
            f"from typing import (\n    Any,  # why\n)\n{SDK}from pydantic import BaseModel\n",
            f"from typing import (\n    Annotated,\n    Any,  # why\n)\n{SDK}from pydantic import BaseModel, Field\n",
            None,
        ),
        (
            f"import sys\nsys.path.append('lib')\n{SDK[:-1]}  # noqa: E402\n",
            f"import sys\nfrom typing import Annotated\nsys.path.append('lib')\n{SDK[:-1]}  # noqa: E402\n"
            "from pydantic import Field  # noqa: E402\n",
            None,
        ),
        (f"import typing as t\nimport pydantic\n{SDK}", None, f"t.Annotated[str, pydantic.{K}]"),
        (
            f"{TYPING}{SDK}class Field: ...\n",
            f"{TYPING}{SDK}from pydantic import Field as PydanticField\nclass Field: ...\n",
            f"Annotated[str, Pydantic{K}]",
        ),
    ],
)
def test_imports(shell, head, head_after, written):
    expected = module(f"key: {written or f'Annotated[str, {K}]'}", head_after or head, ARGS)
    assert fixed(shell, module("key: str", head, ARGS)) == expected


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: f"\n\n{text}".replace("\n", "\r").encode(),
        lambda text: f"# coding: latin-1\n\f\n{text.rstrip()}".encode("latin-1"),
    ],
    ids=["bom-crlf", "cr", "latin-1"],
)
def test_a_file_keeps_the_way_it_was_saved(shell, saved):
    source = module("\n    é: int,\n    key: str,\n", SDK, ARGS.replace("The key.", "The café's key. " * 9))
    expected = fixed(shell, source)
    assert expected.count("\n") > source.count("\n") + 6
    assert fixed(shell, saved(source)) == saved(expected)


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("from strands import tool\n@tool", ""),
        ("from llama_index.core.tools import FunctionTool", "made = FunctionTool.from_defaults(find)\n"),
    ],
)
def test_frameworks_that_get_no_field(shell, head, tail):
    source = f'{TYPING}{head}\ndef find(key: Annotated[str, "The key."] | None = None):\n    """{SUMMARY}"""\n{tail}'
    assert fixed(shell, source, python=">=3.10") == source.replace('str, "The key."] | None', 'str | None, "The key."]')


def test_any_text_arrives_as_written(shell):
    chance = random.Random(5)
    pieces = ['"', "'", '"""', "\\", "\\n", "{x}", "#", "日本😀", "word", "x" * 90, " ", " ", " ", "]", ")"]
    texts = [" ".join(f"Say {''.join(chance.choices(pieces, k=25))}".split()) for _ in range(20)]
    doc = f"{SUMMARY}\n\nArgs:\n" + "".join(f"    p{number}: {text}\n" for number, text in enumerate(texts))
    parameters = "".join(f"\n    p{number}: str," for number in range(len(texts))) + "\n"
    fixed(shell, module(parameters, doc="").replace('""""""', repr(doc)))
    assert [each["description"] for each in shell.exported(".")["find"]["inputSchema"]["properties"].values()] == texts


def test_an_f_string_without_values_becomes_a_docstring_whose_entries_are_used(shell):
    source = module("key: str", doc=ARGS.replace("a key", "a {{key}}")).replace('    """Find', '    f"""Find')
    assert fixed(shell, source) == module(f"key: Annotated[str, {K}]", doc=ARGS.replace("a key", "a {key}"))


@pytest.mark.parametrize(("name", "moves"), [("LIMIT", True), ("key", False), ("LATER", False), ("count()", False)])
def test_an_f_string_with_values_goes_to_the_decorator(shell, name, moves):
    text = f'f"""Find up to {{{name}}} orders."""'
    source = module(f"key: Annotated[str, {K}]", above="LIMIT = key = 5\ndef count(): return 5", doc="") + "LATER = 5\n"
    source = source.replace('""""""', text)
    moved = source.replace(f"    {text}\n", "").replace("tool()", f"tool(description={text})")
    assert fixed(shell, source) == (moved if moves else source)


def test_an_edit_that_changes_more_is_refused_and_the_rest_are_kept(shell):
    above = (
        '@mcp.tool()\ndef other(b: Annotated[int, "A b."] = 1):\n'
        f'    """{SUMMARY}"""\n'
        "class Query(BaseModel):\n    page: int = None\n"
        f'@mcp.tool()\ndef last() -> Query:\n    """{SUMMARY}"""\n'
    )
    project(shell, module("query: Query", above=above))
    result = shell.run("check", ".", "--fix")
    assert "'find.query.page' is not fixed: the edit would change what 'last' accepts or returns" in result.stderr
    assert "page: int = None" in SERVER.read_text() and 'Field(description="A b.")' in SERVER.read_text()
    assert "Fixable" not in result.stdout
    assert shell.run("check", ".", "--diff").exit_code == 0


@pytest.mark.parametrize("command", [("validate",), ("check", "."), ("check", str(SERVER))])
def test_diff_prints_the_patch_that_fix_applies(shell, command):
    before = module('key: Annotated[str, "The key."]').replace("\n", "\r\n").rstrip().encode()
    project(shell, before)
    report = shell.report(*command)
    assert [each["check"] for each in report["errors"] + report["warnings"] if each["fixable"]] == [
        "lost_documentation"
    ]
    assert "Fixable: 1 finding." in shell.run(*command).stdout
    shown = shell.run(*command, "--diff")
    assert (shown.exit_code, shown.stderr, SERVER.read_bytes()) == (1, "Would fix 1 finding in 1 file.\n", before)
    assert shell.report(*command, "--fix")["ok"]
    assert shell.run(*command, "--diff").exit_code == 0
    if shutil.which("git"):
        subprocess.run(["git", "apply", "-R", "-p0"], input=shown.stdout_bytes, check=True, capture_output=True)
        assert SERVER.read_bytes() == before


def test_the_baseline_keeps_its_findings_unless_it_is_turned_off(shell):
    source = module('key: Annotated[str, "The key."]')
    project(shell, source)
    shell.run("validate", "--write-baseline")
    assert "Nothing to fix" in shell.run("validate", "--fix").stderr
    assert "Fixed 1 finding" in shell.run("validate", "--fix", "--no-baseline").stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('["mcp"]', '["mcp<2"]'),
        ("[\n  'MCP[cli] >= 1.20',  # 'mcp'\n]", "[\n  'MCP[cli] >= 1.20,<2',  # 'mcp'\n]"),
        ('["mcp>=1.20, <3; os_name != \\"java\\""]', '["mcp>=1.20, <2; os_name != \\"java\\""]'),
        ('["mcp (>=1.20)"]\nkeywords = ["mcp (>=1.20)"]', '["mcp (>=1.20,<2)"]\nkeywords = ["mcp (>=1.20)"]'),
        ('[]\noptional-dependencies.serve = ["mcp>=1.20"]', '[]\noptional-dependencies.serve = ["mcp>=1.20,<2"]'),
    ],
)
def test_the_missing_upper_bound(shell, before, after):
    project(shell, module(f"key: Annotated[str, {K}]"), needs=before)
    file = Path("pyproject.toml")
    text = file.read_text()
    file.write_bytes(text.replace("\n", "\r\n").encode())
    assert shell.report("validate")["fixable"] == 1
    report = shell.report("validate", "--fix")
    assert "incompatible_framework" not in [each["check"] for each in report["errors"] + report["warnings"]]
    assert file.read_bytes() == text.replace(before, after).replace("\n", "\r\n").encode()


def test_a_bound_on_a_framework_that_another_dependency_brings(tmp_path):
    file = tmp_path / "pyproject.toml"
    file.write_bytes(codecs.BOM_UTF8 + b"[project]\ndependencies = [\n  'kit'  # why\n]\n")
    assert bounded(tmp_path, ["mcp<3", "mcp<2"]).after == file.read_bytes().replace(b"  # why", b",  # why\n  'mcp<2'")
    file.write_text('[tool.poetry.dependencies]\nmcp = { version = ">=1.2" }\n')
    assert bounded(tmp_path, ["mcp<2"]).after == b'[tool.poetry.dependencies]\nmcp = { version = ">=1.2,<2" }\n'
    file.write_text('[project]\ndynamic = ["dependencies"]\n')
    assert bounded(tmp_path, ["mcp<2"]) is None


def test_a_capture_goes_stale_and_then_shows_the_fix(shell):
    pytest.importorskip("fastmcp")
    project(shell, module('key: Annotated[str, "The key."] | None = None', TYPING + FASTMCP), needs='["fastmcp"]')
    assert shell.run("capture", "--python", sys.executable).exit_code == 0
    result = shell.run("validate", "--fix")
    assert "These edits make toollint-capture.json stale" in result.stderr and "stale_capture" in result.stdout
    assert "Nothing to fix" in shell.run("validate", "--fix").stderr
    assert shell.run("capture", "--python", sys.executable).exit_code == 0
    assert shell.exported(".")["find"]["inputSchema"]["properties"]["key"]["description"] == "The key."


@pytest.mark.parametrize("source", [".", "src", "src/shop", "src/shop/tools.py"])
def test_code_that_is_in_no_project(shell, source):
    shell.write({"src/shop/__init__.py": "", "src/shop/tools.py": module("key: str", doc=ARGS)})
    assert "Fixed 1 finding in 1 file" in shell.run("check", source, "--fix").stderr


def test_only_editing_needs_ast_grep(shell, monkeypatch):
    project(shell, module('key: Annotated[str, "The key."]'))
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    assert shell.report("validate")["fixable"] == 1
    result = shell.run("validate", "--fix")
    assert result.exit_code == 2 and "need ast-grep-py" in result.stderr


def test_what_cannot_be_asked(shell):
    shell.write({"tools.json": [{"name": "find"}]})
    assert "edit Python source" in shell.run("check", "tools.json", "--fix").stderr
    assert shell.run("validate", "--diff", "--write-baseline").exit_code == 2
    assert not Path("toollint-baseline.json").exists()


def test_a_file_that_is_not_there_is_named(shell):
    result = shell.run("check", "sever.py", "--fix")
    assert (result.exit_code, result.stderr) == (2, "error: sever.py: there is no such file. Check the path.\n")
