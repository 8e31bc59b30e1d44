import pytest
from click.testing import CliRunner

from tests.builds.startup.projects import advised, findings, project, severities
from toollint.cli import main

RULE = "incompatible_framework"
SDK = "from mcp.server import Server\n"
FAST = "from fastmcp import FastMCP\n"


@pytest.mark.parametrize(
    ("code", "required", "expected"),
    [
        (SDK, ["mcp==1.2.0"], ["pydantic<2.14"]),
        (SDK, ["mcp>=1.6,<1.21.1", "pydantic[email]>=2.7,<3"], ["pydantic[email]>=2.7,<2.14"]),
        (SDK, ["mcp==1.9.0", "pydantic>2.13.1,!=2.14.0"], ["pydantic>2.13.1,!=2.14.0,<2.14"]),
        (FAST, ["fastmcp==2.12.5"], ["pydantic<2.14"]),  # It caps mcp at 1.16.
        (FAST + SDK, ["fastmcp==2.9.2"], ["pydantic<2.12"]),
        (FAST, ["fastmcp==2.14.1"], ["mcp<2"]),
        (FAST, ["fastmcp~=2.10.0"], ["pydantic<2.12", "mcp<2"]),
    ],
)
def test_a_release_that_its_dependency_breaks_gets_a_bound(tmp_path, code, required, expected):
    found = findings(project(tmp_path, code, *required), RULE)
    assert [(each.severity.value, advised(each)) for each in found] == [("error", each) for each in expected]
    CliRunner().invoke(main, ["validate", str(tmp_path), "--fix"])
    assert not findings(tmp_path, RULE)


@pytest.mark.parametrize(
    ("code", "required"),
    [
        (SDK, ["mcp==1.1.3"]),
        (SDK, ["mcp==1.21.1"]),
        (SDK, ["mcp>=1.6,<2"]),
        (SDK, ["mcp==1.9.0", "pydantic==2.11.*"]),
        (SDK, ["mcp==1.9.0", "pydantic~=2.13.1"]),
        (SDK, ["mcp==1.9.0", "pydantic @ https://example.invalid/pydantic.whl"]),
        (SDK, ["mcp==1.9.0", "smolagents"]),
        (SDK, ["fastmcp==2.8.1"]),
        (FAST, ["fastmcp==2.11.3"]),
        (FAST, ["fastmcp>=2,<3"]),
        ("", ["mcp==1.9.0"]),
    ],
)
def test_a_working_or_unknown_pair_passes(tmp_path, code, required):
    assert not findings(project(tmp_path, code, *required), RULE)


def test_no_bound_is_advised_that_the_requirements_rule_out(tmp_path):
    [finding] = findings(project(tmp_path, SDK, "mcp==1.9.0", "pydantic>=2.14.1"), RULE)
    assert (finding.remedy, finding.bound) == ("Require a newer mcp.", None)


@pytest.mark.parametrize(
    ("code", "expected"),
    [(f"def spare(): {SDK}", "warning"), (f"try: {SDK}except ImportError: pass", ""), (f"def main(): {SDK}", "error")],
)
def test_only_an_import_that_is_sure_to_run_is_an_error(tmp_path, code, expected):
    assert severities(project(tmp_path, code, "mcp==1.9.0"), RULE) == expected
