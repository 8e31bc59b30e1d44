"""Time a process that imports toollint_runtime and loads a contract, beside one that uses only the standard library.

Run it with a Python that has toollint-runtime installed: `python benchmarks/load.py [FOLDER]`. It writes a package of
100 tools into FOLDER, which is a temporary one by default.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from toollint_runtime import ToolSpec
from toollint_runtime.contract import stored

TOOLS = 100
PROGRAMS = {
    "importlib.resources and json": "import importlib.resources, json\n"
    "tools = json.loads((importlib.resources.files('many_tools') / 'tools.json').read_bytes())['tools']",
    "toollint_runtime.load": "import toollint_runtime\ntools = toollint_runtime.load('many_tools').tools",
}


def write_package(package: Path) -> None:
    properties = {f"field_{n}": {"type": "string", "description": f"What field {n} must hold."} for n in range(5)}
    schema = {"type": "object", "properties": properties, "required": ["field_0"]}
    specs = [
        ToolSpec(f"tool_{n}", "Do one job well. " * 10, schema, toolset="default", file="t.py", qualname=f"tool_{n}")
        for n in range(TOOLS)
    ]
    package.mkdir(parents=True, exist_ok=True)
    (package / "__init__.py").touch()
    document = stored.new_document([spec.to_mcp() for spec in specs], {})
    (package / "tools.json").write_text(stored.dumps(document), encoding="utf-8")


def milliseconds(program: str, folder: Path) -> float:
    command = [sys.executable, "-c", f"{program}\nassert len(tools) == {TOOLS}"]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env={**os.environ, "PYTHONDONTWRITEBYTECODE": ""}, check=True)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        write_package(folder / "many_tools")
        # In turns, so that a busy machine slows both alike. The first round only fills the caches.
        rounds = [[milliseconds(each, folder) for each in PROGRAMS.values()] for _ in range(options.runs + 1)][1:]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for label, median in zip(PROGRAMS, medians, strict=True):
        print(f"{label:30} {median:6.1f} ms")
    print(f"{'ratio':30} {medians[1] / medians[0]:6.2f}")


if __name__ == "__main__":
    main()
