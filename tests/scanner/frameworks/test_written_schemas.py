"""Strands, smolagents and Semantic Kernel, without those frameworks installed."""

import pytest

from tests.frameworks.harness import scan
from toollint.lint.metaschema import faults

STRANDS = "from typing import Annotated\nfrom pydantic import Field\nfrom strands import ToolContext, tool\n"
SMOLAGENTS = "from typing import Any\nfrom smolagents import Tool, tool\n"
KERNEL = "from typing import Annotated\nfrom pydantic import Field\n"
KERNEL += "from semantic_kernel.functions import kernel_function\n"


def test_strands_filler_is_not_the_authors_text():
    (entry,) = scan(STRANDS + "@tool\ndef dig(depth: int, width: Annotated[int, 'In cm.']): ...").entries
    assert (entry.spec.description, entry.authoring.own_description) == ("dig", "")
    assert entry.authoring.filler_parameters == {"depth"}


def test_a_tool_spec_that_is_handed_on_is_one_tool():
    source = """
        from strands.tools.tools import PythonAgentTool
        TOOL_SPEC = {"name": "dig", "description": "Dig.", "inputSchema": {"json": {"type": "object"}}}
        dig = PythonAgentTool("dig", TOOL_SPEC, print)
    """
    assert [entry.spec.name for entry in scan(source).entries] == ["dig"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (STRANDS + "@tool\ndef dig(depth: Annotated[int, Field(gt=1)]): ...", "`Field` inside `Annotated`"),
        (STRANDS + "@tool\ndef dig(given: ToolContext): ...", "is a `ToolContext`"),
        (SMOLAGENTS + "@tool\ndef dig(depth: int) -> str:\n    'Dig.'", "`depth` has no entry"),
        (SMOLAGENTS + "@tool\ndef dig() -> str: ...", "no docstring"),
        (KERNEL + "class Bed:\n    next: 'Bed'\n@kernel_function\ndef dig(bed: Bed): ...", "too"),
    ],
)
def test_what_the_framework_rejects_is_reported(source, cause):
    (finding,) = scan(source).findings
    assert finding.tools == ["dig"]
    assert cause in finding.message


@pytest.mark.parametrize(("inner", "is_valid"), [("audio", True), ("any", True), ("str", False)])
def test_only_the_types_of_smolagents_are_excused(inner, is_valid):
    inputs = {"songs": {"type": "array", "description": "Songs.", "items": {"type": inner}}}
    (entry,) = scan(SMOLAGENTS + f"class A(Tool):\n    name = description = 'a'\n    inputs = {inputs}").entries
    assert entry.spec.input_schema["properties"] == inputs
    assert (not list(faults(entry.authoring.standard_schema))) == is_valid


def test_semantic_kernel_loses_fields_and_strings_inside_unions():
    parameters = "a: Annotated[int, 'A.'] | None, b: Annotated[int, 'B.'], c: int = Field(description='C.')"
    (entry,) = scan(KERNEL + f"@kernel_function\ndef dig({parameters}): ...").entries
    assert [each.parameter for each in entry.authoring.lost] == ["a", "c"]
