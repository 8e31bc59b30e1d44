"""Prepare a Python process of a run. Its `sitecustomize` calls `start`, so child processes are prepared too."""

import json
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from types import CodeType
from typing import Any

from .bytecode import compiled
from .contracts import excuse_contracts
from .env_files import hide_env_files
from .files import FileWatcher
from .finder import TreeFinder
from .functions import watch_functions
from .moved_files import redirect_files
from .network import refuse_connections
from .programs import watch_programs
from .recorder import Recorder


def start(site: str) -> None:
    with open(os.path.join(site, "plan.json"), "rb") as stream:
        plan = json.load(stream)
    recorder = Recorder(plan)
    if not plan["network"]:
        refuse_connections(recorder, plan["scratch"])
    is_hidden = hide_env_files(set(plan["shipped_env_files"]), plan["scratch"])
    _watch_loading(recorder, plan["frameworks"], plan["bytecode"])
    if plan["roots"]:
        TreeFinder(plan, recorder).install()
        excuse_contracts()
        FileWatcher(recorder, plan["frameworks"], is_hidden).install()
        if plan["moved"]:
            redirect_files(plan["moved"])
        watch_programs(recorder, site)
        watch_functions(recorder)
    _run_shadowed_sitecustomize(site)


def _watch_loading(recorder: Recorder, frameworks: list[str], cache: str) -> None:
    loader: Any = SourceFileLoader
    plain_get_code = loader.get_code
    prefixes = tuple(f"{package}." for package in frameworks)
    seen: set[str] = set()

    def get_code(self: Any, name: str) -> CodeType:
        dotted = f"{name}."
        if dotted.startswith(prefixes):
            for package in frameworks:
                if package not in seen and dotted.startswith(f"{package}."):
                    seen.add(package)
                    recorder.note("imported", package, *map(str, sys.path))
        if path := recorder.project_path(self.path):
            recorder.note("ran", path)
            return compiled(self, cache)
        code: CodeType = plain_get_code(self, name)
        return code

    loader.get_code = get_code


def _run_shadowed_sitecustomize(site: str) -> None:
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != site])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))
