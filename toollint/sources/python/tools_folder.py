"""A project's `tools/*.json` definitions."""

from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import DEFAULT_TOOLSET, Catalog
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path, unreadable
from toollint.core.findings import Finding, Notice, Place, Severity
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.tool_list import tools_in, unknown_types


def tools_folder_files(root: Path) -> list[Path]:
    """Return the JSON files directly inside `root/tools`, sorted, and without the hidden ones."""
    folder = root / "tools"
    try:
        paths = list(folder.iterdir())
        files = [path for path in paths if path.suffix == ".json" and path.name[0] != "." and not path.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise unreadable(folder, error) from error
    return sorted(files, key=lambda path: path.name)


def read_tools_folder(root: Path, *, for_build: bool) -> Catalog:
    """Read the definitions. A file that cannot be read becomes an `unresolved` error.

    For a build, a repeated name keeps every definition, for `duplicate_names` to refuse. Otherwise the later one
    takes the earlier one's place, with a `Notice`.
    """
    catalog = Catalog()
    positions: dict[tuple[str | None, str], int] = {}
    for path in tools_folder_files(root):
        try:
            if path.is_fifo():  # Opening it would wait for a writer.
                raise DocumentError(Place(shown_path(path)), "it is a named pipe", "Move it out of tools/.")
            document = JsonDocument(read_bytes(path), shown_path(path))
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
