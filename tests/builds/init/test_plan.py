import itertools

import pytest
from click.testing import CliRunner

from toollint.builds.init import origin, plan_init
from toollint.cli import main
from toollint.core.backports import tomllib
from toollint.core.errors import InputError

HATCH = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
PROJECT = '[project]\nname = "demo"\nrequires-python = ">=3.11"\n'
COMMIT = "0123456789abcdef0123456789abcdef01234567"


def init(root, text=None, url=None):
    """Apply a plan, check that a second one is empty, and return the first."""
    if text is not None:
        (root / "pyproject.toml").write_bytes(text.encode())
    plan = plan_init(root, url)
    for path, data in plan.files.items():
        path.write_bytes(data)
    again = plan_init(root, url)
    assert (again.files, again.changes, again.warnings) == ({}, [], plan.warnings)
    return plan


def read(root, name="pyproject.toml"):
    return tomllib.loads((root / name).read_bytes().decode())


def requires(root):
    return read(root)["build-system"]["requires"]


@pytest.mark.parametrize(
    ("mark", "newline", "end"), list(itertools.product(["", "\ufeff"], ["\n", "\r\n"], ["", "\n", "\n\n"]))
)
def test_only_the_requirement_and_table_are_added(tmp_path, public_wheel, mark, newline, end):
    before = (
        "# Gezeiten, 潮汐\n[build-system]\nrequires = [\n    'hatchling',  # the backend\n{}]\n"
        f"build-backend   = 'hatchling.build'\n\n[tool.hatch.version]\npath = 'v.py'\n\n# About us\n{PROJECT}\n"
        "[tool.hatch.build.targets.wheel]\npackages = ['demo']\n# last words"
    )
    plan = init(tmp_path, mark + (before.format("") + end).replace("\n", newline))
    after = before.format(f'    "{public_wheel}",\n') + "\n\n[tool.hatch.build.hooks.toollint]\n"
    assert (tmp_path / "pyproject.toml").read_bytes() == after.replace("\n", newline).encode()
    assert plan.warnings == []


@pytest.mark.parametrize(
    "layout",
    [
        "[tool]\nhatch = {build = {packages = ['demo']}}\n",
        "[tool]\nhatch.build.packages = ['demo']\n",
        "[tool.hatch]\nbuild = {packages = ['demo']} # inline\n",
        "[tool.hatch]\nbuild = {packages = ['demo'], hooks.vcs = {}}\n",
        "[tool.hatch.build]\npackages = ['demo']\nhooks = {vcs = {}}\n[other]\n[tool.ruff]\n",
        "[tool.hatch.build.hooks.vcs]\n[other]\n[tool.hatch.build]\npackages = ['demo']\n",
    ],
)
def test_every_spelling_of_the_hatch_table_is_extended(tmp_path, layout):
    init(tmp_path, HATCH + layout)
    expected = tomllib.loads(layout)["tool"]
    expected["hatch"]["build"].setdefault("hooks", {})["toollint"] = {}
    assert read(tmp_path)["tool"] == expected


def test_the_hook_goes_in_hatch_toml_when_that_overrides_pyproject(tmp_path):
    (tmp_path / "hatch.toml").write_text("[build.targets.wheel]\npackages = ['demo']\n")
    init(tmp_path, HATCH)
    assert read(tmp_path, "hatch.toml")["build"]["hooks"] == {"toollint": {}}
    assert "tool" not in read(tmp_path)


def test_a_hatch_toml_of_environments_is_left_alone(tmp_path):
    (tmp_path / "hatch.toml").write_text("[envs.default]\n")
    assert list(init(tmp_path, HATCH).files) == [tmp_path / "pyproject.toml"]


@pytest.mark.parametrize(
    ("name", "text", "backend"),
    [
        ("setup.py", "setup(python_requires='>=3.12')", "setuptools.build_meta:__legacy__"),
        ("setup.cfg", "[options]\npython_requires = >=3.11\n", "setuptools.build_meta"),
        ("pyproject.toml", PROJECT, "setuptools.build_meta"),
    ],
)
def test_a_project_without_a_build_system_gets_setuptools(tmp_path, public_wheel, name, text, backend):
    (tmp_path / name).write_text(text)
    assert init(tmp_path).warnings == []
    assert read(tmp_path)["build-system"] == {"requires": ["setuptools>=64", public_wheel], "build-backend": backend}
    assert read(tmp_path)["tool"] == {"toollint": {}}


def test_existing_settings_are_kept(tmp_path, public_wheel):
    init(tmp_path, f"{PROJECT}[build-system]\nrequires = ['setuptools']\n[tool.toollint]\nthreshold = 0.9\n")
    assert read(tmp_path)["build-system"] == {"requires": ["setuptools", public_wheel]}
    assert read(tmp_path)["tool"] == {"toollint": {"threshold": 0.9}}


@pytest.mark.parametrize("bare", ["toollint", "toollint[build]>=0.1", "toollint-build", "Toollint_Build>=0.2"])
def test_a_name_that_would_not_resolve_to_us_is_replaced(tmp_path, public_wheel, bare):
    init(tmp_path, HATCH.replace('"hatchling"', f'"{bare}", "hatchling"'))
    assert requires(tmp_path) == [public_wheel, "hatchling"]


def test_the_projects_own_url_gives_way_only_to_an_explicit_one(tmp_path):
    own = "toollint-build[semantic] @ git+https://example.org/fork@v1"
    init(tmp_path, HATCH.replace('"hatchling"', f'"{own}"'))
    assert requires(tmp_path) == [own]
    init(tmp_path, url="git+https://example.org/fork@v2")
    assert requires(tmp_path) == [own.replace("v1", "v2")]


GIT = {"vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("url", "record", "expected", "warning"),
    [
        ("file://{}", {"dir_info": {}}, "file://{}", "only on this machine"),
        ("file://{}", {"dir_info": {"editable": True}}, "file://{}", "only on this machine"),
        ("file://{}/a%20b.whl", {"archive_info": {}}, "file://{}/a%20b.whl", "only on this machine"),
        ("file://{}", GIT, f"git+file://localhost{{}}@{COMMIT}", "only on this machine"),
        ("file://localhost{}", GIT, f"git+file://localhost{{}}@{COMMIT}", "only on this machine"),
        ("ssh://git@example.org/t.git", GIT, f"git+ssh://git@example.org/t.git@{COMMIT}", "needs a login"),
        (
            "https://example.org/t",
            {**GIT, "subdirectory": "x"},
            f"git+https://example.org/t@{COMMIT}#subdirectory=x",
            "",
        ),
    ],
)
def test_the_requirement_follows_how_we_were_installed(tmp_path, installed_from, url, record, expected, warning):
    (tmp_path / "a b.whl").touch()
    installed_from({"url": url.format(tmp_path), **record})
    plan = init(tmp_path, HATCH + PROJECT)
    assert requires(tmp_path) == ["hatchling", f"toollint-build @ {expected.format(tmp_path)}"]
    assert [warning in text for text in plan.warnings] == ([True] if warning else [])


def test_an_install_by_name_is_required_by_name_with_a_warning(tmp_path, installed_from):
    installed_from(None)
    (warning,) = init(tmp_path, HATCH + PROJECT).warnings
    assert requires(tmp_path) == ["hatchling", "toollint-build>=0.2.0"]
    assert "not on PyPI" in warning


def test_a_deleted_wheel_is_not_required(tmp_path, installed_from):
    installed_from({"url": (tmp_path / "gone.whl").as_uri(), "archive_info": {}})
    with pytest.raises(InputError, match=r"gone\.whl, which is gone.*--url"):
        init(tmp_path, HATCH)


@pytest.mark.parametrize(
    ("allowed", "warns"),
    [
        (">=3.10", True),
        ("~=3.9", True),
        (">3.10", True),
        ("", True),
        ("3", True),
        (">=3.11.4,<4", False),
        ("==3.12.*", False),
    ],
)
def test_a_python_that_cannot_run_the_hook_is_warned_of(tmp_path, allowed, warns):
    plan = init(tmp_path, HATCH + PROJECT.replace(">=3.11", allowed))
    assert ["requires-python" in warning for warning in plan.warnings] == ([True] if warns else [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.ruff]\n", "no setup.py"),
        (HATCH.replace("\n", "\r"), "ends in CR alone"),
        ("[project\n", r"pyproject\.toml: not valid TOML.*line 1"),
        (HATCH.replace("hatchling.build", "maturin"), "no hook for build-backend 'maturin'"),
        (HATCH.replace('["hatchling"]', '"hatchling"'), "must be a list of strings"),
        (HATCH.replace('"hatchling"', '"hatchling >"'), "correct this entry"),
        (HATCH.replace('"hatchling"', '"toollint", "toollint-build"'), "Remove toollint"),
        (HATCH + "[tool]\nhatch = 1\n", "`tool.hatch` must be a table"),
        (HATCH + "[tool.hatch.build.hooks]\ntoollint = true\n", "`tool.hatch.build.hooks.toollint` must be a table"),
    ],
)
def test_a_project_that_cannot_be_set_up_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        init(tmp_path, text)


@pytest.mark.parametrize(
    ("url", "prefix"),
    [
        ("https://example.org/t.git", "git+"),
        ("ssh://git@example.org/t.git@v2", "git+"),
        ("git+https://example.org/t.git", ""),
        ("https://example.org/t.git/raw/t.whl", ""),
    ],
)
def test_a_clone_address_becomes_a_git_requirement(tmp_path, url, prefix):
    init(tmp_path, HATCH, url)
    assert read(tmp_path)["build-system"]["requires"][-1] == f"toollint-build @ {prefix}{url}"


@pytest.mark.parametrize("url", ["../clone", "git@example.org:t.git", "C:\\wheels\\t.whl"])
def test_a_path_is_no_url(tmp_path, url):
    with pytest.raises(InputError, match="is not a URL"):
        init(tmp_path, HATCH, url)


@pytest.mark.parametrize(("dependencies", "noted"), [("[]", True), ("['toollint-build']", False)])
def test_importing_us_without_depending_on_us_is_noted(tmp_path, monkeypatch, dependencies, noted):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "__init__.py").write_text("\nfrom toollint import tool\n")
    plan = init(tmp_path, f"{HATCH}{PROJECT}dependencies = {dependencies}\n")
    assert [note.startswith("demo/__init__.py:2 imports toollint") for note in plan.notes] == ([True] if noted else [])


def test_the_command_writes_the_file_and_reports_on_stderr(tmp_path):
    (tmp_path / "setup.py").write_text("raise SystemExit('never run')")
    result = CliRunner().invoke(main, ["init", str(tmp_path), "--url", "file:///wheels/t.whl"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert "added [tool.toollint]\nwarning: file:///wheels/t.whl exists only on this machine" in result.stderr
    assert requires(tmp_path) == ["setuptools>=64", "toollint-build @ file:///wheels/t.whl"]


def test_a_refusal_leaves_the_file_as_it_was(tmp_path):
    (tmp_path / "pyproject.toml").write_text(text := HATCH + "[tool]\nhatch = 1\n")
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 2
    assert (tmp_path / "pyproject.toml").read_text() == text


@pytest.mark.parametrize(
    "array", ['["hatchling"\n# why\n]', '[\n  "hatchling"  # a\n  # b\n\n]', '[ # a\n"hatchling"\n#b\n,]']
)
def test_an_array_may_end_in_comments(tmp_path, public_wheel, array):
    init(tmp_path, HATCH.replace('["hatchling"]', array) + PROJECT)
    assert sorted(requires(tmp_path)) == ["hatchling", public_wheel]
    assert (tmp_path / "pyproject.toml").read_text().count("#") == array.count("#")


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        ('[tool.uv.workspace]\nmembers = ["libs/*"]', "toollint init .*libs/till"),
        ("[tool.uv]\npackage = false", "no package"),
        ("", "cannot choose among data, libs"),
    ],
)
def test_a_folder_that_is_no_package_gets_no_backend(tmp_path, tables, reason):
    (tmp_path / "data").mkdir()
    (tmp_path / "libs/till").mkdir(parents=True)
    (tmp_path / "libs/till/pyproject.toml").write_text(PROJECT)
    with pytest.raises(InputError, match=reason):
        init(tmp_path, PROJECT + tables)


@pytest.mark.parametrize(
    ("pin", "count"), [("==1.9", 1), ("<1.21", 1), ("~=1.20.0", 1), ("==1.*", 0), (">1.30,<2", 0), ("", 0)]
)
def test_a_pin_that_the_hook_cannot_live_with_is_a_warning(tmp_path, pin, count):
    with (origin.installed().locate_file("toollint_build-0.2.0.dist-info/METADATA")).open("a") as metadata:
        metadata.write("Requires-Dist: hatchling>=1.21\n")
    assert len(init(tmp_path, HATCH.replace('"hatchling"', f'"Hatchling{pin}"') + PROJECT).warnings) == count


def test_toml_1_1_is_read_and_kept(tmp_path):
    newer = "[tool.other]\nsizes = {\n  small = 1,\n}\n"
    init(tmp_path, '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n' + PROJECT + newer)
    text = (tmp_path / "pyproject.toml").read_text()
    assert (newer in text, "toollint.backend" in text) == (True, True)
