"""Scan a project, a folder of code or one Python file."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from toollint.core.catalog import Catalog
from toollint.core.config import Settings, load_settings
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.python.capture import committed_capture
from toollint.sources.python.collect import collect
from toollint.sources.python.layout import FileSelection, enclosing_project, is_project, select_path, select_project
from toollint.sources.python.requirements import read_requirements
from toollint.sources.python.siblings import with_sibling_types
from toollint.sources.python.tools_folder import read_tools_folder, tools_folder_files
from toollint.sources.python.walk import is_package
from toollint.sources.reader import SourceArgument, SourceContents

if TYPE_CHECKING:
    from toollint.sources.python.capture.committed import CommittedCapture


def read_python(source: SourceArgument) -> SourceContents:
    """Read a Python file or a folder: a project, its `tools/`, or code. `pyproject.toml` stands for its folder."""
    path = Path(source.text)
    if path.suffix.lower() == ".py" and not path.is_dir():
        return read_python_path(path)
    folder = path if path.is_dir() else path.parent
    contents = _read_folder(folder)
    if os.path.lexists(folder / ".mcp.json"):
        from toollint.sources.mcp.dropped import dropped_in_project

        contents.catalog.dropped_servers += dropped_in_project(folder)
    return contents


def _read_folder(folder: Path) -> SourceContents:
    laid_out_as_project = not is_package(folder) and ((folder / "src").is_dir() or tools_folder_files(folder))
    if is_project(folder) or laid_out_as_project:
        return read_project(folder)
    resolved = read_python_path(folder)
    if folder.name == "tools":
        written = read_tools_folder(folder.parent, for_build=False)
        resolved.catalog.entries += [entry for entry in written.entries if entry not in resolved.catalog.entries]
        resolved.catalog.findings += written.findings
        resolved.catalog.notices += written.notices
        resolved.catalog.texts |= written.texts
    return resolved


def read_project(root: Path, settings: Settings | None = None) -> SourceContents:
    """Read a project's code and its `tools/*.json`."""
    settings = settings or load_settings(root)
    catalog = collect(select_project(root).files, root, settings, read_requirements(root), for_build=False)
    return SourceContents(catalog, settings, root=root)


def read_src(path: Path) -> SourceContents:
    """Read this code with the `tools/*.json` of the working directory, and its settings if it is a project."""
    project = Path() if is_project(Path()) else enclosing_project(path) or Path()
    settings = load_settings(project)
    files, narrowed = _narrowed(select_path(path), settings)
    catalog = collect(files, Path(), narrowed, read_requirements(project), for_build=False)
    return SourceContents(catalog, settings, root=project)


def read_python_path(path: Path) -> SourceContents:
    """Read only the tools defined at this path, with the settings and requirements of the project around it."""
    selection = select_path(path)
    project = enclosing_project(path)
    if project is None:
        return SourceContents(scan_selection(selection, Settings(), Requirements()))
    settings, requirements = load_settings(project), read_requirements(project)
    if committed := committed_capture(project, settings, requirements):
        return SourceContents(_captured_at(selection, settings, committed), settings, root=project)
    files, narrowed = _narrowed(selection, settings)
    catalog = with_sibling_types(scan_python(files, narrowed, requirements), files, project, narrowed, requirements)
    unresolved = {name for finding in catalog.findings if finding.check == "unresolved" for name in finding.tools}
    if unresolved and tools_folder_files(project):  # Add only the JSON definitions that replace unresolved tools.
        catalog = collect(files, project, narrowed, requirements, for_build=False)
        catalog.entries = [entry for entry in catalog.entries if entry.authoring or entry.spec.name in unresolved]
    return SourceContents(catalog, settings, root=project)


def _captured_at(selection: FileSelection, settings: Settings, committed: "CommittedCapture") -> Catalog:
    """A captured tool whose source the scan did not find belongs only to the package as a whole."""
    catalog = committed.joined(scan_python(*_narrowed(selection, settings), committed.requirements))
    if len(selection.chosen) < len(selection.files):
        chosen = {file.path for file in selection.chosen}
        catalog.entries = [entry for entry in catalog.entries if entry.spec.file in chosen]
        catalog.capture = None
    return catalog


def scan_selection(selection: FileSelection, settings: Settings, requirements: Requirements) -> Catalog:
    return scan_python(*_narrowed(selection, settings), requirements)


def _narrowed(selection: FileSelection, settings: Settings) -> tuple[list[SourceFile], Settings]:
    """Return the files to scan, and settings whose `include` lets through only the chosen ones."""
    if len(selection.chosen) == len(selection.files):
        return selection.files, settings
    paths = [file.path for file in selection.chosen]
    if settings.include:
        from pathspec import GitIgnoreSpec

        paths = list(GitIgnoreSpec.from_lines(settings.include).match_files(paths))
    patterns = tuple("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path) for path in paths)
    return (selection.files if patterns else []), replace(settings, include=patterns)
