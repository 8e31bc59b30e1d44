"""What a distribution depends on, and where its project says that each dependency comes from."""

from collections.abc import Collection, Iterator
from email.parser import HeaderParser
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.markers import Marker
from packaging.requirements import Requirement

from toollint.builds.capture.declared import Table
from toollint.core.pyproject import items, read_pyproject, requirement_name, strings, table
from toollint.core.workspace import workspace_of
from toollint.scanner.frameworks import FRAMEWORKS
from toollint.sources.python.requirements import valid_requirements

FRAMEWORK_NAMES = frozenset(name for framework in FRAMEWORKS for name in framework.distributions)


def requirements_in(metadata: str) -> list[Requirement]:
    lines = HeaderParser().parsestr(metadata).get_all("Requires-Dist", [])
    return list(map(Requirement, valid_requirements(lines)))


def python_range_in(metadata: str) -> str:
    return str(HeaderParser().parsestr(metadata).get("Requires-Python", ""))


def applying(requirements: list[Requirement], extras: Collection[str], python: str | None = None) -> list[Requirement]:
    """Keep the requirements that hold with these extras, on this version of Python or else the running one."""
    on = {"python_version": ".".join(python.split(".")[:2]), "python_full_version": python} if python else {}
    return [
        each
        for each in requirements
        if not each.marker or any(each.marker.evaluate({**on, "extra": extra}) for extra in ("", *extras))
    ]


def framework_extras(metadata: str, frameworks: Collection[str] = FRAMEWORK_NAMES) -> list[str]:
    """Name the extras that the tools need: for each framework that is only optional, the smallest that brings it."""
    requirements = requirements_in(metadata)

    def names(*extras: str) -> set[str]:
        return {requirement_name(each.name) for each in applying(requirements, extras)}

    offered = sorted(HeaderParser().parsestr(metadata).get_all("Provides-Extra", []), key=lambda each: len(names(each)))
    chosen: list[str] = []
    for extra in offered:
        if (names(extra) - names(*chosen)).intersection(frameworks):
            chosen.append(extra)
    return chosen


def located(root: Path, requirements: list[Requirement]) -> Iterator[Requirement]:
    """Give each requirement the URL that the project's uv or Poetry tables name for it."""
    workspace, members = workspace_of(root)
    tool = table(read_pyproject(root), "tool")
    sources = {
        requirement_name(name): (base, source)
        for base, listed in (
            (workspace, table(read_pyproject(workspace), "tool", "uv", "sources")),
            (root, table(tool, "uv", "sources")),
            (root, table(tool, "poetry", "dependencies")),
        )
        for name, source in listed.items()
    }
    for requirement in requirements:
        name = requirement_name(requirement.name)
        base, choices = sources.get(name, (root, None))
        urls = (_url(name, choice, base, members) for choice in map(table, items(choices)) if _holds_here(choice))
        url = next(filter(None, urls), requirement.url)
        if url and (url.startswith("file:") or ":" not in url):
            url = (root / url2pathname(urlsplit(url).path)).resolve().as_uri()
        copy = Requirement(str(requirement))
        if url:
            copy.url, copy.specifier = url, type(copy.specifier)()
        yield copy


def local_path(requirement: Requirement) -> Path | None:
    url = urlsplit(requirement.url or "")
    return Path(url2pathname(url.path)) if url.scheme == "file" else None


def _holds_here(source: Table) -> bool:
    try:
        return all(Marker(marker).evaluate() for marker in strings(source.get("marker")))
    except ValueError:
        return False


def _url(name: str, source: Table, base: Path, members: list[Path]) -> str | None:
    part = "".join(f"#subdirectory={folder}" for folder in strings(source.get("subdirectory")))
    match source:
        case {"workspace": True}:
            for member in filter(Path.is_dir, members):
                if requirement_name(str(table(read_pyproject(member), "project").get("name"))) == name:
                    return member.as_uri()
        case {"path": str(path)}:
            return (base / path).resolve().as_uri()
        case {"git": str(repository)}:
            revision = source.get("rev") or source.get("tag") or source.get("branch")
            return f"git+{repository.removeprefix('git+')}{f'@{revision}' if revision else ''}{part}"
        case {"url": str(url)}:
            return url + part
    return None
