"""Exports against the request types of the providers' own SDKs: `nox -s exports`."""

import pytest

from toollint import ToolSpec
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools

pytestmark = pytest.mark.slow
for sdk in ("anthropic", "botocore", "google.genai", "mcp", "openai"):
    pytest.importorskip(sdk)

from benchmarks.exports import schema_accepted  # noqa: E402

POT = {"type": "object", "properties": {"litres": {"enum": [1, 5]}, "glazed": {"type": "boolean"}}}
ORDER = {"properties": {"pots": {"type": "array", "items": {"$ref": "#/$defs/Pot"}}}, "$defs": {"Pot": POT}}
TOOLS = [
    ToolSpec("pots.order", "Order pots.", ORDER, {"readOnlyHint": False}, toolset="shed"),
    ToolSpec("count_snails", "", {"type": "object"}),
]


@pytest.mark.parametrize("target", EXPORT_TARGETS)
@pytest.mark.parametrize("spec", TOOLS, ids=lambda spec: spec.name)
def test_the_sdk_takes_the_export(target, spec):
    (entry,) = export_tools([spec], target).tools
    schema = schema_accepted(target, entry)
    assert schema["type"] == "object"
    assert list(schema.get("properties", ())) == list(spec.input_schema.get("properties", ()))


@pytest.mark.parametrize("target", EXPORT_TARGETS)
def test_the_sdk_rejects_another_providers_shape(target):
    (entry,) = export_tools(TOOLS, "gemini" if target == "bedrock" else "bedrock").tools[:1]
    with pytest.raises(Exception, match=r"(?i)validation"):
        schema_accepted(target, entry)
