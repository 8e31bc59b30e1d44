"""Register source with a real framework in another process, scan the same source, and compare the two."""

import importlib.metadata
import json
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from toollint.core.catalog import Catalog
from toollint.core.config import ScanSettings
from toollint.scanner.frameworks import FRAMEWORKS
from toollint.scanner.inputs import Requirements, SourceFile
from toollint.scanner.scan import scan_python

Json = dict[str, Any]
Source = str | Mapping[str, str]
"""The text of the module `garden`, or files by path: `{"garden/__init__.py": ..., "garden/beds.py": ...}`."""
_PROGRAM = """
import json, pathlib, sys, garden
from toollint.sources.live.listers import list_object
answers = [list_object(eval(each, vars(garden) | {"garden": garden})) for each in sys.argv[1:]]
pathlib.Path("listed.json").write_text(json.dumps(answers))
"""


def installed_versions() -> dict[str, str]:
    wanted = {canonicalize_name(name) for framework in FRAMEWORKS for name in framework.distributions}
    return {name: each.version for name in wanted for each in importlib.metadata.distributions(name=name)}


def scan(source: Source, settings: ScanSettings | None = None, versions: Mapping[str, str] | None = None) -> Catalog:
    """Scan at the installed versions, unless others are given by distribution."""
    files = [SourceFile(path, path, text.encode) for path, text in _files(source).items()]
    locked = installed_versions() if versions is None else versions
    return scan_python(files, settings or ScanSettings(), Requirements(locked=locked))


def listed(source: Source, folder: Path, *expressions: str) -> list[Json]:
    """Import `garden` in another process, and return what `list_object` gives for each expression."""
    for path, text in _files(source).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    command = [sys.executable, "-c", _PROGRAM, *expressions]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "listed.json").read_text(encoding="utf-8"))


def really_sent(source: Source, folder: Path, expression: str = "garden") -> list[Json]:
    (listing,) = listed(source, folder, expression)
    assert listing["faults"] == [], listing["faults"]
    return listing["tools"]


def assert_lists(source: Source, folder: Path, kind: str, expected: Mapping[str, tuple[str | None, str]]) -> None:
    """Require of each expression a server's name and its tools: `name`, `name=qualname`, or `name=?` if unplaced."""
    for (expression, (server, tools)), found in zip(expected.items(), listed(source, folder, *expected), strict=True):
        wanted = [(name, qualname or name) for name, _, qualname in (each.partition("=") for each in tools.split())]
        own = {name: each["qualname"] for name, each in found["origins"].items() if each["file"].endswith("garden.py")}
        placed = [(tool["name"], own.get(tool["name"], "?")) for tool in found["tools"]]
        got = found["server"], placed, found["kinds"], found["faults"]
        assert got == (server, wanted, [kind], []), f"{expression}: {got}"


def assert_scan_matches(
    source: Source, folder: Path, expression: str = "garden", *, settings: ScanSettings | None = None, at_least: int = 1
) -> Catalog:
    """Require no findings, and the very tools that the framework sends, apart from whitespace in descriptions."""
    sent = _by_name(really_sent(source, folder, expression))
    catalog = scan(source, settings)
    scanned = _by_name(entry.spec.to_mcp() for entry in catalog.entries)
    faults = [finding.message for finding in catalog.findings]
    for name in sorted(sent.keys() | scanned.keys()):
        faults += _differences(name, sent.get(name, "no such tool"), scanned.get(name, "no such tool"))
    assert not faults, "\n".join([f"{len(faults)} faults in {folder}:", *faults])
    assert len(sent) >= at_least, f"only {len(sent)} tools were compared"
    return catalog


def _files(source: Source) -> dict[str, str]:
    files = {"garden.py": source} if isinstance(source, str) else source
    return {path: textwrap.dedent(text) for path, text in files.items()}


def _by_name(tools: Iterable[Json]) -> dict[str, Json]:
    named: dict[str, Json] = {}
    for tool in tools:
        assert tool["name"] not in named, f"two tools are named {tool['name']}"
        named[tool["name"]] = _without_spacing(
            {
                "description": tool.get("description") or "",
                **{key: tool.get(key) for key in ("title", "inputSchema", "outputSchema", "annotations")},
                "parameter order": list(tool["inputSchema"].get("properties", ())),
            }
        )
    return named


def _without_spacing(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _without_spacing(each, name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_spacing(each) for each in value]
    return " ".join(value.split()) if key == "description" and isinstance(value, str) else value


def _differences(path: str, sent: Any, scanned: Any) -> list[str]:
    if isinstance(sent, dict) and isinstance(scanned, dict):
        return [
            line
            for key in sent | scanned
            for line in _differences(f"{path}.{key}", sent.get(key, "<absent>"), scanned.get(key, "<absent>"))
        ]
    # As JSON, because in Python `True == 1`.
    is_same = json.dumps(sent, sort_keys=True) == json.dumps(scanned, sort_keys=True)
    return [] if is_same else [f"{path}: sent {sent!r:.300}, scanned {scanned!r:.300}"]
