"""toollint-runtime works with nothing else of ours installed."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.version import Version

from toollint.builds.init.origin import runtime_requirement
from toollint.core.backports import tomllib

REPOSITORY = Path(__file__).parents[2]
DEPENDENCIES = ("jsonschema", "pydantic", "referencing", "typing-extensions")
CODE = REPOSITORY / "toollint" / "runtime"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_two_distributions_agree():
    full, small = (
        tomllib.loads((REPOSITORY / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "toollint-runtime")
    )
    assert (small["version"], small["requires-python"]) == (full["version"], full["requires-python"])
    assert small["dependencies"] == [line for line in full["dependencies"] if line.startswith(DEPENDENCIES)]


def test_the_code_imports_only_itself_its_dependencies_and_the_standard_library():
    imported = set()
    adapters = {CODE / "adapters" / f"{name}.py" for name in ("langchain", "mcp", "openai_agents", "pydantic_ai")}
    for file in set(CODE.rglob("*.py")) - adapters:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    imported -= {"pydantic_core"}  # Pydantic pins its version, so we must not.
    assert imported - sys.stdlib_module_names == {name.replace("-", "_") for name in DEPENDENCIES}


@pytest.mark.skipif(Version(version("hatchling")) < Version("1.27"), reason="our own wheels need hatchling 1.27")
def test_a_wheel_built_from_the_sdist_holds_the_same_code_under_its_own_name(tmp_path):
    build = (sys.executable, "-m", "hatchling", "build", "-d", tmp_path, "-t")
    run(*build, "sdist", cwd=REPOSITORY / "toollint-runtime")
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sdist.extractall(tmp_path / "source", filter="data")
    run(*build, "wheel", cwd=next(tmp_path.glob("source/*")))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (file for file in CODE.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    assert names == {f"toollint_runtime/{file.relative_to(CODE).as_posix()}" for file in files}


@pytest.mark.slow
def test_the_example_agent_runs_on_the_runtime_from_a_git_url(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(REPOSITORY, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist", "tests"))
    run("git", "init", cwd=clone)
    run("git", "add", ".", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test", cwd=clone)
    project = clone / "examples" / "pantry-agent"
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check", cwd=project)
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", runtime_requirement(f"git+{clone.as_uri()}"), *project.glob("dist/*.whl"), cwd=tmp_path)

    installed = {
        each["name"].replace("_", "-") for each in json.loads(run(*pip, "list", "--format=json", cwd=tmp_path))
    }
    indirect = {
        "annotated-types",
        "attrs",
        "jsonschema-specifications",
        "pydantic-core",
        "rpds-py",
        "typing-inspection",
    }
    assert installed - indirect == {*DEPENDENCIES, "pantry-agent", "toollint-runtime"}
    output = run(python, "-m", "pantry_agent", cwd=tmp_path)
    assert "Tools: store_groceries, list_shelf, plan_shopping" in output
    assert '- groceries[0].grams: must be an integer, not "lots"' in output
    assert output.endswith('{"rice": 300}\n')
    listing = "import toollint_runtime; print(toollint_runtime.discover())"
    assert run(python, "-c", listing, cwd=tmp_path) == "['pantry_agent']\n"
