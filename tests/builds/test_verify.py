"""`toollint verify` on a real wheel, and on altered copies of it."""

import json
import zipfile

import pytest
from click.testing import CliRunner

from tests.hooks.projects import FIND_ORDER, JSON_TOOL, SHOP, UNDESCRIBED, WEATHER, build, make_project
from toollint.cli import main
from toollint.runtime.contract import stored

CONTRACT = "shop/tools.json"
SERVER = '''\
from fastmcp import FastMCP
from elsewhere import Odd

server = FastMCP("stock")

@server.tool
def count_stock() -> list[int]:
    """Count the boxes on each shelf of the storeroom."""

@server.tool
def ping(odd: Odd) -> str: ...
'''


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    sources = {
        "src/shop/server.py": SERVER,
        "src/shop/weather.py": WEATHER,
        "src/shop/draft.py": UNDESCRIBED,
        "tools/ping.json": json.dumps(
            [json.loads(JSON_TOOL)[0] | {"parameters": [{"name": "odd", "description": "Any."}]}]
        ),
        "uv.lock": '[[package]]\nname = "fastmcp"\nversion = "2.9.0"\n',
    }
    settings = 'omit = ["forecast"]\nexclude = ["shop/draft.py"]'
    root = make_project(tmp_path_factory.mktemp("verify") / "shop", "hatchling", SHOP | sources, settings=settings)
    return build(root, "hatchling").files


@pytest.fixture
def verify(tmp_path, files):
    def run(changes):
        with zipfile.ZipFile(tmp_path / "shop.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
            for name, data in (files | changes).items():
                if data is not None:
                    wheel.writestr(name, data)
        result = CliRunner().invoke(main, ["verify", str(tmp_path / "shop.whl")])
        assert "Traceback" not in result.output
        return result.exit_code, result.output

    return run


def test_the_wheel_alone_is_enough(verify, files):
    assert json.loads(files[CONTRACT])["scan"]["frameworks"] == {"fastmcp": "2.9.0"}
    status, output = verify({})
    assert status == 0, output
    assert "3 tools" in output
    assert "only by hash: ping" in output


@pytest.mark.parametrize("is_from_0_2", [True, False])
def test_only_a_contract_from_0_2_may_lack_a_markers_output_schema(verify, files, is_from_0_2):
    document = json.loads(files[CONTRACT])
    assert next(each for each in document["tools"] if each["name"] == "find_order").pop("outputSchema")
    if is_from_0_2:
        del document["scan"]["scripts"]
    record = next(name for name in files if name.endswith("/RECORD"))
    status, output = verify(
        {CONTRACT: stored.dumps(stored.new_document(document["tools"], document["scan"])), record: ""}
    )
    assert (status == 0, "outputSchema" in output) == (is_from_0_2, not is_from_0_2), output


def test_other_files_of_the_same_name_do_not_count(verify):
    foreign = stored.dumps(stored.new_document([{"name": "other", "inputSchema": {}}], {}))
    assert verify({"shop/data/tools.json": "[1]", "shop/vendor/tools.json": foreign})[0] == 0


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({CONTRACT: None}, "absent"),
        ({CONTRACT: "[]"}, "absent"),
        ({"shop/server.py": SERVER.replace("odd:", "even:")}, "stale: the JSON definition of 'ping' disagrees"),
        ({"shop/orders.py": FIND_ORDER.replace("limit", "most")}, "inputSchema (limit, most)"),
        ({"shop/orders.py": FIND_ORDER.replace("parcel", "box")}, "in description"),
        ({"shop/orders.py": None}, "has 'find_order', which the code does not define"),
        ({"shop/new.py": UNDESCRIBED}, "defines 'refund', which the contract lacks"),
        ({"shop/orders.py": FIND_ORDER + "def ("}, "unresolved"),
        ({"shop/weather.py": None}, "'forecast' to omit"),
    ],
)
def test_an_absent_or_stale_contract_fails(verify, changes, phrase):
    status, output = verify(changes)
    assert (status, phrase in output) == (1, True), output


@pytest.mark.parametrize(("python", "is_refused"), [(">=3.11", True), (">=3.12", False)])
def test_the_wheels_own_requires_python_decides_a_refusal(verify, files, python, is_refused):
    metadata = next(name for name in files if name.endswith("/METADATA"))
    typed = f"from typing import TypedDict\nclass Box(TypedDict):\n    size: int\n{SERVER}"
    changes = {
        metadata: f"Name: shop\nRequires-Python: {python}\n",
        "shop/server.py": typed.replace("Odd)", "Odd, b: Box)"),
    }
    assert ("refused_signature" in verify(changes)[1]) == is_refused


def test_an_edit_fails_even_with_a_new_digest(verify, files):
    edited = files[CONTRACT].replace(b"parcel", b"box")
    assert "do not match its digest" in verify({CONTRACT: edited})[1]
    assert "not valid JSON" in verify({CONTRACT: edited[:300]})[1]
    document = json.loads(edited)
    for scan, phrase in ((document["scan"], "in description"), (None, "lacks the record")):
        status, output = verify({CONTRACT: json.dumps(stored.new_document(document["tools"], scan))})
        assert (status, phrase in output, "RECORD" in output) == (1, True, True), output


@pytest.mark.parametrize("name", ["../x.py", "/x.txt", "shop/../../x.so", "C:/x.txt", "..\\x.pth", "\\x.txt"])
def test_a_path_that_escapes_is_refused(verify, name):
    status, output = verify({name: ""})
    assert (status, "leads out" in output) == (2, True)


@pytest.mark.parametrize(("name", "mebibytes"), [("shop/big.py", 5), ("shop/big.bin", 65)])
def test_a_zip_bomb_is_refused(verify, name, mebibytes):
    status, output = verify({name: b"\n" * mebibytes * 2**20})
    assert (status, "zip bomb" in output) == (2, True)


def test_a_build_that_skipped_the_hook_is_caught(tmp_path):
    wheel = build(make_project(tmp_path / "shop", "hatchling"), "hatchling", HATCH_BUILD_NO_HOOKS="true").artifact
    result = CliRunner().invoke(main, ["verify", str(wheel)])
    assert (result.exit_code, "HATCH_BUILD_NO_HOOKS" in result.output) == (1, True)
