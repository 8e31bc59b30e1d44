"""Each refusal that the scan reports is one that the installed framework makes, and its remedy works."""

import importlib.metadata
import sys
import traceback
import types

import pytest

from tests.frameworks.harness import installed_versions
from tests.scanner.refusals import REFUSALS, scan

_DISTRIBUTIONS = {
    "langchain": "langchain-core",
    "llama-index": "llama-index-core",
    "pydantic-ai": "pydantic-ai-slim",
    "strands": "strands-agents",
}


def _is_installed(framework):
    name, major = ("mcp", framework[-1]) if framework.startswith("mcp") else (framework, "")
    found = importlib.metadata.distributions(name=_DISTRIBUTIONS.get(name, name))
    return any(each.version.startswith(major) for each in found)


def _failure(framework, text, path, monkeypatch):
    """Register the tool and, where a framework fails only later, use it. Describe any error."""
    monkeypatch.setitem(sys.modules, "garden", garden := types.ModuleType("garden"))
    path.write_text(text, encoding="utf-8")  # smolagents reads a function's source.
    try:
        exec(compile(text, path, "exec"), vars(garden))
        if framework == "langchain":
            from langchain_core.utils.function_calling import convert_to_openai_tool

            sent = convert_to_openai_tool(garden.dig)["function"]["parameters"]["properties"]
            if all(each.get("type") == "integer" or name.startswith("v__") for name, each in sent.items()):
                garden.dig.invoke({name.removeprefix("v__"): 1 for name in sent})
        elif framework == "crewai":
            garden.dig.args_schema.model_json_schema()
        elif framework == "llama-index":
            garden.dig.metadata.to_openai_tool()
    except Exception as error:
        return f"{traceback.format_exc()}{type(error).__mro__}"
    return None


@pytest.mark.parametrize("case", REFUSALS, ids=lambda case: f"{case.framework}-{case.said}")
def test_the_scan_refuses_what_the_framework_does(case, tmp_path, monkeypatch):
    if not _is_installed(case.framework):
        pytest.skip(f"needs {case.framework}")
    python, versions = ">={}.{}".format(*sys.version_info), installed_versions()
    failure = _failure(case.framework, case.refused, tmp_path / "refused.py", monkeypatch)
    findings = [
        each for each in scan(case.refused, python, locked=versions).findings if each.check != "unresolved_output"
    ]
    # Some cases are sound on a newer Python or an older framework.
    assert [each.check for each in findings] == (["refused_signature"] if failure else []), failure
    for finding in findings:
        raised = finding.message.rpartition("so it raises ")[2].rstrip(".").split()
        assert raised[0] == "Pydantic's" or any(word in failure for word in raised if word[0].isupper()), failure
    assert _failure(case.framework, case.mended, tmp_path / "mended.py", monkeypatch) is None
