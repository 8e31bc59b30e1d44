"""Read the log that the processes of a run wrote."""

import json
from importlib.metadata import distributions
from pathlib import Path

from toollint.scanner.frameworks import FRAMEWORKS
from toollint.sources.live.witness import Trace


def read_log(log: bytes) -> tuple[Trace, dict[str, str]]:
    """Return the trace, and the versions of the frameworks that were imported."""
    trace = Trace()
    versions: dict[str, str] = {}
    made: set[Path] = set()
    ensured: set[Path] = set()
    for line in log.split(b"\n")[:-1]:  # A last line without an end is still being written.
        kind, subject, *details = json.loads(line)
        path = Path(subject)
        if kind == "imported":
            versions = _versions(subject, details) | versions
        elif kind in ("refused", "untraced"):
            getattr(trace, kind).add(subject)
        elif kind == "made":
            made.add(path)
        elif kind == "ensured":
            ensured.add(path)
        elif path in made:
            continue
        elif kind in ("ran", "entered"):
            # Code can be compiled under the name of a file that does not exist.
            if path in trace.entered or path.is_file():
                trace.entered.setdefault(path, set()).update(details)
        else:
            getattr(trace, kind).add(path)
    trace.written = made | ensured
    # Whether a path existed says nothing if the run went on to create it.
    trace.probed -= trace.written | trace.read | trace.listed | trace.entered.keys()
    return trace, dict(sorted(versions.items()))


def _versions(package: str, search_path: list[str]) -> dict[str, str]:
    names = [name for framework in FRAMEWORKS if package in framework.packages for name in framework.distributions]
    found = {name: next(iter(distributions(name=name, path=search_path)), None) for name in names}
    return {name: distribution.version for name, distribution in found.items() if distribution}
