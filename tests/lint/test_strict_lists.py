import json

import pytest
from click.testing import CliRunner

from toollint.cli import main

SCHEMA = {"type": "object", "properties": {"weights": {"type": "object", "additionalProperties": {"type": "number"}}}}


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("key", "target"), [("parameters", "openai-strict"), ("input_schema", "anthropic-strict")])
def test_a_tool_that_asks_for_a_strict_mode_is_held_to_it(key, target, strict):
    tool = {"name": "weigh", "description": "Record each crop's weight.", key: SCHEMA, "strict": strict}
    result = CliRunner().invoke(main, ["check", "-", "--format", "json"], input=json.dumps([tool]))
    errors = json.loads(result.stdout)["errors"]
    assert [(each["check"], target in each["message"]) for each in errors] == [("open_object", True)] * strict
