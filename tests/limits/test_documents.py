"""Files of data that are too deep, too large or endless, and sound ones as editors save them."""

import json
import os

import pytest

from tests.limits.capped import run_capped
from tests.limits.documents import DEEP, PROJECT, PYPROJECT, TOOL, readers_of, write
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Severity
from toollint.lint.baseline import Baseline
from toollint.sources.data_file import read_document
from toollint.sources.lists.tool_list import MAX_TOOLS

TOO_DEEP = "nested deeper than the limit of 128 levels"
API_YAML = (
    "openapi: 3.0.3\npaths:\n  /lawn:\n    post:\n      operationId: mow\n      summary: |\n        Mäh.\n        種\n"
)
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize("arguments", readers_of("deep.json"), ids=lambda arguments: arguments[0])
def test_every_command_refuses_a_deep_tool_list(tmp_path, arguments):
    write(tmp_path, {"deep.json": DEEP})
    done = run_capped(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"deep.json:1: {TOO_DEEP}" in done.stderr
    assert os.listdir(tmp_path) == ["deep.json"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("list.ndjson", f"{json.dumps(TOOL)}\n{DEEP}", f":2: {TOO_DEEP}"),
        ("api.json", f'{{"openapi": "3.1.0",\n"paths": {DEEP}}}', f":2: {TOO_DEEP}"),
        ("api.yaml", f"openapi: 3.1.0\npaths: {DEEP}", f":2: {TOO_DEEP}"),
        ("mcp.json", f'// Mine.\n{{"mcpServers": {DEEP}}}', f":2: {TOO_DEEP}"),
        ("api.yaml", f"openapi: 3.1.0\n{ALIASES}", "aliases expand past the limit"),
    ],
    ids=["ndjson", "openapi", "yaml", "mcp", "aliases"],
)
def test_every_reader_refuses_an_endless_document(tmp_path, name, text, said):
    write(tmp_path, {name: text})
    done = run_capped("check", name, cwd=tmp_path)
    assert (done.returncode, done.stderr.startswith(f"error: {name}:"), said in done.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("files", "status", "said"),
    [
        ({"tools/deep.json": DEEP}, 1, f"tools/deep.json cannot be read: {TOO_DEEP}"),
        ({"toollint-baseline.json": DEEP}, 2, "toollint-baseline.json: the baseline is nested too deeply"),
        ({"pyproject.toml": f"{PYPROJECT}a = {DEEP}"}, 2, "pyproject.toml: "),
        ({"pyproject.toml": f"{PYPROJECT}[tool.toollint]\nomit{'.a' * 100_000} = 1"}, 2, "nested too deeply"),
        ({"hatch.toml": f"a = {DEEP}"}, 2, "cannot read pyproject.toml or hatch.toml"),
        (
            {"pyproject.toml": f'{PYPROJECT}[tool.toollint]\ncompatible-with = "old.json"', "old.json": DEEP},
            2,
            f"old.json:1: {TOO_DEEP}",
        ),
    ],
    ids=["tools", "baseline", "pyproject", "dotted-key", "hatch", "compatible-with"],
)
def test_a_deep_file_in_a_project_is_named(tmp_path, files, status, said):
    write(tmp_path, PROJECT | files)
    done = run_capped("validate", cwd=tmp_path)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize("name", ["big.json", "big.yaml"])
def test_a_file_of_50_mb_is_refused(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(50_000_000)
    done = run_capped("check", name, cwd=tmp_path)
    assert (done.returncode, f"{name}: larger than the limit of 32 MiB" in done.stderr) == (2, True)


def test_a_flood_of_yaml_values_is_refused(monkeypatch):
    monkeypatch.setattr("toollint.sources.documents.yaml_document.MAX_VALUES", 1_000)
    with pytest.raises(InputError, match=r"api\.yaml:2: more than the limit of 1,000 keys and values"):
        read_document(b"openapi: 3.1.0\nx-ones: [" + b"1," * 1_000 + b"]", "api.yaml")


@pytest.mark.parametrize("noun", ["tools", "operations"])
def test_too_many_tools_are_refused(tmp_path, noun):
    names = [f"t{number}" for number in range(MAX_TOOLS + 1)]
    paths = {f"/{name}": {"get": {}} for name in names}
    content = [{"name": name} for name in names] if noun == "tools" else {"openapi": "3.1.0", "paths": paths}
    write(tmp_path, {"many.json": content})
    done = run_capped("check", "many.json", cwd=tmp_path)
    assert (done.returncode, f"many.json: more than the limit of 50,000 {noun}" in done.stderr) == (2, True)


def test_text_that_every_operation_shares_is_counted_at_each_use(tmp_path):
    paths = {f"/{number}": {"$ref": "#/x-shared"} for number in range(2_000)}
    write(tmp_path, {"api.json": {"openapi": "3.1.0", "paths": paths, "x-shared": {"get": {"summary": "a" * 10**6}}}})
    done = run_capped("export", "api.json", "--to", "mcp", cwd=tmp_path)
    assert (done.returncode, "limit of 100,000,000 characters" in done.stderr) == (2, True)


@pytest.mark.parametrize("content", [{"name": "a" * 1_001}, {"openapi": "3.1.0", "paths": {"a" * 1_001: {"get": {}}}}])
def test_an_endless_name_is_refused(content):
    with pytest.raises(InputError, match=r"long\.json:1: a name is longer than the limit of 1,000"):
        read_document(json.dumps(content).encode(), "long.json")


def test_ten_thousand_renamed_tools_are_compared(tmp_path):
    for side in ("old", "new"):
        write(tmp_path, {side: [{"name": f"{side}_mow_{n}", "description": f"Mow bed {n}."} for n in range(10_000)]})
    done = run_capped("diff", "old", "new", cwd=tmp_path)
    assert (done.returncode, done.stdout.count("probably renamed")) == (1, 10_000)


def test_a_baseline_of_ten_thousand_other_tools_excuses_nothing():
    old, new = (
        [Finding("short_description", Severity.WARNING, "", [f"{side}{n}"]) for n in range(10_000)] for side in "ab"
    )
    assert Baseline.of(old).sift(new) == (new, 10_000)


@pytest.mark.parametrize(("link", "status"), [("list.json", 2), ("tools", 2), ("tools/loop.json", 1)])
def test_a_link_to_itself_is_named(tmp_path, link, status):
    write(tmp_path, {"pyproject.toml": PYPROJECT, "lawn/__init__.py": ""})
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / link)
    done = run_capped("export", "." if link.startswith("tools") else link, "--to", "mcp", cwd=tmp_path)
    assert (done.returncode, f"{link}: cannot be read" in done.stderr) == (status, True), done.stderr


def test_a_named_pipe_among_the_tools_is_not_waited_for(tmp_path):
    write(tmp_path, PROJECT)
    os.mkfifo(tmp_path / "tools/pipe.json")
    done = run_capped("check", ".", cwd=tmp_path)
    assert (done.returncode, "tools/pipe.json cannot be read: it is a named pipe" in done.stdout) == (1, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("shown", "text"),
    [
        ("list.json", '[\n  {"name": "mow", "description": "Mäh.\\n種"}\n]\n'),
        ("list.ndjson", '{"name": "mow", "description": "Mäh.\\n種"}\n{"name": "rake"}\n'),
        ("api.yaml", f"# Ours.\n---\n{API_YAML}"),
        ("<stdin>", API_YAML),
    ],
    ids=["json", "ndjson", "yaml", "piped-yaml"],
)
def test_a_file_reads_the_same_however_it_was_saved(shown, text, encoding):
    def specs(data):
        return [entry.spec for entry in read_document(data, shown).catalog.entries]

    clean = specs(text.encode())
    assert clean[0].description == "Mäh.\n種"
    for saved in (text.replace("\n", "\r\n"), text.rstrip(), f"\n\n{text}\n\n"):
        assert specs(saved.encode(encoding)) == clean


@pytest.mark.parametrize("name", ["pyproject.toml", "toollint-baseline.json"])
def test_a_file_that_must_be_utf8_says_so(tmp_path, name):
    write(tmp_path, PROJECT | {name: "\r\n".encode("utf-16")})
    done = run_capped("check", ".", cwd=tmp_path)
    assert (done.returncode, f"{name}:1: not UTF-8 text. Save the file as UTF-8." in done.stderr) == (2, True)


def test_paths_may_have_spaces_and_accents(tmp_path):
    body = {"content": {"application/json": {"schema": {"$ref": "pi%C3%A8ces/le lit.yaml"}}}}
    api = {"openapi": "3.1.0", "paths": {"/lawn": {"post": {"requestBody": body}}}}
    write(tmp_path / "mon été", {"l'API.json": api, "pièces/le lit.yaml": "properties: {bed: {type: string}}"})
    done = run_capped("check", "mon été/l'API.json", "--format", "json", cwd=tmp_path)
    report = json.loads(done.stdout)
    files = {place["file"] for finding in report["errors"] + report["warnings"] for place in finding["places"]}
    assert files == {"mon été/l'API.json", "mon été/pièces/le lit.yaml"}


def test_ten_thousand_tools_of_one_name_are_reported(tmp_path):
    tool = TOOL | {"inputSchema": {"type": "object", "properties": {"height": {"type": "number"}}}}
    write(tmp_path, {"list.ndjson": f"{json.dumps(tool)}\n" * 10_000})
    done = run_capped("check", "list.ndjson", cwd=tmp_path)
    assert (done.returncode, "duplicate_names" in done.stdout) == (1, True)


@pytest.mark.parametrize("name", ["pyproject.toml", "toollint-baseline.json"])
def test_a_projects_file_that_links_to_itself_is_not_taken_for_absent(tmp_path, name):
    write(tmp_path, {"tools/mow.json": TOOL})
    (tmp_path / name).symlink_to(name)
    done = run_capped("check", ".", cwd=tmp_path)
    assert (done.returncode, f"{name}: " in done.stderr) == (2, True)
