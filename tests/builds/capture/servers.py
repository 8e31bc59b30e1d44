"""A small project whose tools no scan can prove, and the commands that work on it."""

import json
import sys

from click.testing import CliRunner

from tests.hooks.projects import make_project
from toollint.builds.pipeline import validate_project
from toollint.cli import main

# It speaks MCP itself, because importing an SDK would take most of each test's time.
WIRE = """\
import json, sys

def serve(tools):
    for line in sys.stdin:
        request = json.loads(line)
        reply = {"error": {"code": -32601, "message": "No such method."}}
        if request["method"] == "initialize":
            about = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "shop", "version": "1"}}
            reply = {"result": {**about, "capabilities": {"tools": {}}}}
        if request["method"] == "tools/list":
            reply = {"result": {"tools": tools}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""
SERVER = '''\
import importlib, inspect, json, os, pkgutil
from dataclasses import dataclass, fields
from pathlib import Path

from shop import plugins
from shop.wire import serve

HERE = Path(__file__).parent
UNIT = "parcels"
FUNCTIONS = []


def tool(prefix):
    def register(function):
        FUNCTIONS.append((prefix + function.__name__, function))
        return function
    return register


@dataclass
class Address:
    street: str


@tool("shop_")
def find_order(number, limit=5):
    """Find an order from its number, and report where its {unit} are now."""
    return [number] * limit


def never_called():
    return "unused"


def describe(name, function):
    names = [*inspect.signature(function).parameters, *(each.name for each in fields(Address))]
    properties = {each: {"type": "string", "description": f"The {each} on the receipt."} for each in names}
    text = function.__doc__.format(unit=UNIT)
    return {"name": name, "description": text, "inputSchema": {"type": "object", "properties": properties}}


def build():
    for module in pkgutil.iter_modules(plugins.__path__):
        FUNCTIONS.append((module.name, importlib.import_module(f"shop.plugins.{module.name}").run))
    tools = [describe(*pair) for pair in FUNCTIONS] + json.loads((HERE / "spec.json").read_text())
    return [] if (HERE / "closed.txt").exists() else tools[: int(os.environ.get("SHOP_MOST", 99))]


def main():
    serve(build())
'''
PLUGIN = 'def run(amount):\n    """Pay the money for a returned item back to the customer."""\n    return amount\n'
SPEC = [{"name": "ping", "description": "Check that the warehouse answers in time.", "inputSchema": {"type": "object"}}]
FILES = {
    "src/shop/__init__.py": '__version__ = "1.0"\n',
    "src/shop/wire.py": WIRE,
    "src/shop/server.py": SERVER,
    "src/shop/unused.py": "VALUE = 1\n",
    "src/shop/spec.json": json.dumps(SPEC, indent=1),
    "src/shop/plugins/__init__.py": "",
    "src/shop/plugins/refund.py": PLUGIN,
}
SCRIPT = '[project.scripts]\nshop = "shop.server:main"\n'
NAMES = ["shop_find_order", "refund", "ping"]


def shop(root, backend="hatchling", files=FILES, tables=""):
    return make_project(root, backend, files, tables=SCRIPT + tables)


def toollint(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def capture(root, *options, python=sys.executable, status=0):
    result = toollint("capture", root, "--python", python, *options)
    assert result.exit_code == status, result.output
    return result.output


def edit(root, path, old, new):
    file = root / path
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")


def messages(root, check):
    return [finding.message for finding in validate_project(root).report.findings if finding.check == check]


def contract(root):
    verdict = validate_project(root)
    assert verdict.contract, [finding.message for finding in verdict.report.errors]
    return json.loads(verdict.contract)["tools"]
