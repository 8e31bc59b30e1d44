"""The manual's examples work, on the two example projects. tests/lint/test_manuals.py runs those of rules.md."""

import dataclasses
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import click
import pytest
import tomlkit
from click.testing import CliRunner
from hatchling.build import build_wheel

import toollint.runtime
from toollint.builds.pipeline import validate_project
from toollint.cli import COMMANDS, main
from toollint.confusion.settings import EvalSettings, load_eval_settings
from toollint.core.backports import tomllib
from toollint.core.config import Settings, load_settings

REPOSITORY = Path(__file__).parents[1]
PAGES = {
    path.relative_to(REPOSITORY).as_posix(): path.read_text(encoding="utf-8")
    for path in [REPOSITORY / "README.md", REPOSITORY / "toollint-runtime/README.md", *REPOSITORY.glob("docs/*.md")]
}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These need a model, a server, an index, or the configs of whoever runs the tests.
ONLY_PARSED = re.compile(
    r"^toollint (eval|fix|compare) | --run | http://|\w==\d| (claude-desktop|claude-code|cursor|vscode)\b"
)
NEEDS_3_11 = re.compile(r"pydantic-ai|\.mcp\.json")
OPENAPI = """\
openapi: 3.1.0
info: {title: Moorings, version: "1"}
paths: {/moorings: {get: {operationId: list_moorings, summary: List the free moorings.}}}
"""
AGENT = 'def ring_bell():\n    """Ring the bell."""\n\nTOOLS = [ring_bell]\n'


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(PAGES[page]) if language in languages and page != "docs/rules.md"]


def each_block(*languages, having):
    return [
        pytest.param(text, id=f"{page}-{number}")
        for page in sorted(PAGES)
        for number, text in enumerate(blocks(page, *languages), 1)
        if re.search(having, text, re.MULTILINE)
    ]


def skip_if_too_old(text):
    if sys.version_info < (3, 11) and NEEDS_3_11.search(text):
        pytest.skip("it needs an extra that needs Python 3.11")


def prose(page):
    return FENCE.sub("", PAGES[page])


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def keys(table):
    return {field.name.replace("_", "-") for field in dataclasses.fields(table)}


def parse(words):
    with main.make_context("toollint", words[1:]) as context:
        if words[1:] and not words[1].startswith("-"):
            assert words[1] in COMMANDS
            main.get_command(context, words[1]).make_context(words[1], words[2:], context)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A reader's project with its wheel and the files that the manual names, and a folder of installed packages."""
    root = tmp_path_factory.mktemp("manual")
    project, site = root / "project", root / "site"
    shutil.copytree(REPOSITORY / "examples/tide-server", project)
    shutil.copytree(REPOSITORY / "examples/tide-server", project / "packages/tides")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project)
        wheel = project / "dist" / build_wheel("dist")
    shutil.copy(wheel, project / "last-release.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    shutil.copytree(REPOSITORY / "examples/pantry-agent/pantry_agent", site / "pantry_agent")
    (site / "pantry_agent/tools.json").write_bytes(validate_project(REPOSITORY / "examples/pantry-agent").contract)
    shutil.copytree(Path(toollint.runtime.__file__).parent, site / "toollint_runtime")

    server = {"command": sys.executable, "args": ["-c", "from tide_server.server import main; main()"], "cwd": "src"}
    config = json.dumps({"mcpServers": {"tides": server}})
    files = {".mcp.json": config, "agent.py": AGENT, "openapi.yaml": OPENAPI, "old/openapi.yaml": OPENAPI}
    files |= {"README.md": "<!-- toollint:start -->\n<!-- toollint:end -->\n", "manifest.json": '{"server": {}}'}
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture
def project(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared / "project", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if blocks(page, "python")])
def test_a_pages_python_runs_in_order_and_prints_what_it_shows(page, project, prepared):
    skip_if_too_old("".join(blocks(page, "python")))
    environment = os.environ | {"PYTHONPATH": str(prepared / "site"), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", "\n".join(blocks(page, "python"))]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    for shown in re.findall(r"^print\(.*\n```\n\n```text\n([^`]*)", PAGES[page], re.MULTILINE):
        assert shown in done.stdout


@pytest.mark.parametrize("block", each_block("sh", "console", having=r"^(\$ )?toollint\b"))
def test_a_blocks_commands_pass_and_print_what_it_shows(block, project):
    skip_if_too_old(block)
    printed = ""
    for line in block.splitlines():
        words = shlex.split(line.removeprefix("$ "), comments=True)
        if words[:2] == ["mkdir", "-p"]:
            Path(words[2]).mkdir()
        if words[:1] != ["toollint"]:
            continue
        words, output = (words[:-2], words[-1]) if ">" in words else (words, None)
        words = [next(Path().glob(word)).as_posix() if "*" in word else word for word in words]
        if ONLY_PARSED.search(line):
            parse(words)
            continue
        result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        printed += result.stdout
        if output:
            Path(output).write_bytes(result.stdout_bytes)
    if block.startswith("$ ") and not ONLY_PARSED.search(block):
        assert printed == re.sub(r"(?m)^\$ .*\n", "", block)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_the_commands_in_a_pages_prose_parse(page, project):
    values = {"PROJECT": ".", "WHEEL": "last-release.whl", "TARGET": "mcp"}
    for span in spans(page):
        if span.startswith("toollint "):
            words = shlex.split(re.sub(r"[][…]| > .*", "", span))
            with suppress(click.MissingParameter):  # Prose may name a command without its arguments.
                parse([values.get(word, word) for word in words])


@pytest.mark.parametrize("block", each_block("toml", having=""))
def test_a_toml_blocks_settings_are_taken(block, project):
    pyproject = tomlkit.parse(Path("pyproject.toml").read_text(encoding="utf-8"))
    settings = tomllib.loads(block).get("tool", {}).get("toollint")
    assert (settings is None) == ("\n[tool.toollint" not in f"\n{block}")
    if settings is not None:
        pyproject["tool"]["toollint"] = settings
        Path("pyproject.toml").write_text(pyproject.as_string(), encoding="utf-8")
        assert load_settings(project) != Settings() or "eval" in settings
        assert load_eval_settings(project) == EvalSettings()  # The manual shows the defaults.
        assert validate_project(project).report.ok


def test_the_settings_in_prose_are_taken(tmp_path):
    lines = {span for page in PAGES for span in spans(page) if " = " in span and span.split()[0] in keys(Settings)}
    assert lines
    for line in lines:
        (tmp_path / "pyproject.toml").write_text(f"[tool.toollint]\n{line}\n", encoding="utf-8")
        assert load_settings(tmp_path) != Settings(), line


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_pages_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = ((REPOSITORY / page).parent / path).resolve() if path else (REPOSITORY / page).resolve()
        name = target.relative_to(REPOSITORY.resolve()).as_posix()
        return target.exists() and (not anchor or anchor in anchors(name))

    assert [link for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)) if not resolves(link)] == []


def test_every_page_and_command_is_listed():
    readme = PAGES["README.md"]
    assert {*re.findall(r"(?m)^\| \[.+\]\((docs/.+)\) \|", readme)} == {page for page in PAGES if "docs/" in page}
    assert {*re.findall(r"(?m)^\| `toollint (\w+)", PAGES["docs/commands.md"])} == {*COMMANDS}


def test_every_setting_is_documented():
    table = PAGES["docs/settings.md"].partition("\n## ")[0]
    assert {*re.findall(r"(?m)^\| `([a-z-]+)` \|", table)} == {*keys(Settings), "eval"}
    assert keys(EvalSettings) <= {*re.findall(r"(?m)^(?:\| `)?([a-z-]+)(?: =|` \|)", PAGES["docs/confusion.md"])}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented(name):
    written = {*re.findall(r"(?<![\w-])--?[a-z][a-z-]*", "".join(PAGES.values()))}
    options = [each for each in main.get_command(click.Context(main), name).params if isinstance(each, click.Option)]
    assert [each.opts for each in options if written.isdisjoint([*each.opts, *each.secondary_opts])] == []
