"""The two sides of a comparison, with advice that fits a wheel, and the changes that only a framework made."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.config import Settings, scan_settings_from_json
from toollint.core.errors import InputError
from toollint.core.findings import Finding
from toollint.core.pyproject import table
from toollint.diff import Comparison, compare
from toollint.sources.reader import SourceContents

_RELEASE = re.compile(r"\s*\w[\w.-]*(?:\[[^\]]*\])?\s*==")
_TOOL_LIST = "Or start that release yourself, and name its MCP config or the output of `export --to mcp` as OLD."
_OFFER = (
    "A built wheel cannot be edited or captured. "
    f"Add --run to install OLD in a new environment and start it. {_TOOL_LIST}"
)
_AFTER_A_RUN = (
    f"The run did not list it. Turn it on in a [tool.toollint.capture.NAME] profile of NEW's project. {_TOOL_LIST}"
)


@dataclass(frozen=True)
class Side:
    """OLD or NEW."""

    contents: SourceContents
    path: Path
    """The wheel or the project, if it is either."""

    @property
    def is_wheel(self) -> bool:
        return self.path.suffix.lower() == ".whl" and os.path.isfile(self.path)  # noqa: PTH113 (it never raises)

    @property
    def frameworks(self) -> Mapping[str, str]:
        return table(self.contents.contract, "scan", "frameworks") or self.contents.catalog.frameworks

    def rescanned(self, versions: Mapping[str, str]) -> Catalog | None:
        """Scan its code as if it used these framework versions. None if its tools did not come from a scan alone."""
        from toollint.sources.python.layout import is_project
        from toollint.sources.python.source import read_project
        from toollint.sources.wheel import open_wheel, scan_shipped

        contents = self.contents
        if contents.catalog.capture:
            return None
        if self.is_wheel:
            settings = scan_settings_from_json(table(contents.contract, "scan", "settings"))
            with open_wheel(self.path, trusted=False) as wheel:
                return scan_shipped(
                    wheel.files, replace(settings, framework_versions=dict(versions)), wheel.requirements
                )
        if contents.settings and is_project(self.path):
            return read_project(self.path, replace(contents.settings, framework_versions=dict(versions))).catalog
        return None


def is_release(text: str) -> bool:
    return bool(_RELEASE.match(text)) and not os.path.lexists(text)


def published(release: str, folder: Path) -> Side:
    """Fetch and read `NAME==VERSION`. Its wheel stays in `folder`."""
    from toollint.builds.comparing.download import download_wheel
    from toollint.sources.wheel import open_wheel, read_shipped

    path = download_wheel(release, folder)
    with open_wheel(path, trusted=False) as wheel:
        files = [replace(file, shown=f"{path.name}/{file.path}") for file in wheel.files]
        return Side(read_shipped(files, wheel.requirements), path)


def prepared(old: Side, new: Side, *, may_run: bool, progress: Callable[[str], object]) -> Side:
    """Return OLD ready to compare: run if that is asked for, and with no remedy that needs an edit to a wheel."""
    catalog = old.contents.catalog
    if may_run and not old.is_wheel:
        raise InputError("--run installs OLD, so OLD must be a wheel or NAME==VERSION. Leave out --run.")
    if not old.is_wheel:
        return old
    if catalog.is_contract:
        if may_run:
            progress(f"{old.path.name} has a contract, so it is not run. `toollint verify --run` checks that contract.")
        return old
    if may_run:
        from toollint.builds.comparing.running import as_it_runs

        catalog = as_it_runs(old.path, catalog, (new.contents.settings or Settings()).capture, progress)
    elif not (catalog.entries or catalog.findings or catalog.omitted):
        raise InputError(f"The scan finds no tools in {old.path.name}. {_OFFER}")
    findings = [replace(each, remedy=_AFTER_A_RUN if may_run else _OFFER) for each in catalog.findings]
    return replace(old, contents=replace(old.contents, catalog=replace(catalog, findings=findings)))


def compare_sides(old: Side, new: Side, *, exact: bool) -> tuple[Comparison, str | None]:
    """Compare, and name the framework in each change that is gone when both sides have the same version of it.

    Where that cannot be tried, the second value is a note that the versions differ.
    """
    comparison = compare(old.contents.catalog, new.contents.catalog, exact=exact)
    was, now = old.frameworks, new.frameworks
    moved = " and ".join(f"{name} {was[name]} to {now[name]}" for name in was if now.get(name, was[name]) != was[name])
    if not moved or len(comparison.findings) == len(comparison.gaps):
        return comparison, None
    control = _at_one_version(old, new, exact)
    if control is None or len(control.gaps) > len(comparison.gaps):
        return comparison, f"The framework went from {moved}, which may be the cause of some changes."
    remaining = {each.message for each in (*control.findings, *comparison.gaps)}

    def explained(finding: Finding) -> Finding:
        return replace(finding, message=f"{finding.message} The cause is the move from {moved}.")

    findings = [each if each.message in remaining else explained(each) for each in comparison.findings]
    return Comparison(comparison.entries, findings), None


def _at_one_version(old: Side, new: Side, exact: bool) -> Comparison | None:
    try:
        if after := new.rescanned({**new.frameworks, **old.frameworks}):
            return compare(old.contents.catalog, after, exact=exact)
        if before := old.rescanned({**old.frameworks, **new.frameworks}):
            return compare(before, new.contents.catalog, exact=exact)
    except InputError:  # A contract from elsewhere may name a framework or version that this release does not know.
        pass
    return None
