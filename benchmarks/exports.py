"""Export every tool in a folder of MCP tool lists, and check each against the request types of the official SDKs.

Usage: python benchmarks/exports.py FOLDER [--reasons]
Needs: anthropic, botocore, google-genai, mcp and openai. Nothing is sent anywhere.
"""

import argparse
import json
import sys
import time
from functools import cache
from pathlib import Path

import anthropic.types
import botocore.session
import botocore.validate
import google.genai.types
import mcp.types
import openai.types.chat
import openai.types.responses
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter

from toollint import ToolSpec
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools

TYPED_DICTS = {
    "openai": TypeAdapter(openai.types.chat.ChatCompletionFunctionToolParam),
    "openai-responses": TypeAdapter(openai.types.responses.FunctionToolParam),
    "anthropic": TypeAdapter(anthropic.types.ToolParam),
}


@cache
def converse_request():
    return botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape


def schema_accepted(target, entry):
    """Return the input schema as the target's SDK read it. Raise if the SDK rejects the entry or loses a part of it."""
    api = target.removesuffix("-strict")
    if api == "bedrock":
        botocore.validate.validate_parameters({"modelId": "any", "toolConfig": {"tools": [entry]}}, converse_request())
        return entry["toolSpec"]["inputSchema"]["json"]
    if api in TYPED_DICTS:
        read = TYPED_DICTS[api].validate_python(entry, strict=True)
    else:
        model = mcp.types.Tool if api == "mcp" else google.genai.types.Tool
        read = model.model_validate(entry).model_dump(mode="json", by_alias=True, exclude_unset=True)
    declaration, sent = (each.get("function") or each.get("functionDeclarations", [each])[0] for each in (read, entry))
    if lost := sent.keys() - declaration.keys():
        raise ValueError(f"The SDK does not know {sorted(lost)}")
    keys = ("inputSchema", "input_schema", "parameters", "parametersJsonSchema")
    return next(declaration[key] for key in keys if key in declaration)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reasons", action="store_true", help="print why each refused tool was refused")
    options = parser.parse_args()
    lists = [json.loads(path.read_bytes())["tools"] for path in sorted(options.folder.glob("*.json"))]
    specs = [ToolSpec.from_mcp(entry) for tools in lists for entry in tools]
    if not specs:
        parser.error(f"{options.folder} holds no tool lists")
    print(f"{len(specs)} tools in {len(lists)} lists\n")
    print("| Target | Accepted | Refused with a reason | Rejected by the SDK | ms per tool |\n" + "| --- " * 5 + "|")
    failures = 0
    for target in EXPORT_TARGETS:
        start = time.perf_counter()
        exports = [export_tools([spec], target) for spec in specs]
        pace = (time.perf_counter() - start) * 1000 / len(specs)
        accepted = rejected = 0
        for spec, export in zip(specs, exports, strict=True):
            for entry in export.tools:
                try:
                    schema = schema_accepted(target, entry)
                    # The SDKs take any mapping as a schema. An MCP export passes a framework's own types through.
                    if target != "mcp":
                        check_schema(json.dumps(schema))
                    accepted += 1
                except Exception as error:
                    rejected += 1
                    print(f"{target}: {spec.name}: {error}", file=sys.stderr)
            for refusal in export.refusals if options.reasons else ():
                print(f"{target}: {refusal}", file=sys.stderr)
        refused = sum(bool(refusal.reasons) for export in exports for refusal in export.refusals)
        failures += len(specs) - accepted - refused
        print(f"| `{target}` | {accepted} | {refused} | {rejected} | {pace:.2f} |")
    return 1 if failures else 0


@cache
def check_schema(text):
    Draft202012Validator.check_schema(json.loads(text))


if __name__ == "__main__":
    sys.exit(main())
