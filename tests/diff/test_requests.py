import json

import pytest
from click.testing import CliRunner

from toollint.cli import main


def describe(file, method="post", path="/beds", location="query", media="application/json", more=()):
    parameters = [{"name": name, "in": location, "schema": {"type": "string"}} for name in ("row", *more)]
    body = {"content": {media: {"schema": {"properties": {"crop": {"type": "string"}}}}}}
    operation = {"operationId": "sow", "parameters": parameters, "requestBody": body}
    file.write_text(json.dumps({"openapi": "3.1.0", "paths": {path: {method: operation}}}))
    return str(file)


@pytest.mark.parametrize("stored", [None, "contract", "mcp"])
@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"method": "put", "path": "/v2/plots"}, "from POST /beds to PUT /v2/plots"),
        ({"location": "header"}, "from the query parameter 'row' to the header 'row' in POST /beds"),
        ({"media": "multipart/form-data"}, "from application/json to multipart/form-data"),
        ({"media": "application/json; charset=utf-8", "more": ["depth"]}, None),
    ],
)
def test_a_changed_request_breaks(tmp_path, stored, change, said):
    old = describe(tmp_path / "old.json")
    if stored:
        (tmp_path / "old.json").write_text(CliRunner().invoke(main, ["export", old, "--to", stored]).stdout)
    result = CliRunner().invoke(main, ["diff", old, describe(tmp_path / "new.json", **change), "--format", "json"])
    assert [said in each["message"] for each in json.loads(result.stdout)["errors"]] == [True] * bool(said)
    assert (result.exit_code, "_meta" in result.stdout) == (int(bool(said)), False)
