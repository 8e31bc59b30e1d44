"""JSON definitions beside a scan: what they settle, and when they are refused."""

import json
from dataclasses import replace

import pytest

from tests.hooks.projects import make_project, write
from tests.scanner.packages import PING, SERVER, scan
from toollint.builds import sdist
from toollint.builds.backends.hatch_files import predicted_shipment
from toollint.builds.pipeline import validate_project
from toollint.runtime.contract import stored
from toollint.sources.python.stand_ins import with_json_definitions

FIND = '''
import os, other
from typing import Literal
from pydantic import BaseModel

class Author(BaseModel):
    name: str
    mentor: "Author | None" = None

@mcp.tool
def find(
    shelf: other.Shelf,
    authors: list[Author],
    order: Literal["new", "old"] = "new",
    words: str | None = None,
    limit: int = int(os.environ["LIMIT"]),
):
    """Find the books on one shelf of the library."""
'''
PROPERTIES = {
    "shelf": {"type": "integer"},
    "authors": {"type": "array"},
    "order": {"enum": ["old", "new"]},
    "words": {"type": "string", "maxLength": 80, "description": "Words to look for."},
    "limit": {"type": "integer", "default": 10},
}
AUTHOR = {"type": "object", "properties": {"name": {"type": "string"}, "mentor": {"type": "object"}}}
EXPORTED = {"_meta": {"toollint": {"captured": True}}}


def stand_in(description=None, required=("shelf", "authors"), **changes):
    properties = {name: schema for name, schema in (PROPERTIES | changes).items() if schema is not None}
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": "find", "description": description, "inputSchema": schema}


def joined(root, scanned, document):
    write(root, {"tools/a.json": json.dumps(document), "pyproject.toml": ""})
    return with_json_definitions(scanned, root, for_build=True)


@pytest.mark.parametrize(
    "tool",
    [
        stand_in(),
        stand_in("Find the books on one\nshelf of the library."),
        stand_in(words={"type": ["string", "null"], "default": None}),
        stand_in(authors={"type": "array", "items": AUTHOR | {"required": ["name"]}}),
    ],
)
def test_a_stand_in_that_agrees_settles_the_doubt(tmp_path, tool):
    catalog = joined(tmp_path, scan(SERVER, FIND), tool)
    assert (catalog.findings, catalog.doubts, catalog.notices) == ([], [], [])
    assert [(entry.spec.name, entry.spec.toolset) for entry in catalog.entries] == [("find", "shop")]


@pytest.mark.parametrize(
    ("tool", "phrase"),
    [
        (stand_in(words=None), "the code has the parameter `words`, which the JSON lacks"),
        (stand_in(title={}), "the JSON has the parameter `title`, which the code lacks"),
        (stand_in(required=["authors"]), "`shelf` is required in the code and optional in the JSON"),
        (stand_in(limit={"type": "string"}), "the type of `limit` is integer in the code and string in the JSON"),
        (stand_in(limit=True), "the type of `limit` is integer in the code and unrestricted"),
        (stand_in(order={"enum": ["new"]}), '`order` is "new" or "old" in the code and "new" in the JSON'),
        (stand_in(order={"enum": ["new", "old"], "default": "old"}), 'the default of `order` is "new" in the code'),
        (stand_in(authors={"type": "array", "items": AUTHOR}), "`authors[].name` is required in the code"),
        (stand_in("Find the books on one shelf of the shop."), "'... one shelf of the library.' in the code"),
    ],
)
def test_a_stand_in_that_disagrees_is_an_error_at_both_places(tmp_path, tool, phrase):
    catalog = joined(tmp_path, scan(SERVER, FIND), tool)
    [finding] = catalog.findings
    assert phrase in finding.message
    assert (finding.check, finding.tools, catalog.entries) == ("unresolved", ["find"], [])
    assert [file.rpartition("/")[2] for file in finding.files] == ["a.json", "server.py"]
    assert catalog.doubts[0].finding is finding


def test_a_definition_that_the_capture_has_must_go(tmp_path):
    scanned = scan(SERVER, "@mcp.tool\n", PING)
    scanned.entries = [replace(entry, is_captured=True) for entry in scanned.entries]
    catalog = joined(tmp_path, scanned, {"name": "ping"})
    assert [finding.remedy[:18] for finding in catalog.findings] == ["Delete 'ping' from"]
    assert catalog.entries == scanned.entries


@pytest.mark.parametrize(
    ("toolset", "settings", "errors", "notices"),
    [("shop", {}, 1, 0), (None, {}, 0, 1), ("web", {}, 0, 0), ("shop", {"omit": ("pong",)}, 0, 0)],
)
def test_a_definition_of_a_tool_that_no_server_has(tmp_path, toolset, settings, errors, notices):
    scanned = scan(SERVER, "@mcp.tool\n", PING, "@mcp.tool\ndef pong(): ...", settings=settings)
    catalog = joined(tmp_path, scanned, {"name": "gone", "_meta": {"toollint": {"toolset": toolset}}})
    assert (len(catalog.findings), len(catalog.notices)) == (errors, notices)


@pytest.mark.parametrize(
    ("change", "is_reused"),
    [
        ({}, True),
        ({"src/shop/_version.py": "commit = None"}, True),
        ({"src/shop/more.py": "from shop import mcp\n@mcp.tool\ndef pong(): ..."}, False),
        ({"tools/served.json": json.dumps({"tools": [stand_in("Other.")]} | EXPORTED)}, False),
    ],
)
def test_an_sdist_that_holds_an_export_builds_from_its_record(tmp_path, change, is_reused):
    tool = stand_in("Find the books on one shelf of the library.")
    files = {"src/shop/__init__.py": f"{SERVER}@mcp.tool\n{PING}{FIND}", "tools/served.json": json.dumps([tool])}
    make_project(tmp_path, "hatchling", files)
    contract = validate_project(tmp_path).draft.decode()
    copies = [{**stored.loads(contract, "")["tools"][0], "_meta": {}}, tool]
    write(tmp_path, {"tools/served.json": json.dumps({"tools": copies} | EXPORTED)})
    assert any(error.remedy.startswith("Delete") for error in validate_project(tmp_path).report.errors)
    record = sdist.Record("shop/tools.json", contract, sdist.input_hashes(predicted_shipment(tmp_path)))
    write(tmp_path, {sdist.RECORD_NAME: record.dumps(), "PKG-INFO": "Name: shop\nVersion: 1.0"} | change)
    assert (validate_project(tmp_path).contract == contract.encode()) is is_reused
