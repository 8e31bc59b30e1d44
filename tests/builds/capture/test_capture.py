import json
import os
import zipfile

import pytest

from tests.builds.capture.servers import NAMES, capture, contract, edit, messages, shop, toollint
from tests.hooks.projects import BACKENDS, build, make_project, tree, write
from toollint.builds.pipeline import validate_project
from toollint.lint import RULES
from toollint.lint.rules.reported_by_capture import MANUALS

SERVER = "src/shop/server.py"
CAPTURE = "toollint-capture.json"


def marks(tool):
    return {key: value for key, value in tool["_meta"]["toollint"].items() if key != "toolset"}


def test_it_writes_one_file_and_always_the_same(tmp_path):
    root = shop(tmp_path)
    before = tree(root)
    assert "default: 3 tools" in capture(root)
    written = (root / CAPTURE).read_bytes()
    assert tree(root) == {**before, CAPTURE: written}
    assert str(tmp_path).encode() not in written
    assert "is up to date" in capture(root)
    (root / CAPTURE).unlink()
    capture(root)
    assert (root / CAPTURE).read_bytes() == written


def test_check_names_a_difference_and_writes_nothing(captured):
    capture(captured, "--check")
    edit(captured, SERVER, "number, limit", "code, limit")
    before = tree(captured)
    assert "shop_find_order: inputSchema.properties.code" in capture(captured, "--check", status=1)
    assert tree(captured) == before


def test_a_failed_run_leaves_the_old_file(captured):
    edit(captured, SERVER, '"parcels"', 'os.environ["SHOP_URL"]')
    before = tree(captured)
    output = capture(captured, status=2)
    assert "KeyError: 'SHOP_URL'" in output
    assert "[tool.toollint.capture.default]" in output
    assert tree(captured) == before


def test_several_scripts_need_a_profile(tmp_path):
    output = capture(shop(tmp_path, tables='admin = "shop.wire:serve"'), status=2)
    assert '[tool.toollint.capture.default]\nerror:     command = ["shop"]' in output


def test_a_profile_without_its_capture_is_an_error(tmp_path):
    root = shop(tmp_path, tables='[tool.toollint.capture.default]\ncommand = ["shop"]')
    assert [finding.check for finding in validate_project(root).report.errors] == ["stale_capture"]


def test_every_command_sees_the_builds_tools(captured, tmp_path):
    shipped = write(tmp_path, {"old.json": validate_project(captured).contract}) / "old.json"
    assert toollint("export", captured, "--to", "contract").stdout_bytes == shipped.read_bytes()
    assert toollint("diff", "--exact", shipped, captured).exit_code == 0
    assert "3 tools" in toollint("check", captured).output
    assert "3 tools" in toollint("check", captured / "src/shop").output
    edit(captured, SERVER, "number, limit", "code, limit")
    for command in (["export", captured, "--to", "mcp"], ["diff", shipped, captured], ["check", captured]):
        result = toollint(*command)
        assert (result.exit_code, "is stale" in result.output) == (1, True)


def test_profiles_give_conditional_tools_and_each_definition(tmp_path):
    root = shop(tmp_path, tables='[tool.toollint.capture.all]\n[tool.toollint.capture.few]\nenv = { SHOP_MOST = "2" }')
    edit(root, SERVER, '"parcels"', '"crates" if "SHOP_MOST" in os.environ else "parcels"')
    capture(root)
    assert [(tool["name"], marks(tool)) for tool in contract(root)] == [
        ("shop_find_order", {"conditional": True, "profiles": ["all"]}),
        ("refund", {"profiles": ["all", "few"]}),
        ("ping", {"conditional": True, "profiles": ["all"]}),
        ("shop_find_order", {"conditional": True, "profiles": ["few"]}),
    ]


@pytest.mark.parametrize(
    "text", ["Path.home()", "HERE", "__import__('datetime').date.today()", "hash('a')", "Path.cwd()"]
)
def test_text_that_depends_on_the_machine_or_the_run_varies(tmp_path, text):
    root = shop(tmp_path)
    edit(root, SERVER, '"parcels"', text)
    capture(root)
    assert [marks(tool) for tool in contract(root)] == [{"varies": ["/description"]}, {}, {}]
    assert os.sep + tmp_path.parts[1] + os.sep not in (root / CAPTURE).read_text()
    capture(root, "--check")


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_sdist_builds_the_same_wheel_and_refuses_a_patched_input(tmp_path, backend):
    root = shop(tmp_path / "shop", backend, tables='[tool.setuptools.package-data]\nshop = ["*.json"]')
    capture(root)
    wheel = build(root, backend)
    assert wheel.names() == NAMES
    assert "From a capture: 3 tools" in toollint("verify", wheel.artifact).output
    unpacked = build(root, backend, "sdist").unpacked(tmp_path)
    assert build(unpacked, backend).files["shop/tools.json"] == wheel.files["shop/tools.json"]
    edit(unpacked, "src/shop/spec.json", "ping", "pong")
    build(unpacked, backend).assert_refused("stale_capture", "spec.json has changed")


def test_a_data_file_that_the_backend_leaves_out_stops_the_build(tmp_path):
    root = shop(tmp_path / "shop", "setuptools")
    capture(root)
    build(root, "setuptools").assert_refused("unshipped_file", "src/shop/spec.json")


def test_a_module_beside_the_package_that_does_not_ship_is_an_error(tmp_path):
    root = shop(tmp_path)
    write(root, {"src/units.py": "UNIT = 'crates'"})
    edit(root, SERVER, 'UNIT = "parcels"', "from units import UNIT")
    capture(root)
    [message] = messages(root, "unshipped_file")
    assert "src/units.py" in message


@pytest.mark.parametrize(
    ("path", "change", "expected"),
    [
        ("shop/server.py", lambda data: data.replace(b"[number] * limit", b"None"), "✓"),
        ("shop/server.py", lambda data: data.replace(b"parcels", b"crates"), "shop/server.py has changed"),
        ("shop/plugins/swap.py", lambda data: b"", "shop/plugins has gained swap.py"),
        ("shop/spec.json", lambda data: None, "needed shop/spec.json, which the wheel lacks"),
    ],
)
def test_verify_holds_the_fingerprint_against_the_wheel(captured, tmp_path, path, change, expected):
    files = build(captured, "hatchling").files
    files[path] = change(files.get(path))
    with zipfile.ZipFile(wheel := tmp_path / "shop-1.0-py3-none-any.whl", "w") as archive:
        for name in (name for name in files if files[name] is not None):
            archive.writestr(name, files[name])
    result = toollint("verify", wheel)
    assert (expected in result.output, result.exit_code) == (True, 0 if expected == "✓" else 1)


def test_verify_names_the_inputs_that_a_wheel_cannot_hold(tmp_path):
    root = write(shop(tmp_path / "shop"), {"unit.txt": "crates"})
    edit(root, SERVER, '"parcels"', '(HERE / "../../unit.txt").read_text()')
    capture(root)
    assert "cannot hold them: unit.txt." in toollint("verify", build(root, "hatchling").artifact).output


def test_a_tool_that_the_scan_cannot_see_is_placed_where_the_package_names_it(captured, monkeypatch):
    monkeypatch.chdir(captured)
    places = {entry.spec.name: str(entry.place) for entry in validate_project(captured).report.entries}
    assert places["ping"] == "src/shop/spec.json:3"
    assert places["refund"].startswith(CAPTURE)


MCP_SERVER = '''\
import os
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")

@server.tool(description=os.environ.get("HELP", "Find an order from its number, and report where it is now."))
def find_order(number: str): ...

@server.tool()
def forecast():
    """Calculate tomorrow's rain, wind and temperature for the warehouse's own town."""

if os.environ.get("ADMIN"):
    @server.tool()
    def erase_stock():
        """Forget everything that the warehouse holds, before the yearly count begins."""
'''


def test_a_capture_settles_the_scan_which_gives_the_places(tmp_path, monkeypatch):
    monkeypatch.chdir(root := make_project(tmp_path, "hatchling", {"src/shop/__init__.py": MCP_SERVER}))
    assert messages(root, "unresolved")
    capture(root)
    verdict = validate_project(root)
    assert [(each.check, str(each.places[0])) for each in verdict.report.findings] == [
        ("missing_param_description", "src/shop/__init__.py:7"),
        ("unlisted_tool", "src/shop/__init__.py:15"),
    ]
    assert [marks(tool) for tool in json.loads(verdict.draft)["tools"]] == [
        {"file": "shop/__init__.py", "qualname": "find_order"},
        {"file": "shop/__init__.py", "qualname": "forecast"},
        {"file": "shop/__init__.py", "qualname": "erase_stock", "conditional": True},
    ]


def test_a_capture_corrects_a_server_that_rewrites_its_tools_and_settles_no_other(tmp_path):
    rewriting = 'server._tool_manager.get_tool("forecast").description = "Tell the weather of the coming five days."\n'
    other = MCP_SERVER.replace('"shop"', '"depot"').replace("find_order", "find_van").partition("@server.tool()")[0]
    files = {"src/shop/__init__.py": MCP_SERVER + rewriting, "src/shop/depot.py": other}
    root = make_project(tmp_path, "hatchling", files, tables='[tool.toollint.capture.default]\nobject = "shop:server"')
    capture(root)
    verdict = validate_project(root)
    document = json.loads(verdict.draft)
    assert [tool["description"][:8] for tool in document["tools"]] == ["Find an ", "Tell the"]
    assert document["scan"]["omitted"] == ["erase_stock"]
    doubts = [each.tools for each in verdict.report.findings if each.check in ("unresolved", "rewritten_tools")]
    assert doubts == [["find_van"]]


TWO_SERVERS = '''\
from mcp.server.mcpserver import MCPServer

def make(name):
    server = MCPServer(name)

    @server.tool()
    def forecast():
        """Calculate tomorrow's rain, wind and temperature for the warehouse's own town."""

    server._tool_manager.get_tool("forecast").description = "Tell the weather of the coming five days."
    return server

shop, depot = make("shop"), make("depot")
'''


def test_a_doubt_that_two_servers_share_is_printed_once(tmp_path):
    root = make_project(tmp_path, "hatchling", {"src/shop/__init__.py": TWO_SERVERS})
    for command in (["validate", root], ["export", root, "--to", "contract"]):
        assert toollint(*command).output.count("may change which tools are listed") == 1


def test_a_doubt_that_two_servers_share_stays_until_both_have_run(tmp_path):
    tables = '[tool.toollint.capture.default]\nobject = "shop:shop"'
    root = make_project(tmp_path, "hatchling", {"src/shop/__init__.py": TWO_SERVERS}, tables=tables)
    capture(root)
    report = validate_project(root).report
    assert [each.check for each in report.errors] == ["rewritten_tools"]
    assert any("defines 'forecast' for 'depot'" in each.message for each in report.findings)
    edit(root, "pyproject.toml", tables, f'{tables}\n[tool.toollint.capture.depot]\nobject = "shop:depot"')
    capture(root)
    assert not validate_project(root).report.errors


@pytest.mark.parametrize("verdict", ["Bad", "Good"])
@pytest.mark.parametrize("name", MANUALS)
def test_a_manuals_examples_do_as_it_says(name, verdict, tmp_path):
    settings, bad, good = (block.partition("\n")[2] for block in RULES[name].manual.split("```")[1::2])
    example = bad if verdict == "Bad" else good
    pyproject = '[build-system]\nbuild-backend = "hatchling.build"\n[project]\nname = "garden"\nversion = "1"\n'
    data = {"garden/pests.txt": "Count the pests.", "garden/beds.txt": "Count the beds."}
    module = good if name == "stale_capture" else example
    capture(write(tmp_path, {"pyproject.toml": pyproject + settings, "garden/__init__.py": module, **data}))
    assert bool(messages(write(tmp_path, {"garden/__init__.py": example}), name)) == (verdict == "Bad")
