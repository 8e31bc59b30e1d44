"""A project's metadata, read from its files where the backend has not told it."""

import configparser
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.parser import HeaderParser
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement

from toollint.builds.shipment import Metadata
from toollint.core.files import read_text
from toollint.core.pyproject import items, read_toml, requirement_name, strings, table
from toollint.sources.python.requirements import lines_of_files, poetry_range, read_requirements, valid_requirements

Table = dict[str, Any]

_SCRIPT_GROUPS = {"scripts": "console_scripts", "gui-scripts": "gui_scripts"}


def declared_metadata(root: Path, pyproject: Table, version: str, *, run_hooks: bool = True) -> Metadata:
    """Spell each backend's own tables as a `[project]` table, and that as a wheel would."""
    project = {
        **_from_setup_cfg(root),
        **_from_poetry(table(pyproject, "tool", "poetry")),
        **table(pyproject, "project"),
    }
    project["version"] = version
    if run_hooks:
        _apply_hatch_hooks(root, table(hatch_table(root, pyproject), "metadata", "hooks"), project)
    if "dependencies" not in project and ("project" not in pyproject or "dependencies" in project.get("dynamic", ())):
        recorded = sdist_metadata(root).get_all("Requires-Dist")
        project["dependencies"] = recorded or list(read_requirements(root).declared)
    groups = {
        **table(project, "entry-points"),
        **{group: project[key] for key, group in _SCRIPT_GROUPS.items() if project.get(key)},
    }
    entry_points = {group: {name: str(value) for name, value in table(each).items()} for group, each in groups.items()}
    text = "".join(f"{key}: {' '.join(str(value).split())}\n" for key, value in _fields(root, project) if value)
    return Metadata(text, entry_points)


def hatch_table(root: Path, pyproject: Table) -> Table:
    separate = read_toml(root / "hatch.toml") if (root / "hatch.toml").is_file() else {}
    return {**table(pyproject, "tool", "hatch"), **separate}


def sdist_metadata(root: Path) -> Message:
    """Return what an unpacked sdist records, which is empty for any other folder."""
    return HeaderParser().parsestr(read_text(root / "PKG-INFO") if (root / "PKG-INFO").is_file() else "")


def _fields(root: Path, project: Table) -> Iterator[tuple[str, object]]:
    yield "Metadata-Version", "2.4"
    yield "Name", project.get("name") or root.name
    yield "Version", project["version"]
    yield "Summary", project.get("description")
    yield "Keywords", ",".join(strings(project.get("keywords")))
    licence = project.get("license")
    yield ("License-Expression", licence) if isinstance(licence, str) else ("License", table(licence).get("text"))
    for role in ("Author", "Maintainer"):
        people = list(map(table, items(project.get(f"{role.lower()}s"))))
        yield role, ", ".join(str(each.get("name", "")) for each in people if "email" not in each)
        mailed = (each for each in people if "email" in each)
        yield (
            f"{role}-email",
            ", ".join(f"{each['name']} <{each['email']}>" if "name" in each else str(each["email"]) for each in mailed),
        )
    yield from (("Project-URL", f"{label}, {url}") for label, url in table(project, "urls").items())
    yield from (("Classifier", each) for each in strings(project.get("classifiers")))
    yield "Requires-Python", project.get("requires-python")
    yield from (("Requires-Dist", each) for each in _requirements(root, project.get("dependencies")))
    for extra, lines in table(project, "optional-dependencies").items():
        yield "Provides-Extra", requirement_name(extra)
        for each in _requirements(root, lines):
            condition = f"extra == {requirement_name(extra)!r}"
            each.marker = Marker(f"({each.marker}) and {condition}" if each.marker else condition)
            yield "Requires-Dist", each


def _requirements(root: Path, lines: Any) -> Iterator[Requirement]:
    def hatch_uri(match: re.Match[str]) -> str:
        return root.joinpath(*[".."] * match[0].count(":parent")).resolve().as_uri()

    spelled = (
        re.sub(r"\{root(?::parent)*:uri\}", hatch_uri, line).replace("file:///${PROJECT_ROOT}", root.as_uri())
        for line in strings(lines)
    )
    return map(Requirement, valid_requirements(spelled))


def _apply_hatch_hooks(root: Path, hooks: Table, project: Table) -> None:
    """Run the metadata hooks that are installed. Of the others, read the dependencies that their tables list."""
    if not hooks:
        return
    from hatchling.metadata.core import HatchMetadataSettings
    from hatchling.plugin.manager import PluginManager

    for name, options in hooks.items():
        with suppress(Exception):  # The plugin, or a package that it needs, is installed only for a build.
            HatchMetadataSettings(str(root), {"hooks": {name: options}}, PluginManager()).hooks[name].update(project)
            continue
        options = table(options)
        optional = table(options, "optional-dependencies")
        if name == "requirements_txt":
            required = list(lines_of_files(root, strings(options.get("files", options.get("filename")))))
            optional = {extra: list(lines_of_files(root, strings(files))) for extra, files in optional.items()}
        else:
            required = _with_version(options.get("dependencies"), project["version"])
            optional = {extra: _with_version(lines, project["version"]) for extra, lines in optional.items()}
        project.update(
            {key: value for key, value in (("dependencies", required), ("optional-dependencies", optional)) if value}
        )


def _with_version(lines: Any, version: str) -> list[str]:
    return [re.sub(r"\{\{\s*version\b.*?\}\}", version, line) for line in strings(lines)]


def _from_poetry(poetry: Table) -> Table:
    if not poetry:
        return {}
    project: Table = {
        key: poetry[key]
        for key in ("name", "description", "keywords", "classifiers", "urls", "license")
        if key in poetry
    }
    required: list[str] = []
    by_name: dict[str, list[str]] = {}
    for name, value in table(poetry, "dependencies").items():
        if name == "python":
            project["requires-python"] = poetry_range(str(value))
            continue
        for choice in (table(each) or {"version": str(each)} for each in items(value)):
            by_name.setdefault(requirement_name(name), []).append(line := _poetry_requirement(name, choice))
            required += [] if choice.get("optional") else [line]
    project["dependencies"] = required
    project["optional-dependencies"] = {
        extra: [line for name in strings(names) for line in by_name.get(requirement_name(name), ())]
        for extra, names in table(poetry, "extras").items()
    }
    project["scripts"] = {
        name: script if isinstance(script, str) else table(script).get("callable", table(script).get("reference"))
        for name, script in table(poetry, "scripts").items()
        if table(script).get("type") != "file"
    }
    return {**project, "entry-points": table(poetry, "plugins")}


def _poetry_requirement(name: str, choice: Table) -> str:
    pythons = re.findall(r"([<>=!~]+)([^,]+)", poetry_range(str(choice.get("python", ""))))
    conditions = [
        *(
            f"python_{'full_' if version.count('.') > 1 else ''}version {operator} {version!r}"
            for operator, version in pythons
        ),
        *(f"sys_platform == {platform!r}" for platform in strings(choice.get("platform"))),
        *(f"({marker})" for marker in strings(choice.get("markers"))),
    ]
    extras = ",".join(strings(choice.get("extras")))
    line = f"{name}[{extras}]{poetry_range(str(choice.get('version', '')))}"
    return f"{line}; {' and '.join(conditions)}" if conditions else line


def _from_setup_cfg(root: Path) -> Table:
    """Read the little that a run needs, for a project whose setup.py cannot run here."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    if (root / "setup.cfg").is_file():
        with suppress(configparser.Error):
            parser.read_string(read_text(root / "setup.cfg"))
    groups = parser["options.entry_points"] if parser.has_section("options.entry_points") else {}
    return {
        "name": parser.get("metadata", "name", fallback=None),
        "description": parser.get("metadata", "description", fallback=None),
        "requires-python": parser.get("options", "python_requires", fallback=None),
        "entry-points": {group: dict(re.findall(r"(\S+?)\s*=\s*(.+)", groups[group])) for group in groups},
    }
