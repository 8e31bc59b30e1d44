"""Which definitions a build takes from tools/, and the names that it refuses."""

import subprocess

import pytest
from click.testing import CliRunner

from tests.hooks.projects import JSON_TOOL, SHOP, WEATHER, make_project, write
from toollint.builds.pipeline import validate_project
from toollint.builds.sdist import carried_files
from toollint.cli import main


def outcome(root, files, **options):
    report = validate_project(make_project(root, "hatchling", {**SHOP, **files}, **options)).report
    return [entry.spec.name for entry in report.entries], [
        (each.check, each.severity.value) for each in report.findings
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"name": "scripts", "description": "Release scripts."}'),
        ("tsconfig.json", '{"compilerOptions": {} // strict later\n}'),
        ("extension.json", '{"name": "helper", "description": "A browser extension.", "manifest_version": 3}'),
        ("release.json", '{"name": "shop", "version": "1.0"}'),
    ],
)
def test_another_programs_file_is_no_tool(tmp_path, name, text):
    assert outcome(tmp_path, {f"tools/{name}": text}) == (["find_order"], [("stray_file", "warning")])
    assert carried_files(tmp_path) == {}


@pytest.mark.parametrize("text", ["", "\ufeff \r\n", '{"nmae": "ping", "version": 2, "parameters": []}'])
def test_an_empty_or_mistyped_definition_is_an_error(tmp_path, text):
    assert outcome(tmp_path, {"tools/ping.json": text})[1] == [("unresolved", "error")]


@pytest.mark.parametrize(
    ("files", "tables"),
    [
        ({".gitignore": "# Mine\r\nmine.*\r\n"}, ""),
        ({"tools/.gitignore": "/mine.json"}, ""),
        ({"MANIFEST.in": "graft tools\nrecursive-exclude tools mine*"}, ""),
        ({}, '[tool.hatch.build.targets.sdist]\nexclude = ["tools/mine.json"]'),
    ],
)
def test_an_excluded_definition_is_not_published(tmp_path, files, tables):
    files = {"tools/mine.json": JSON_TOOL, "tools/shared.json": "[]", **files}
    assert outcome(tmp_path, files, tables=tables) == (["find_order"], [("stray_file", "error")])
    assert list(carried_files(tmp_path)) == ["tools/shared.json"]


def test_git_decides_in_a_clone(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write(tmp_path, {".git/info/exclude": "*.json"})
    assert outcome(tmp_path / "shop", {"tools/ping.json": JSON_TOOL})[1] == [("stray_file", "error")]
    subprocess.run(["git", "add", "-f", "shop/tools/ping.json"], cwd=tmp_path, check=True)
    assert outcome(tmp_path / "shop", {})[0] == ["find_order", "ping"]


SERVER = WEATHER.replace("from toollint import tool", "from fastmcp import FastMCP\nsky = FastMCP('sky')")
SERVER = SERVER.replace("@tool", "@sky.tool")


@pytest.mark.parametrize("settings", ["", 'severity.duplicate_names = "off"'])
@pytest.mark.parametrize(
    "files",
    [
        {"src/shop/a.py": WEATHER, "src/shop/b.py": WEATHER},
        {"src/shop/a.py": SERVER, "tools/saved.json": JSON_TOOL.replace("ping", "forecast")},
    ],
)
def test_a_name_that_cannot_be_looked_up_never_ships(tmp_path, files, settings):
    make_project(tmp_path, "hatchling", {**SHOP, **files}, settings=settings)
    assert CliRunner().invoke(main, ["validate", str(tmp_path), "--write-baseline"]).exit_code == 1
    verdict = validate_project(tmp_path)
    assert (verdict.contract, [each.check for each in verdict.report.errors]) == (None, ["duplicate_names"])


def test_two_servers_may_share_a_name(tmp_path):
    files = {"src/shop/a.py": SERVER, "src/shop/b.py": SERVER.replace("sky", "sea")}
    assert ("duplicate_names", "warning") in outcome(tmp_path, files)[1]


SHARED = '''
from mcp.server.mcpserver import MCPServer

def register(server, text):
    @server.tool(description=text)
    def forecast(city: str) -> str:
        """Forecast.

        Args:
            city: The name of a city.
        """

sky, sea = MCPServer("sky"), MCPServer("sea")
register(sky, "Forecast the weather.")
register(sea, "Forecast the weather.")
'''


def test_a_function_that_two_servers_list_is_reported_once(tmp_path):
    _, found = outcome(tmp_path, {"src/shop/a.py": SHARED})
    assert sorted(check for check, _ in found) == ["lost_documentation", "short_description"]
    CliRunner().invoke(main, ["validate", str(tmp_path), "--fix"])
    assert [each.check for each in validate_project(tmp_path).report.findings] == ["short_description"]


def test_a_function_that_two_servers_describe_differently_is_a_duplicate(tmp_path):
    code = SHARED.replace('sea, "Forecast the weather', 'sea, "Forecast the swell')
    assert ("duplicate_names", "warning") in outcome(tmp_path, {"src/shop/a.py": code})[1]
