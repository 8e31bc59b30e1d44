"""Whatever a program does, the scan gives the tools that the real SDK lists, or an error."""

import asyncio
import importlib
import os
import sys
from collections import Counter

import pytest

from tests.frameworks.harness import installed_versions
from tests.hooks.projects import write
from tests.scanner.generated_programs import generated_program
from toollint.core.config import ScanSettings
from toollint.core.findings import Severity
from toollint.runtime.contract.check import differences
from toollint.scanner.inputs import Requirements, SourceFile
from toollint.scanner.scan import scan_python

pytest.importorskip("mcp.server.mcpserver")
PROGRAMS = int(os.environ.get("TOOLLINT_PROGRAMS", "300"))
BATCHES = 2


def listed(files, package, folder):
    """Return None for a program that crashes, as some combinations do."""
    write(folder, files)
    importlib.invalidate_caches()
    try:
        return asyncio.run(importlib.import_module(f"{package}.main").server.list_tools())
    except Exception:
        return None
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def scan(files, package):
    sources = [SourceFile(path, path, text.encode) for path, text in files.items()]
    requirements = Requirements(locked=installed_versions(), scripts=(f"{package}.main:main",))
    return scan_python(sources, ScanSettings(), requirements)


def untruths(catalog, live):
    """An error excuses the tools that it names. One that names none, or no listed one, excuses all."""
    errors = [finding for finding in catalog.findings if finding.severity is Severity.ERROR]
    names = {tool.name for tool in live}
    if any(names.isdisjoint(error.tools) for error in errors):
        return []
    doubted = {name for error in errors for name in error.tools}
    promised = [entry.spec for entry in catalog.entries if entry.spec.name not in doubted]
    promised = [spec for spec in promised if spec.name in names or not spec.conditional]
    return list(differences(promised, live, doubted))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("batch", range(BATCHES))
def test_a_generated_program_is_exact_or_loud(batch, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    verdicts, silent = Counter(), []
    for seed in range(batch, PROGRAMS, BATCHES):
        files = generated_program(seed, package := f"garden_{seed}")
        if (live := listed(files, package, tmp_path)) is None:
            verdicts["crashed"] += 1
            continue
        catalog = scan(files, package)
        if found := untruths(catalog, live):
            silent.append(f"{tmp_path / package}: {found[0]}")
        verdicts["loud" if catalog.findings else "exact"] += 1
    assert not silent, "\n".join([f"{len(silent)} of {verdicts}", *silent])
    # A scan that doubted everything, or programs that all crashed, would prove nothing.
    assert verdicts["exact"] > verdicts.total() / 4 and verdicts["crashed"] < verdicts.total() / 10, verdicts
