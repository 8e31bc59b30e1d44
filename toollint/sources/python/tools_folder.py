"""A project's `tools/*.json` definitions."""

import json
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import DEFAULT_TOOLSET, Catalog
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path, unreadable
from toollint.core.findings import Finding, Notice, Place, Severity
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.tool_list import tools_in, unknown_types
from toollint.sources.python.exclusions import excluded_files

_MANIFEST_NAMES = {"package.json", "package-lock.json", "npm-shrinkwrap.json", "composer.json", "bower.json"}
_MANIFEST_NAMES |= {"deno.json", "jsr.json", "tsconfig.json", "jsconfig.json", "devcontainer.json", "vcpkg.json"}
_MANIFEST_KEYS = {"dependencies", "devDependencies", "scripts", "lockfileVersion", "compilerOptions", "workspaces"}
_MANIFEST_KEYS |= {"private", "main", "bin", "license", "engines", "manifest_version", "start_url", "extends"}
_MANIFEST_KEYS |= {"configurations", "image", "targets", "remotes", "packages", "repository", "$schema"}
_TOOL_KEYS = {"tools", "functions", "function", "functiondeclarations", "toolspec", "toolconfig", "custom", "result"}
_TOOL_KEYS |= {"parameters", "inputschema", "parametersjsonschema"}
_PLAIN_KEYS = {"name", "description", "title", "type", "annotations", "_meta", "keywords", "source_file", "source_line"}
_PLAIN_KEYS |= {"icons", "execution"}


def tools_folder_files(root: Path) -> list[Path]:
    """Return the JSON files directly inside `root/tools`, sorted, and without the hidden ones."""
    folder = root / "tools"
    try:
        paths = list(folder.iterdir())
        files = [path for path in paths if path.suffix.lower() == ".json" and path.name[0] != "." and not path.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise unreadable(folder, error) from error
    return sorted(files, key=lambda path: path.name)


def published_files(root: Path) -> list[Path]:
    """Return the files that a build reads as definitions, which its sdist must therefore carry."""
    files = tools_folder_files(root)
    strays = _stray_files(root, files, for_build=True)
    return [file for file in files if file not in strays]


def _stray_files(root: Path, files: list[Path], *, for_build: bool) -> dict[Path, Finding]:
    def finding(path: Path, severity: Severity, reason: str, remedy: str) -> Finding:
        message = f"{shown_path(path)} {reason}, so no tool is read from it."
        return Finding("stray_file", severity, message, places=[Place(shown_path(path))], remedy=remedy)

    remedy = 'Move it out of tools/. If it does define a tool, give that an "inputSchema".'
    strays = {path: finding(path, Severity.WARNING, "is no tool list", remedy) for path in files if _is_foreign(path)}
    remedy = "Move it out of tools/ or start its name with a dot. To publish its tools, stop excluding it."
    for path, cause in excluded_files(root, (path for path in files if for_build and path not in strays)).items():
        strays[path] = finding(path, Severity.ERROR, f"is kept from publication by {cause}", remedy)
    return strays


def _is_foreign(path: Path) -> bool:
    """Tell another program's manifest or settings from a definition, even from one that has a mistake."""
    try:
        document = json.loads(read_bytes(path)) if path.is_file() else None
    except (InputError, ValueError, RecursionError):
        return path.name.lower() in _MANIFEST_NAMES  # Some of these may hold comments.
    if not isinstance(document, dict) or _TOOL_KEYS & {key.lower().replace("_", "") for key in document}:
        return False
    # Editors take a `$schema` in any file, so it counts only beside other keys that no tool has.
    unknown = document.keys() - _PLAIN_KEYS
    is_manifest = bool(unknown & _MANIFEST_KEYS) and unknown != {"$schema"}
    is_release = "version" in unknown and "description" not in document
    return path.name.lower() in _MANIFEST_NAMES or is_manifest or is_release


def read_tools_folder(root: Path, *, for_build: bool) -> Catalog:
    """Read the definitions. A file that cannot be read becomes an `unresolved` error.

    For a build, a repeated name keeps every definition, for `duplicate_names` to refuse. Otherwise the later one
    takes the earlier one's place, with a `Notice`.
    """
    catalog = Catalog()
    positions: dict[tuple[str | None, str], int] = {}
    files = tools_folder_files(root)
    strays = _stray_files(root, files, for_build=for_build)
    catalog.findings += strays.values()
    for path in (file for file in files if file not in strays):
        try:
            if path.is_fifo():  # Opening it would wait for a writer.
                raise DocumentError(Place(shown_path(path)), "it is a named pipe", "Move it out of tools/.")
            document = JsonDocument(read_bytes(path), shown_path(path))
            if not document.text.strip():
                raise DocumentError(Place(document.shown), "it is empty", "Restore it, delete it, or write [] in it.")
            listed = tools_in(document)
        except InputError as error:
            catalog.findings.append(_unresolved(error, shown_path(path)))
            continue
        catalog.texts[document.shown] = document.text
        for entry in listed:
            spec = replace(entry.spec, toolset=entry.spec.toolset or DEFAULT_TOOLSET)
            entry = replace(entry, spec=spec, source_file=shown_path(path))
            position = positions.setdefault((spec.toolset, spec.name), len(catalog.entries))
            if for_build or position == len(catalog.entries):
                catalog.entries.append(entry)
            else:
                message = f"Duplicate tool '{spec.name}' replaces the definition at {catalog.entries[position].place}."
                remedy = "Rename or remove one: a wheel build refuses this."
                catalog.notices.append(Notice(entry.place, f"{message} {remedy}"))
                catalog.entries[position] = entry
            if for_build:
                catalog.findings += unknown_types(entry, Severity.ERROR)
    return catalog


def _unresolved(error: InputError, shown: str) -> Finding:
    if isinstance(error, DocumentError):
        message, place, remedy = f"The tools in {shown} cannot be read: {error.reason}.", error.place, error.remedy
    else:
        message, place, remedy = str(error), Place(shown), "Correct the file, or move it out of tools/."
    return Finding("unresolved", Severity.ERROR, message, places=[place], remedy=remedy)
