"""Count the published packages whose scan gives the tools that they list at run time.

Usage: python benchmarks/scanning.py FOLDER [--wheels DIR]

Each JSON file in FOLDER is an MCP `tools/list` result with three more keys: the `package` and `version` that listed
it, and the `framework` that ran, as {"name": "mcp", "version": "1.9.0"}. The wheel is downloaded and read, never run.
"""

import argparse
import json
import tempfile
import zipfile
from collections import Counter
from importlib.metadata import PathDistribution
from pathlib import Path

import tomlkit

from toollint import Contract, ContractMismatch, ToolSpec
from toollint.builds.comparing.download import download_wheel
from toollint.builds.pipeline import validate_project

DOUBTS = ("unresolved", "rewritten_tools")
SERVER_FRAMEWORKS = ("mcp", "fastmcp")


def write_project(root: Path, wheel: Path, framework: dict[str, str]) -> None:
    """Lay the wheel out as its maintainer's project, with no settings, locked to the framework version that ran."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(root / "src")
    info = next(root.glob("src/*.dist-info")).rename(root / "info")
    published = PathDistribution(info)
    project = {
        "name": published.name,
        "version": published.version,
        "dependencies": [framework["name"], *(each for each in published.requires or [] if "extra ==" not in each)],
        "scripts": {each.name: each.value for each in published.entry_points.select(group="console_scripts")},
    }
    document = {
        "build-system": {"requires": ["hatchling", "toollint-build"], "build-backend": "hatchling.build"},
        "project": project,
        "tool": {"hatch": {"build": {"only-include": ["src"], "sources": ["src"], "hooks": {"toollint": {}}}}},
    }
    (root / "pyproject.toml").write_text(tomlkit.dumps(document), encoding="utf-8")
    (root / "uv.lock").write_text(tomlkit.dumps({"version": 1, "package": [framework]}), encoding="utf-8")


def is_equal(scanned: ToolSpec, listed: dict) -> bool:
    """Compare as `contract.check` does, but only in what the list recorded."""
    entry = {key: value for key, value in scanned.to_mcp().items() if listed.get(key)}
    try:
        Contract.from_tools([entry]).check([{key: listed[key] for key in entry}])
    except ContractMismatch:
        return False
    return bool(scanned.description) == bool(listed.get("description"))


def verdict(root: Path, listing: dict) -> tuple[str, list[str]]:
    """Say whether the package is whole, loud or silent, and name the tools that are missing, different or extra."""
    report = validate_project(root).report
    scanned = [entry.spec for entry in report.entries]
    untrue, matched = [], []
    for listed in listing["tools"]:
        equal = [each for each in scanned if each.name == listed["name"] and is_equal(each, listed)]
        matched += equal[:1]
        untrue += [] if equal else [listed["name"]]
    if listing["framework"]["name"] in SERVER_FRAMEWORKS:  # A library's list may hold only some of its tools.
        served, names = {each.toolset for each in matched}, {each["name"] for each in listing["tools"]}
        promised = (each.name for each in scanned if each.toolset in served and not each.conditional)
        untrue += [name for name in promised if name not in names]
    if any(error.check in DOUBTS for error in report.errors):
        return "loud", untrue
    return "silent" if untrue else "whole", untrue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wheels", type=Path, help="keep the downloaded wheels here")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for file in sorted(options.folder.glob("*.json")):
        listing = json.loads(file.read_bytes())
        release = f"{listing['package']}=={listing['version']}"
        with tempfile.TemporaryDirectory() as work:
            kept = (options.wheels or Path(work, "wheels")) / release
            kept.mkdir(parents=True, exist_ok=True)
            wheel = next(kept.glob("*.whl"), None) or download_wheel(release, kept)
            write_project(Path(work, "project"), wheel, listing["framework"])
            result, untrue = verdict(Path(work, "project"), listing)
        totals[result] += 1
        print(
            f"{release:50}{result:7}{len(listing['tools']):5} tools",
            *(untrue if result == "silent" else []),
            flush=True,
        )
    print(", ".join(f"{totals[each]} {each}" for each in ("whole", "loud", "silent")))


if __name__ == "__main__":
    main()
