"""Write toollint/builds/startup/tables/ from the frameworks' published wheels. It needs uv, pip and a package index.

    python scripts/write_release_tables.py CACHE_FOLDER [DISTRIBUTION...]

`toollint/builds/startup/releases.py` describes the format.
"""

import json
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from itertools import groupby
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
from release_source import ANY, ReleaseSource

from toollint.builds.startup.releases import PACKAGES, SAME_RELEASES, TABLES

OLDEST = {
    "mcp": "1.0",
    "fastmcp": "1.0",
    "langchain": "0.2",
    "langchain-core": "0.2",
    "pydantic-ai-slim": "0.8",
    "openai-agents": "0.22",
    "google-adk": "1.0",
    "crewai": "0.203",
    "llama-index-core": "0.12",
    "smolagents": "1.0",
    "strands-agents": "1.0",
    "semantic-kernel": "1.0",
    "anthropic": "0.125",
}
# Every release of these is read. Of the others, the first and the last of each major version are.
COMPANIONS = {"mcp": "mcp-types", "fastmcp": "fastmcp-slim"}
CLASSES = {
    "mcp": (
        "mcp.server.fastmcp.FastMCP",
        "mcp.server.fastmcp.Context",
        "mcp.server.mcpserver.MCPServer",
        "mcp.server.mcpserver.Context",
        "mcp.server.Server",
    ),
    "fastmcp": ("fastmcp.FastMCP", "fastmcp.Context"),
}


def published(distribution: str) -> list[str]:
    command = [sys.executable, "-m", "pip", "index", "versions", "--ignore-requires-python", distribution]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return sorted(listing.split("Available versions: ")[1].splitlines()[0].split(", "), key=Version)


def sampled(versions: list[str]) -> list[str]:
    def major(version: str) -> tuple[int, ...]:
        release = Version(version).release
        return release[:1] if release[0] else release[:2]

    series = [list(group) for _, group in groupby(versions, major)]
    return list(dict.fromkeys(version for group in series for version in (group[0], group[-1])))


def unpacked(cache: Path, names: list[str], version: str) -> Path:
    folder = cache / f"{names[0]}-{version}"
    if not any(folder.glob("*.dist-info")):
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python", sys.executable, "--target", str(folder)]
        subprocess.run(["uv", "pip", "install", *options, *(f"{name}=={version}" for name in names)], check=True)
    return folder


def caps(folder: Path, distribution: str) -> dict[str, str]:
    """Return what a release requires of the other frameworks, alone and with each extra that adds to it."""
    metadata = {canonicalize_name(each.name): each for each in distributions(path=[str(folder)])}

    def required(name: str, extra: str, seen: frozenset[tuple[str, str]]) -> set[str]:
        found = set()
        for each in map(Requirement, metadata[name].requires or () if (name, extra) not in seen else ()):
            if each.marker is None or each.marker.evaluate({"extra": extra, "python_version": "3.13"}):
                if (other := canonicalize_name(each.name)) in metadata:
                    found.update(*(required(other, more, seen | {(name, extra)}) for more in ("", *each.extras)))
                elif (other := SAME_RELEASES.get(other, other)) in PACKAGES:
                    found.add(f"{other}{SpecifierSet(str(each.specifier))}")
        return found

    plain = required(distribution, "", frozenset())
    extras = metadata[distribution].metadata.get_all("Provides-Extra") or []
    added = {"": plain} | {extra: required(distribution, extra, frozenset()) - plain for extra in extras}
    return {extra: " ".join(sorted(found)) for extra, found in added.items() if found}


def contents(source: ReleaseSource, classes: tuple[str, ...]) -> dict[str, tuple[set[str], set[str]]]:
    """Return for each owner the names that it has, and those among them that are worth a row."""
    below: dict[str, set[str]] = defaultdict(set)
    for module in source.modules:
        parent, _, name = module.rpartition(".")
        below[parent].add(name)
    owners = {"/": (below[""], below[""])}
    for module in source.modules:
        public = {name for name in below[module] if not name.startswith("_")}
        owners[f"{module}/"] = below[module], public
        owners[module] = source.names(module) | below[module], source.offered(module) | public
    for path in classes:
        module, _, name = path.rpartition(".")
        if source.definition(module, name):
            members = source.members(module, name)
            owners[path] = set(members), {each for each in members if not each.startswith("__")}
            owners |= {f"{path}.{name}()": (each, each) for name, each in members.items() if each is not None}
    return owners


def spans(versions: list[str], chosen: set[str]) -> str:
    runs = [list(group) for is_chosen, group in groupby(versions, chosen.__contains__) if is_chosen]
    return " ".join(f"{run[0]}-{run[-1]}" for run in runs)


def table(cache: Path, distribution: str) -> dict[str, object]:
    versions = [each for each in published(distribution) if Version(each) >= Version(OLDEST[distribution])]
    companion, classes = COMPANIONS.get(distribution), CLASSES.get(distribution, ())
    read, paired = (versions, published(companion)) if companion else (sampled(versions), [])
    with ThreadPoolExecutor(4) as pool:
        folders = pool.map(lambda each: unpacked(cache, [distribution, *[companion] * (each in paired)], each), read)
        releases, requires, paths = {}, {}, {}
        for version, folder in zip(read, folders, strict=True):
            depth = 9 if companion else PACKAGES[distribution][0].count(".") + 2
            source = ReleaseSource(folder, PACKAGES[distribution], depth)
            releases[version], requires[version] = contents(source, classes), caps(folder, distribution)
            for path in classes:
                home, _, name = path.rpartition(".")
                if found := source.definition(home, name):
                    ways = (each for each in source.modules if found[0].startswith(each) or each == home)
                    paths |= {f"{each}.{name}": path for each in ways if source.definition(each, name) == found}
    lacks: dict[str, dict[str, str]] = {}
    for owner in sorted(set().union(*releases.values())):
        having = {version: each[owner] for version, each in releases.items() if owner in each}
        rows = defaultdict(list)
        for name in sorted(set().union(*(offered for _, offered in having.values())) - {ANY}):
            if without := {version for version, (names, _) in having.items() if not {name, ANY} & names}:
                rows[spans(read, without)].append(name)
        if rows:
            lacks[owner] = {key: " ".join(names) for key, names in rows.items()}
    return {
        "published": " ".join(versions),
        "requires": requires,
        "classes": dict(sorted(paths.items())),
        "lacks": lacks,
    }


def written(document: dict[str, object]) -> str:
    """Spell a table with one row to a line, so that a new release gives a readable diff."""

    def spelled(value: object) -> str:
        if not isinstance(value, dict) or not value:
            return json.dumps(value)
        return "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(row)}" for key, row in value.items()) + "\n}"

    return "{\n" + ",\n".join(f'"{key}": {spelled(value)}' for key, value in document.items()) + "\n}\n"


if __name__ == "__main__":
    for wanted in sys.argv[2:] or PACKAGES:
        (TABLES / f"{wanted}.json").write_text(written(table(Path(sys.argv[1]), wanted)), encoding="utf-8")
