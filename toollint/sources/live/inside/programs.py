"""Note the programs that a process starts, where the tracer cannot follow."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from typing import Any

from .recorder import Recorder
from .wrapping import listen

_PYTHON = re.compile(r"(python|pypy)[\d.]*[tw]?(\.exe)?", re.IGNORECASE)
_ISOLATING_OPTION = re.compile(r"-[bBdiOPqsuvx]*[IES]")
_SHELLS = {"sh", "bash", "dash", "zsh", "cmd"}
_PREFIXES = {"env", "nice", "nohup", "setsid", "timeout"}
_LAUNCHERS = {"uv", "uvx", "pipx", "poetry", "pdm", "hatch", "pixi", "conda", "tox", "nox", "docker", "podman"}


def watch_programs(recorder: Recorder, site: str) -> None:
    def on_start(command: Any, folder: Any, env: Mapping[Any, Any] | None) -> None:
        is_one_word = isinstance(command, str | bytes | os.PathLike)
        words = [os.fsdecode(word) for word in ([command] if is_one_word else command)]
        if not words:
            return
        if _program(words[0]) in _SHELLS:
            words = [part for word in words for part in _split(word)]
        variables = {os.fsdecode(name): value for name, value in (os.environ if env is None else env).items()}
        keeps_tracer = site in os.fsdecode(variables.get("PYTHONPATH", "")).split(os.pathsep)
        for index, word in enumerate(words):
            is_program = index == 0 or _program(words[0]) in _SHELLS | _PREFIXES
            if is_program and _program(word) in _LAUNCHERS:
                recorder.note("untraced", _program(word))
            elif is_program and _PYTHON.fullmatch(os.path.basename(word)):
                if not keeps_tracer or _is_isolated(words[index + 1 :]):
                    recorder.note("untraced", "python")
            elif index == 0 and not keeps_tracer and _is_python_script(word):
                recorder.note("untraced", _program(word))
            for text in {word, word.partition("=")[2]} - {""}:
                path = recorder.project_path(os.path.join(os.fsdecode(folder or ""), text))
                if path and os.path.isfile(path):
                    recorder.note("read", path)
                elif path and os.path.isdir(path):
                    recorder.note("listed", path)

    listen("subprocess.Popen", lambda program, command, folder, env: on_start(command, folder, env))
    listen("os.system", lambda line: on_start(["sh", line], None, None))
    for event in ("os.exec", "os.posix_spawn"):
        listen(event, lambda program, command, env: on_start(command, None, env))


def _program(word: str) -> str:
    return os.path.basename(word).lower().removesuffix(".exe")


def _split(line: str) -> list[str]:
    try:
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        return list(lexer)
    except ValueError:
        return line.split()


def _is_isolated(arguments: list[str]) -> bool:
    remaining = iter(arguments)
    for argument in remaining:
        if _ISOLATING_OPTION.match(argument):
            return True
        if argument in ("-W", "-X"):
            next(remaining, None)
        elif argument[:2] in ("-c", "-m") or not argument.startswith("-"):
            break
    return False


def _is_python_script(word: str) -> bool:
    scripts = os.path.dirname(sys.executable)
    return word.endswith(".py") or os.path.isfile(os.path.join(scripts, os.path.basename(word)))
