"""The process that imports a user's file for `file.py:TOOLS`, and writes what it finds as JSON."""

import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.runtime.spec import Json
from toollint.sources.live.objects import function_of, to_spec

_REMEDY = "List LangChain tools, ToolSpecs, tool dicts, or functions whose annotations Pydantic can describe."


def _answer(path: Path, name: str) -> Json:
    start = Path.cwd()
    try:
        value: Any = _import(path)
        for step in name.split("."):
            if not hasattr(value, step):
                return {"error": f"{_shown(path, start)} defines no {name!r}. Name its list of tools after the colon."}
            value = getattr(value, step)
        members = _members(value)
    except BaseException as error:
        return {"error": _failure(error, path, start)}
    return {"items": [_item(member, f"{name}[{index}]", path, start) for index, member in enumerate(members)]}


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
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _members(value: Any) -> list[Any]:
    for method in ("tools", "get_tools"):  # A ToolSource, or a LangChain toolkit.
        if callable(getattr(value, method, None)):
            return list(getattr(value, method)())
    if isinstance(value, Mapping):
        return [value] if isinstance(value.get("name", value.get("type")), str) else list(value.values())
    is_one = callable(value) or hasattr(value, "name") or isinstance(value, str) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def _item(member: Any, label: str, path: Path, start: Path) -> Json:
    code = getattr(inspect.unwrap(function_of(member)), "__code__", None)
    place: Json = {"file": _shown(path, start), "line": None}
    if code and Path(code.co_filename).is_file():
        place = {"file": _shown(Path(code.co_filename), start), "line": code.co_firstlineno}
    try:
        spec = to_spec(member)
        tool = json.loads(json.dumps(spec.to_mcp(), allow_nan=False))
    except Exception as error:
        reason = error.args[0] if isinstance(error, InputError) else _summary(error)
        return {**place, "name": str(getattr(member, "__name__", label)), "reason": reason, "remedy": _REMEDY}
    return {**place, "tool": tool, "keywords": list(spec.keywords)}


def _failure(error: BaseException, path: Path, start: Path) -> str:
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
    return f"{place}: importing it raised {_summary(error)}. {remedy}"


def _summary(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{type(error).__name__}: {first_line:.300}".removesuffix(": ")


def _shown(path: Path, start: Path) -> str:
    os.chdir(start)  # The imported code may have moved.
    return shown_path(path)


if __name__ == "__main__":
    _file, _name, _answer_file = sys.argv[1:]
    Path(_answer_file).write_text(json.dumps(_answer(Path(_file).absolute(), _name)))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # Threads that the file started would keep this process alive.
