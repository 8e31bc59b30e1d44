import zipfile

import pytest

from tests.builds.startup.projects import findings, project, severities
from tests.hooks.projects import build, write
from toollint.builds import gate, pipeline
from toollint.builds.backends.hatch_files import predicted_shipment
from toollint.builds.startup import check
from toollint.builds.verify import verify_wheel

LEFT_OUT = {"jobs/__init__.py": "", "jobs/sowing.py": ""}
EXCLUDE = '[tool.hatch.build.targets.wheel]\nexclude = ["jobs"]'


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import os, shop.jobs.sowing as sowing", "error"),
        ("from shop.jobs import sowing", "error"),
        ("from . import weather, jobs", "error"),
        ("from .jobs.sowing import *", "error"),
        ("from .deleted import name", "error"),
        ("def main():\n from . import jobs", "error"),
        ("def unused():\n from . import jobs", "warning"),
        ("try: from . import jobs\nexcept ImportError: jobs = None", ""),
        ("if TYPE_CHECKING: from . import jobs", ""),
        ("from .weather import forecast\nimport elsewhere.jobs", ""),
    ],
)
def test_an_import_of_a_module_that_is_left_out(tmp_path, code, expected):
    assert severities(project(tmp_path, code, files=LEFT_OUT, tables=EXCLUDE)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"__init__.py": "from . import fast"}, "error"),
        ({"fast.cpython-311-x86_64-linux-gnu.so": ""}, ""),
        ({"fast/data.txt": ""}, ""),
        ({"__init__.py": "fast = 1"}, ""),
        ({"__init__.py": "def __getattr__(name): ..."}, ""),
        ({"__init__.py": "from os import *"}, ""),
        ({"__init__.py": "try: from . import fast\nexcept ImportError: fast = None"}, ""),
        ({"__init__.py": "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"}, ""),
    ],
)
def test_what_else_can_supply_a_name(tmp_path, files, expected):
    assert severities(project(tmp_path, "from shop import fast", files=files)) == expected


@pytest.mark.parametrize("file", ["fast.abi3.so", "fast/__init__.abi3.so"])
def test_a_compiled_module_may_hold_anything(tmp_path, file):
    assert not findings(project(tmp_path, "from .fast import add\nimport shop.fast.inner", files={file: ""}))


def test_a_file_that_cannot_be_imported_is_passed_over(tmp_path):
    assert not findings(project(tmp_path, "", files={"cli.bak.py": "from .gone import name"}))


@pytest.mark.parametrize(("name", "expected"), [("old.py", "warning"), ("tests/a.py", ""), ("__main__.py", "error")])
def test_a_module_that_nothing_imports(tmp_path, name, expected):
    assert severities(project(tmp_path, "", files={name: "import shop.gone"})) == expected


@pytest.mark.parametrize(
    "tables", ["[tool.hatch.build.hooks.vcs]", '[tool.setuptools_scm]\nversion_file = "src/shop/_version.py"']
)
def test_a_module_that_the_build_generates(tmp_path, tables):
    assert not findings(project(tmp_path, "from ._version import version", tables=tables))


@pytest.mark.parametrize("shared", [{}, {"src/acme/__init__.py": "# A namespace."}])
def test_a_namespace_is_shared_with_other_distributions(tmp_path, shared):
    tables = '[tool.hatch.build.targets.wheel]\npackages = ["src/shop", "src/acme"]'
    project(tmp_path, "import acme.theirs.x, acme.ours.gone\nfrom acme import other", tables=tables)
    [finding] = findings(write(tmp_path, {"src/acme/ours/__init__.py": "", **shared}))
    assert finding.facets == ("acme.ours.gone",)


def test_a_top_level_package_and_a_scripts_module_that_are_left_out(tmp_path):
    project(tmp_path, "import common, json, yaml", tables='scripts.sow = "shop.sowing:main"')
    write(tmp_path, {"src/common/__init__.py": "", "src/json.py": ""})
    assert [each.facets for each in findings(tmp_path)] == [("shop.sowing",), ("common",)]


def test_an_sdist_that_was_checked_before_these_rules_still_builds(tmp_path, monkeypatch):
    project(tmp_path, "import mcp.server.fastmcp, shop.gone", "mcp>=1.10")
    assert severities(tmp_path) == "error error"
    with monkeypatch.context() as earlier:
        earlier.setattr(check, "shipment_findings", lambda *_: [])
        gate.for_sdist(predicted_shipment(tmp_path), print).write_under(tmp_path)
    assert pipeline.validate_project(write(tmp_path, {"PKG-INFO": "Name: shop\nVersion: 1"})).contract
    assert pipeline.validate_project(write(tmp_path, {"src/shop/_version.py": "number = 1"})).contract


def test_verify_reports_both_errors(tmp_path):
    code = "import mcp.server.fastmcp\nfrom . import jobs"
    root = project(tmp_path / "shop", code, "mcp>=1.10,<2", files=LEFT_OUT, tables="[tool.hatch.build.hooks.toollint]")
    built = build(root, "hatchling")
    assert not verify_wheel(built.artifact).faults
    with zipfile.ZipFile(tmp_path / "shop.whl", "w") as wheel:
        for name, data in built.files.items():
            if "jobs" not in name:
                wheel.writestr(name, data.replace(b"mcp<2,", b"mcp"))
    unshipped, incompatible = verify_wheel(tmp_path / "shop.whl").faults
    assert unshipped.startswith("unshipped_module: ") and "shop/cli.py:2" in unshipped
    assert incompatible.startswith("incompatible_framework: ") and '"mcp>=1.10,<2"' in incompatible
