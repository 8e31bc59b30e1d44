import importlib
import json
import sys

import pytest

from tests.hooks.projects import write
from toollint import Contract, ToolSpec
from toollint.builds.pipeline import validate_project

PYPROJECT = '[project]\nname = "acme-desk"\nversion = "1"\n[tool.toollint]\nhidden-parameters = ["db", "clock"]\n'


@pytest.fixture(scope="module")
def desk(request, tmp_path_factory):
    """The contract that a real scan writes for the test module's SOURCE, and that source as a module."""
    folder = tmp_path_factory.mktemp("desk")
    write(folder, {"acme_desk/__init__.py": request.module.SOURCE, "pyproject.toml": PYPROJECT})
    tools = json.loads(validate_project(folder).draft)["tools"]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield Contract("acme_desk", map(ToolSpec.from_mcp, tools), ""), importlib.import_module("acme_desk")
    del sys.modules["acme_desk"]
