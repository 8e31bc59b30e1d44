import json
import random
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.builds.capture.servers import FILES, NAMES, PLUGIN, capture, contract, edit, messages, shop, toollint
from tests.hooks.projects import build, tree, write
from toollint.builds.capture.update import update_capture
from toollint.core.errors import InputError

SERVER = "src/shop/server.py"
CAPTURE = "toollint-capture.json"


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        pytest.param(SERVER, "number, limit=5", "code, limit=5", SERVER, id="a signature"),
        pytest.param(SERVER, '@tool("shop_")', '@tool("store_")', SERVER, id="a decorator"),
        pytest.param(SERVER, "Find an order", "Trace an order", SERVER, id="a docstring"),
        pytest.param(SERVER, '"parcels"', '"crates"', SERVER, id="a constant"),
        pytest.param(SERVER, "street: str", "street: str\n    town: str", SERVER, id="a model"),
        pytest.param(SERVER, "on the receipt", "on the label", SERVER, id="a function that ran"),
        pytest.param("src/shop/spec.json", "ping", "pong", "src/shop/spec.json", id="a data file"),
        pytest.param("src/shop/plugins/swap.py", "", PLUGIN, "plugins has gained swap.py", id="a listed folder"),
        pytest.param("src/shop/closed.txt", "", "", "src/shop/closed.txt", id="a path that was missing"),
        pytest.param("pyproject.toml", "server:main", "wire:serve", "entry point", id="the script"),
        pytest.param("pyproject.toml", "[project.s", "[tool.toollint.capture.eu]\n[project.s", "'eu'", id="a profile"),
    ],
)
def test_a_change_that_the_run_could_see_makes_it_stale(captured, path, old, new, named):
    edit(captured, path, old, new)
    [message] = messages(captured, "stale_capture")
    assert named in message


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        pytest.param(SERVER, "[number] * limit", "None", id="a tool's body"),
        pytest.param(SERVER, '"unused"', '"idle"', id="a function that never ran"),
        pytest.param(SERVER, "def build():", "# Start here.\n\n\n\ndef build():  # Or here.", id="comments"),
        pytest.param("src/shop/unused.py", "1", "2", id="a module that was never imported"),
        pytest.param("pyproject.toml", '"1.0"', '"1.1"', id="the version"),
        pytest.param("src/shop/__init__.py", '"1.0"', '"1.1"', id="the version in a module"),
        pytest.param("src/shop/plugins/.DS_Store", "", "", id="litter"),
    ],
)
def test_any_other_change_leaves_it_fresh(captured, path, old, new):
    edit(captured, path, old, new)
    assert [tool["name"] for tool in contract(captured)] == NAMES


def test_it_is_fresh_after_a_crlf_checkout(captured):
    expected = contract(captured)
    write(captured, {path: data.replace(b"\n", b"\r\n") for path, data in tree(captured).items()})
    assert contract(captured) == expected


@pytest.mark.parametrize("name", ["python3.10", "python3.12", "python3.13"])
def test_another_python_writes_the_same_file(captured, name):
    python = shutil.which(name)
    if not python or subprocess.run([python, "-V"], capture_output=True, check=False).returncode:
        pytest.skip(f"{name} is not on PATH")
    expected = (captured / CAPTURE).read_bytes()
    (captured / CAPTURE).unlink()
    capture(captured, python=python)
    assert (captured / CAPTURE).read_bytes() == expected


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("from shop import __version__ as UNIT", "src/shop/__init__.py"),
        ("import importlib.metadata; UNIT = importlib.metadata.version('shop')", "pyproject.toml"),
    ],
)
def test_a_version_that_the_tools_show_is_an_input(tmp_path, source, path):
    root = shop(tmp_path)
    edit(root, SERVER, 'UNIT = "parcels"', source)
    capture(root)
    assert "its 1.0 are" in contract(root)[0]["description"]
    edit(root, path, '"1.0"', '"1.1"')
    assert messages(root, "stale_capture")


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_generated_version_module_counts_only_if_the_tools_show_it(tmp_path, is_shown):
    root = shop(tmp_path, tables='[tool.hatch.build.hooks.version]\npath = "src/shop/_version.py"')
    edit(
        root, SERVER, "FUNCTIONS = []", f"from shop._version import __version__{' as UNIT' * is_shown}\nFUNCTIONS = []"
    )
    capture(root)
    assert not (root / "src/shop/_version.py").exists()
    edit(root, "src/shop/_version.py", "", "__version__ = VERSION = '1.1'")
    edit(root, "pyproject.toml", '"1.0"', '"1.1"')
    assert bool(messages(root, "stale_capture")) == is_shown


def test_another_version_that_equals_the_packages_is_an_input(tmp_path):
    root = shop(tmp_path)
    edit(root, SERVER, 'UNIT = "parcels"', 'API_VERSION = "1.0"\nUNIT = "parcels" if API_VERSION < "2" else "crates"')
    capture(root)
    edit(root, SERVER, '"1.0"', '"2.0"')
    assert messages(root, "stale_capture")


def test_a_file_that_holds_only_the_version_may_change(tmp_path):
    root = write(shop(tmp_path), {"src/shop/VERSION": "1.0\n"})
    edit(root, SERVER, "FUNCTIONS = []", 'RELEASE = (HERE / "VERSION").read_text()\nFUNCTIONS = []')
    capture(root)
    edit(root, "src/shop/VERSION", "1.0", "1.1")
    assert contract(root)


def test_a_namespace_package_that_gains_an_init_is_stale(tmp_path):
    root = shop(tmp_path, files={**FILES, "src/shop/text/units.py": 'UNIT = "crates"'})
    edit(root, SERVER, 'UNIT = "parcels"', "from shop.text.units import UNIT")
    capture(root)
    assert toollint("verify", build(root, "hatchling").artifact).exit_code == 0
    write(root, {"src/shop/text/__init__.py": 'from . import units\nunits.UNIT = "boxes"'})
    [message] = messages(root, "stale_capture")
    assert "src/shop/text/__init__.py" in message


def test_an_edit_during_the_run_is_refused(tmp_path):
    def save_in_editor(step):
        if "again" in step:
            edit(root, SERVER, '"parcels"', '"crates"')

    root = shop(tmp_path)
    with pytest.raises(InputError, match=r"server\.py changed during the run"):
        update_capture(root, Path(sys.executable), save_in_editor, write=True)
    assert not (root / CAPTURE).exists()


def test_a_run_may_rewrite_a_file_that_it_read(tmp_path):
    root = shop(tmp_path)
    edit(root, SERVER, "FUNCTIONS = []", 'SPEC = HERE / "spec.json"\nSPEC.write_text(SPEC.read_text())\nFUNCTIONS = []')
    assert "3 tools" in capture(root)


def test_the_framework_that_ran_must_stay_admitted_and_another_locked_one_warns(tmp_path):
    root = shop(tmp_path)
    edit(root, SERVER, "FUNCTIONS = []", "import mcp\nFUNCTIONS = []")
    edit(root, "pyproject.toml", 'version = "1.0"', 'version = "1.0"\ndependencies = ["mcp>=1"]')
    capture(root)
    write(root, {"uv.lock": '[[package]]\nname = "mcp"\nversion = "1.9.0"'})
    assert contract(root)
    [warning] = messages(root, "incomplete_capture")
    assert f"ran mcp {version('mcp')}, but the lock file has 1.9.0" in warning
    edit(root, "pyproject.toml", "mcp>=1", "mcp<1.10")
    [error] = messages(root, "stale_capture")
    assert "mcp<1.10 does not admit" in error


@pytest.mark.parametrize("side", ["conflict", "ours", "theirs"])
def test_a_merge_of_two_captures_is_stale_and_is_overwritten(captured, tmp_path, side):
    base = shutil.copy(captured / CAPTURE, tmp_path / "base.json")
    other = shutil.copytree(captured, tmp_path / "other")
    edit(other, "src/shop/spec.json", "ping", "pong")
    edit(captured, SERVER, "Find an order", "Trace an order")
    for branch in (captured, other):
        capture(branch)
    edit(captured, "src/shop/spec.json", "ping", "pong")
    choice = [] if side == "conflict" else [f"--{side}"]
    subprocess.run(["git", "merge-file", *choice, captured / CAPTURE, base, other / CAPTURE], check=False)
    [message] = messages(captured, "stale_capture")
    assert "merge" in message
    capture(captured)
    assert contract(captured)[2]["name"] == "pong"


@pytest.mark.parametrize(
    "setting", ['severity = { stale_capture = "off" }', 'severity = { stale_capture = "warning" }', ""]
)
def test_nothing_turns_the_error_down(captured, setting):
    edit(captured, SERVER, '"parcels"', '"crates"  # toollint: ignore[stale_capture]')
    edit(captured, "pyproject.toml", "[tool.toollint]", f"[tool.toollint]\n{setting}")
    toollint("validate", captured, "--write-baseline")
    result = toollint("validate", captured)
    assert result.exit_code == (2 if setting else 1)
    assert "toollint capture" in result.output


def live_list(root):
    code = "import json, shop.server; print(json.dumps(shop.server.build()))"
    done = subprocess.run([sys.executable, "-SB", "-c", code], cwd=root / "src", capture_output=True, check=False)
    return json.loads(done.stdout) if done.returncode == 0 else None


def mutated(text, choose):
    lines = text.split("\n")
    at = choose.choice([index for index, line in enumerate(lines) if line.strip()])
    words = list(re.finditer(r"\w+|\S", lines[at]))
    word = choose.choice(words)
    replacement = choose.choice(["", "x", "0", word[0] * 2, choose.choice(words)[0], "# " + word[0]])
    if word[0].isidentifier() and choose.random() < 0.5:
        return re.sub(rf"\b{word[0]}\b", word[0] + "s", text)
    changed = [lines[at][: word.start()] + replacement + lines[at][word.end() :]]
    lines[at : at + 1] = choose.choice(
        [changed, changed, changed, [], [lines[at]] * 2, [lines[at].removeprefix("    ")]]
    )
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(2))
def test_no_random_edit_changes_the_live_list_and_passes(captured, seed):
    choose, listed, changed = random.Random(seed), live_list(captured), 0
    for _ in range(100):
        path = choose.choice([SERVER] * 4 + ["src/shop/plugins/refund.py", "src/shop/spec.json"])
        write(captured, {path: mutated(FILES[path], choose)})
        if (now := live_list(captured)) != listed:
            changed += now is not None
            # A syntax error in a body that never ran leaves the capture fresh, and is the scan's to report.
            assert messages(captured, "stale_capture") or (now is None and messages(captured, "unresolved"))
        write(captured, {path: FILES[path]})
    assert changed >= 5
