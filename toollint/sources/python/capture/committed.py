"""Use the capture that a project has committed: check that it is fresh, and let it settle the scan's doubts."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.config import Settings
from toollint.core.errors import InputError
from toollint.core.files import read_text, shown_path
from toollint.core.findings import Finding, Place, Severity
from toollint.core.pyproject import read_pyproject, table
from toollint.runtime.contract.stored import digest_of
from toollint.runtime.spec import Json
from toollint.scanner.inputs import Requirements
from toollint.sources.python.capture import FILE_NAME, freshness, stored
from toollint.sources.python.capture.join import join
from toollint.sources.python.capture.namings import places_naming
from toollint.sources.python.capture.stored import Capture, DamagedCapture

_MOST_CAUSES = 3


class CommittedCapture:
    """A project's `toollint-capture.json`, which may be missing or damaged."""

    def __init__(self, root: Path, settings: Settings, requirements: Requirements) -> None:
        self._root, self._settings, self._requirements = root, settings, requirements
        self._file = root / FILE_NAME
        self._shown = shown_path(self._file)
        self.capture: Capture | None = None
        self._text, self._damage = "", "is missing, though pyproject.toml has a profile"
        if os.path.lexists(self._file):
            self._text = read_text(self._file)
            try:
                self.capture = stored.loads(self._text, self._shown)
            except DamagedCapture as error:
                self._damage = str(error)

    @property
    def requirements(self) -> Requirements:
        """The project's requirements, locked at the framework versions that ran, for the scan to assume."""
        ran = dict(freshness.versions_that_ran(self.capture)) if self.capture else {}
        return replace(self._requirements, locked={**self._requirements.locked, **ran})

    def joined(self, scanned: Catalog) -> Catalog:
        """Return the catalog of what is served. A stale capture is still joined, so that one cause gives one error."""
        if self.capture is None:
            doubted = [doubt.finding for doubt in scanned.doubts]
            findings = [finding for finding in scanned.findings if finding not in doubted]
            return replace(scanned, findings=[*self.staleness(), *findings], doubts=[])
        catalog = join(scanned, self.capture, self._settings.omit, self._place_of)
        catalog.findings = [*self.staleness(), *catalog.findings, *self._warnings(self.capture)]
        catalog.texts = {**catalog.texts, self._shown: self._text}
        self._point_at_sources(self.capture, catalog)
        catalog.capture = self._record(self.capture, catalog)
        return catalog

    def staleness(self) -> list[Finding]:
        if self.capture is None:
            return [self._error(f"{self._shown} {self._damage}.", [Place(self._shown)])]
        # An unpacked sdist has the record of its own check, and need not hold the files outside the package.
        is_sdist = (self._root / "PKG-INFO").is_file() and (self._root / "toollint-sdist.json").is_file()
        version = table(read_pyproject(self._root), "project").get("version")
        return self.stale_for(
            [
                *freshness.in_project(self.capture, self._root, self._settings.capture, is_sdist=is_sdist),
                *freshness.of_requirements(self.capture, self._requirements),
                *freshness.of_version(self.capture, version if isinstance(version, str) else None),
            ]
        )

    def stale_for(self, causes: Iterable[freshness.Staleness]) -> list[Finding]:
        causes = list(causes)
        if not causes:
            return []
        reasons = [each.reason for each in causes[:_MOST_CAUSES]]
        reasons += [f"{len(causes) - _MOST_CAUSES} more inputs have changed"] if causes[_MOST_CAUSES:] else []
        files = dict.fromkeys(shown_path(Path(os.path.normpath(self._root / each.path))) for each in causes)
        places = [Place(file) for file in list(files)[:_MOST_CAUSES]]
        return [self._error(f"{self._shown} is stale: {'; '.join(reasons)}.", places, causes[0].remedy)]

    def _error(self, message: str, places: list[Place], remedy: str | None = None) -> Finding:
        remedy = remedy or f"Run `toollint capture` in the project's folder, and commit {FILE_NAME}."
        return Finding("stale_capture", Severity.ERROR, message, places=places, remedy=remedy)

    def _warnings(self, capture: Capture) -> Iterator[Finding]:
        def warning(message: str, remedy: str) -> Finding:
            return Finding("incomplete_capture", Severity.WARNING, message, places=[Place(self._shown)], remedy=remedy)

        for name, listed in capture.profiles.items():
            if listed.refused:
                yield warning(
                    f"The profile '{name}' was refused a connection to {', '.join(listed.refused)}, "
                    "so tools may be missing.",
                    f"If its tools depend on that, set `network = true` under [tool.toollint.capture.{name}] and run "
                    "`toollint capture`.",
                )
            if listed.untraced:
                yield warning(
                    f"The profile '{name}' started {', '.join(listed.untraced)}, which could not be traced. "
                    "A change to the code that it runs will not make the capture stale.",
                    "Run `toollint capture --check` in CI, or name the server itself in the profile.",
                )
        for name, version in freshness.versions_that_ran(capture):
            if (locked := self._requirements.locked.get(name, version)) != version:
                yield warning(
                    f"The capture ran {name} {version}, but the lock file has {locked}, which may list other schemas.",
                    "Bring the project's environment up to date with the lock file, and run `toollint capture`.",
                )

    def _record(self, capture: Capture, catalog: Catalog) -> Json:
        """Return what `verify` needs from the wheel alone. The contract already holds the definitions."""
        witnessed = [entry.spec.to_mcp() for entry in catalog.entries if entry.is_captured]
        profiles = {name: self._settings.capture.get(name) for name in capture.profiles}
        without_tools = {
            name: replace(listed, tools=[], instructions=None) for name, listed in capture.profiles.items()
        }
        return {
            "profiles": {
                name: {key: value for key, value in asdict(profile).items() if value} if profile else {}
                for name, profile in profiles.items()
            },
            "witnessed": {"count": len(witnessed), "digest": digest_of(witnessed)},
            "fingerprint": replace(capture, profiles=without_tools).to_json(),
        }

    def _point_at_sources(self, capture: Capture, catalog: Catalog) -> None:
        """Lead the author to a file that can be edited, which the capture is not."""
        names = {each.spec.name for each in catalog.entries if each.place and each.place.file == self._shown}
        texts = {}
        for path, each in capture.inputs.items() if names else ():
            if each.wheel and each.digest:
                with suppress(InputError):  # It is gone, or is no text.
                    texts[shown_path(self._root / path)] = read_text(self._root / path)
        places = places_naming(names, texts)
        for index, entry in enumerate(catalog.entries):
            if entry.place and entry.place.file == self._shown and (place := places.get(entry.spec.name)):
                catalog.entries[index] = replace(entry, place=place)
                catalog.texts = {place.file: texts[place.file], **catalog.texts}

    def _place_of(self, profile: str, tool: str) -> Place:
        return Place(self._shown, self._lines.get((profile, tool)))

    @cached_property
    def _lines(self) -> dict[tuple[str, str], int]:
        """The line of each tool's name, known by its indent. A file that was formatted anew gives none."""
        lines, profile = {}, ""
        for number, line in enumerate(self._text.split("\n"), 1):
            if found := re.fullmatch(r' {4}(".*"): \{', line):
                profile = json.loads(found[1])
            elif found := re.fullmatch(r' {10}"name": (".*"),', line):
                lines[profile, json.loads(found[1])] = number
        return lines
