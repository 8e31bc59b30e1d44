"""A script that starts a server, through a build, `verify` and a capture."""

import json
import zipfile

import pytest

from toollint.builds.pipeline import validate_project
from toollint.builds.verify import verify_wheel
from toollint.core.findings import Place
from toollint.runtime.contract import stored
from toollint.sources.python.capture.join import join
from toollint.sources.python.capture.stored import Capture, Listed
from toollint.sources.python.source import read_project

PROJECT = """[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "shop"
version = "1"
dependencies = ["fastmcp>=3,<4"]
scripts.shop = "shop:main"
"""
FILES = {
    "shop/__init__.py": """import os
from fastmcp import FastMCP
server = FastMCP("shop")
def main():
    if os.getenv("STOCK"):
        from . import stock
    server.run()
""",
    "shop/stock.py": "from shop import server\n@server.tool\ndef count_stock():\n    'Count the boxes on each shelf.'",
    "shop/old.py": "from shop import server\n@server.tool\ndef forecast():\n    'Calculate the rain for next week.'",
}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop").mkdir()
    for name, text in (FILES | {"pyproject.toml": PROJECT}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def faults(root, document, script="shop = shop:main"):
    with zipfile.ZipFile(root / "shop.whl", "w") as wheel:
        for name, text in FILES.items():
            wheel.writestr(name, text)
        wheel.writestr("shop/tools.json", stored.dumps(stored.new_document(document["tools"], document["scan"])))
        wheel.writestr("shop-1.dist-info/METADATA", "Name: shop\n")
        wheel.writestr("shop-1.dist-info/entry_points.txt", f"[console_scripts]\n{script}\n")
    return verify_wheel(root / "shop.whl").faults


def test_verify_starts_from_the_wheels_scripts(root):
    document = json.loads(validate_project(root).draft)
    assert document["scan"]["omitted"] == ["forecast"]
    assert faults(root, document) == []
    assert "'forecast', which the contract lacks" in str(faults(root, document, script=""))
    del document["tools"][0]["_meta"]["toollint"]["conditional"]
    assert "'count_stock' in shop/stock.py differs" in str(faults(root, document))


def test_verify_accepts_a_contract_as_0_2_wrote_it(root):
    (root / "pyproject.toml").write_text(PROJECT.partition("scripts")[0], encoding="utf-8")
    document = json.loads(validate_project(root).draft)
    del document["scan"]["scripts"]
    for tool in document["tools"]:
        tool["_meta"]["toollint"].pop("conditional", None)
    assert (len(document["tools"]), faults(root, document)) == (2, [])


@pytest.mark.parametrize(("listed", "omitted"), [(["count_stock", "forecast"], []), (["count_stock"], ["forecast"])])
def test_a_capture_that_lists_the_tool_settles_the_warning(root, listed, omitted):
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in listed]
    capture = Capture({"default": Listed("", "shop", kinds=("fastmcp",), tools=tools)}, {})
    joined = join(read_project(root).catalog, capture, (), lambda *_: Place("capture"))
    assert [entry.spec.name for entry in joined.entries] == listed
    assert joined.omitted == omitted == [name for finding in joined.findings for name in finding.tools]
