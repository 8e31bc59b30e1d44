"""Run each of a project's profiles, and make a capture of what they list and depend on."""

import json
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from toollint.builds.capture.distributions import local_distributions
from toollint.builds.capture.environments import project_python
from toollint.builds.capture.profiles import completed
from toollint.core.config import Profile, Settings
from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.live.run import run_profile
from toollint.sources.live.witness import LocalDistribution, Trace, Witness
from toollint.sources.python.capture import fingerprint, freshness
from toollint.sources.python.capture.stored import Capture, Listed
from toollint.sources.python.capture.varying import settled_tools, without_places

Progress = Callable[[str], object]
_EDITED_BY_HAND = (".py", ".json", ".yaml", ".yml", ".toml", ".md")
"""Other files, such as a database, may be changed by the run in ways that its trace does not show."""


def take_capture(
    root: Path, settings: Settings, requirements: Requirements, python: Path | None, progress: Progress
) -> Capture:
    """Run each profile twice, so that text which differs from one run to the next shows."""
    with local_distributions(root) as local:
        project = local[0]
        written = settings.capture or {freshness.DEFAULT_PROFILE: Profile()}
        profiles = _runnable(written, project, settings, requirements)
        layout = _Layout(project)
        listed, trace = {}, Trace()
        with project_python(root, python, local, progress) as interpreter:
            started = time.time()
            for name, profile in profiles.items():
                progress(f"{name}: running {profile.object or ' '.join(profile.command)}")
                first = run_profile(name, profile, interpreter, local)
                progress(f"{name}: running it again, with another hash seed, home and time zone")
                second = run_profile(name, profile, interpreter, local, is_second=True)
                listed[name] = _listed(first, second, fingerprint.profile_digest(written[name], root), layout)
                _add(trace, first.trace, second.trace)
        is_version_shown = _shows(project.version, listed)
        generated = tuple(sorted(path for each in local for path in _Layout(each).generated_from(root)))
        hidden_version = None if is_version_shown else project.version
        if all(map(layout.starts_in_wheel, profiles.values())):
            others = [each.root for each in local[1:] if not root.is_relative_to(each.root)]
            layout.claim(file for file in trace.entered if not any(map(file.is_relative_to, others)))
        inputs = fingerprint.take(trace, root, layout.wheel_path, generated, hidden_version)
        _refuse_edits(started, {*trace.entered, *trace.read} - trace.written)
    capture = Capture(listed, inputs, project.version if is_version_shown else None, generated)
    if is_version_shown and not project.is_version_exact:
        raise InputError(
            f"The tools show the package's version, which only its build plugin can tell ({project.version} is a "
            "guess). Install the project's [build-system] requirements beside toollint, and capture again."
        )
    for cause in freshness.of_requirements(capture, requirements):
        raise InputError(f"{cause.reason}. Bring the project's environment up to date, or name another with --python.")
    return capture


class _Layout:
    """Where a distribution's files lie in its folder, and where in its wheel."""

    def __init__(self, distribution: LocalDistribution) -> None:
        self._distribution = distribution
        self._files = {file: path for path, file in distribution.files.items()}
        self._packages: dict[Path, PurePosixPath] = {}
        """The folders of its packages. A file in one belongs to the package, whether or not it is shipped."""
        for path, file in distribution.files.items():
            if path.endswith(".py"):
                for folder, package in zip(file.parents, list(PurePosixPath(path).parents)[:-1], strict=False):
                    if folder != distribution.root and folder.is_relative_to(distribution.root):
                        self._packages.setdefault(folder, package)

    def wheel_path(self, file: Path) -> str | None:
        if file in self._files:
            return self._files[file]
        folder = next((each for each in (file, *file.parents) if each in self._packages), None)
        return str(self._packages[folder] / file.relative_to(folder).as_posix()) if folder else None

    def starts_in_wheel(self, profile: Profile) -> bool:
        """A profile may also name a helper of the project's that was never meant to ship."""
        if profile.object is None and profile.command[0] in self._distribution.entry_points.get("console_scripts", ()):
            return True
        module = (profile.object or "".join(profile.command[2:3])).partition(":")[0].replace(".", "/")
        return not {f"{module}.py", f"{module}/__init__.py"}.isdisjoint(self._distribution.files)

    def claim(self, modules: Iterable[Path]) -> None:
        """Count as the package's own each module that its code imported from elsewhere in the project."""
        root = self._distribution.root
        for file in modules:
            if file.is_relative_to(root) and self.wheel_path(file) is None:
                self._files[file] = file.relative_to(root).as_posix().removeprefix("src/")

    def generated_from(self, root: Path) -> list[str]:
        folders = {package: folder for folder, package in self._packages.items()}
        paths = map(PurePosixPath, self._distribution.generated)
        files = [folders[path.parent] / path.name for path in paths if path.parent in folders]
        return [Path(os.path.relpath(file, root)).as_posix() for file in files]


def _runnable(
    profiles: Mapping[str, Profile], project: LocalDistribution, settings: Settings, requirements: Requirements
) -> dict[str, Profile]:
    @cache
    def servers() -> Mapping[str, str | None]:
        modules = [(path, file) for path, file in project.files.items() if path.endswith(".py") and file.is_file()]
        files = [SourceFile(path, shown_path(file), file.read_bytes) for path, file in sorted(modules)]
        return scan_python(files, settings, requirements).servers

    scripts = list(project.entry_points.get("console_scripts", ()))
    runnable = {}
    for name, profile in profiles.items():
        if (chosen := completed(profile, scripts, servers)) is None:
            raise InputError(_no_choice(name, scripts, [each for each in servers().values() if each]))
        runnable[name] = chosen
    return runnable


def _no_choice(name: str, scripts: Sequence[str], objects: Sequence[str]) -> str:
    lines = [f"command = {json.dumps([script])}" for script in scripts] + [f'object = "{each}"' for each in objects]
    lines = lines or ['command = ["python", "-m", "PACKAGE"]', 'object = "PACKAGE.MODULE:NAME"']
    return "\n".join(
        [
            "pyproject.toml does not say what to run, and the project has no single script or server. Add this table, "
            "with the line that starts an MCP server on stdio or names the tools:",
            "",
            f"    [tool.toollint.capture.{name}]",
            *(f"    {line}" if index == 0 else f"    # {line}" for index, line in enumerate(lines)),
        ]
    )


def _listed(first: Witness, second: Witness, settings: str, layout: _Layout) -> Listed:
    specs = []
    for spec in settled_tools(first, second):
        origin = first.origins.get(spec.name)
        if origin and (file := layout.wheel_path(origin.file)):
            spec = replace(spec, file=file, qualname=origin.qualname)
        specs.append(spec)
    return Listed(
        settings,
        server=without_places(first.server, first.places),
        instructions=without_places(first.instructions, first.places),
        kinds=tuple(sorted(first.kinds)),
        versions=dict(sorted(first.versions.items())),
        refused=tuple(sorted(first.trace.refused | second.trace.refused)),
        untraced=tuple(sorted(first.trace.untraced | second.trace.untraced)),
        tools=[spec.to_mcp() for spec in specs],
    )


def _add(total: Trace, *traces: Trace) -> None:
    for trace in traces:
        for file, lines in trace.entered.items():
            total.entered.setdefault(file, set()).update(lines)
        total.read |= trace.read
        total.listed |= trace.listed
        total.probed |= trace.probed
        total.written |= trace.written


def _refuse_edits(since: float, files: Iterable[Path]) -> None:
    """A fingerprint of the new text beside the tools of the old would pass as fresh."""
    for file in sorted(files):
        if file.suffix in _EDITED_BY_HAND and file.is_file() and since < file.stat().st_mtime <= time.time():
            raise InputError(
                f"{shown_path(file)} changed during the run, so the tools may come from its old text. Capture again."
            )


def _shows(version: str, listed: Mapping[str, Listed]) -> bool:
    """Tell whether the version stands in any text of the tools."""
    texts = re.findall(r'"(?:[^"\\]|\\.)*"', json.dumps([each.tools for each in listed.values()]))
    pattern = re.compile(rf"(?<![\d.]){re.escape(version)}(?!\.?\d)")
    return any(pattern.search(text) for text in texts)
