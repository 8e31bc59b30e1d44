"""The process that imports a user's file for `file.py:TOOLS`, and writes what it finds as JSON."""

import importlib
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from toollint.core.backports import first_of_group
from toollint.core.files import shown_path
from toollint.runtime.spec import Json
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.tool_list import tools_in
from toollint.sources.live.listers.listing import Listing, NotListable, Undescribed, summary
from toollint.sources.live.listers.walk import collect

_REMEDY = "Name a server, an agent or a list of tools. A function needs annotations that Pydantic can describe."


def _answer(path: Path, name: str) -> Json:
    start = Path.cwd()
    try:
        value: Any = _import(path)
        for step in name.split("."):
            if not hasattr(value, step):
                return {
                    "error": f"{_shown(path, start)} defines no {name!r}. Name what holds its tools after the colon."
                }
            value = getattr(value, step)
    except BaseException as error:
        return {"error": _failure("importing it", error, path, start)}
    try:
        # A plain function is a tool here, so it is never called as a factory.
        listing = collect(value, calls_factories=False, label=name, read_dict=_read_dict)
    except NotListable as error:
        listing = Listing(faults=[Undescribed(name, str(error), None)])
    except BaseException as error:
        return {"error": _failure(f"listing {name}", error, path, start)}
    tools = [
        {**_place(each.origin, path, start), "tool": each.tool, "keywords": list(each.keywords)}
        for each in listing.tools
    ]
    faults = [
        {**_place(each.origin, path, start), "name": each.name, "reason": each.reason, "remedy": _REMEDY}
        for each in listing.faults
    ]
    return {"items": tools + faults}


def _import(path: Path) -> ModuleType:
    """Import a package's module under its full name, so that its relative imports work."""
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.argv = [str(path)]
    sys.path[:0] = [str(root), str(Path.cwd())]
    steps = [step for step in path.relative_to(root).with_suffix("").parts if step != "__init__"]
    if root != path.parent and steps[0] not in sys.modules:
        return importlib.import_module(".".join(steps))
    name = f"_{path.stem}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _read_dict(definition: Mapping[str, Any], listing: Listing) -> None:
    """toollint is at hand here, so a dict may have any shape that a tool list may."""
    try:
        entries = tools_in(JsonDocument(json.dumps(dict(definition)).encode(), "<dict>"))
    except DocumentError as error:
        raise NotListable(error.reason) from error
    for entry in entries:
        listing.add_entry(entry.spec.to_mcp(), keywords=entry.spec.keywords)


def _place(origin: Json | None, path: Path, start: Path) -> Json:
    file, line = (Path(origin["file"]), origin["line"]) if origin else (path, None)
    return {"file": _shown(file, start), "line": line}


def _failure(step: str, error: BaseException, path: Path, start: Path) -> str:
    error = first_of_group(error)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == path]
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines = [error.lineno]
    place = ":".join([_shown(path, start), *map(str, lines[-1:])])
    if isinstance(error, ModuleNotFoundError):
        remedy = "Install toollint in the environment that has this file's dependencies."
    elif isinstance(error, SystemExit):
        remedy = 'Put what runs the program under `if __name__ == "__main__":`.'
    else:
        remedy = "Mend that, or name the file alone to scan it without running it."
    return f"{place}: {step} raised {summary(error)}. {remedy}"


def _shown(path: Path, start: Path) -> str:
    os.chdir(start)  # The imported code may have moved.
    return shown_path(path)


if __name__ == "__main__":
    _file, _name, _answer_file = sys.argv[1:]
    Path(_answer_file).write_text(json.dumps(_answer(Path(_file).absolute(), _name)))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # Threads that the file started would keep this process alive.
