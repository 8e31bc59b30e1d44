"""Run one profile in a clean environment, and report what it listed and what it used."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from toollint.core.config import Profile
from toollint.core.errors import InputError
from toollint.runtime.spec import Json
from toollint.sources.live.process import TimedProcess, unwinding_on_sigterm
from toollint.sources.live.stage import INSIDE, Stage
from toollint.sources.live.stdio_client import BadAnswer, ServerGone, StdioClient
from toollint.sources.live.trace_log import read_log
from toollint.sources.live.witness import LocalDistribution, Origin, Witness

_IMPORT_TIMEOUT = 120
_ENV_REMEDY = 'env = { NAME = "value" }, for each variable that it needs. It sees none of yours, and no .env file.'
_STDIO_REMEDY = "command, with the arguments that make it serve MCP on stdio."
_OBJECT_REMEDY = 'object = "module:name" in place of command, to list a server or its tools without starting it.'
_MISSING_MODULE = re.compile(r"^ModuleNotFoundError: No module named '(\w+)")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class RunFailed(InputError):
    """The project's code failed, hung or listed nothing."""


def run_profile(
    name: str, profile: Profile, python: Path, local: Sequence[LocalDistribution] = (), *, is_second: bool = False
) -> Witness:
    """List the tools of a profile that has either a `command` or an `object`.

    With `local`, the project first, their working trees run and are traced. Without, what is installed runs as it is.
    `is_second` changes the hash seed, home, user and time zone, to show what depends on them.
    """
    with _stage(python, local, network=profile.network, is_second=is_second) as stage:
        run = _ProfileRun(name, profile, stage, local)
        witness = run.list_object(profile.object) if profile.object else run.list_server()
        witness.places = stage.places()
        return witness


def import_modules(modules: Sequence[str], python: Path) -> None:
    """Import installed modules in the clean environment of a run, or raise `RunFailed` with the traceback's end."""
    with _stage(python, (), network=False, is_second=False) as stage:
        process, status, answer = _ask(stage, ["import", *modules], stage.environment({}), _IMPORT_TIMEOUT)
        if answer is None:
            shown = ", ".join(modules[:5]) + (" and others" if len(modules) > 5 else "")
            outcome = f"did not end within {_IMPORT_TIMEOUT} seconds" if process.is_timed_out else "failed"
            lines = process.stderr_tail() or [f"Python ended with status {status}."]
            raise _failure([f"Importing {shown} {outcome}:", *_indented(lines), *_refusals(stage)])


class _ProfileRun:
    def __init__(self, name: str, profile: Profile, stage: Stage, local: Sequence[LocalDistribution]) -> None:
        self._name = name
        self._profile = profile
        self._stage = stage
        self._root = local[0].root.resolve() if local else None
        self._env = stage.environment({key: self._located(value) for key, value in profile.env.items()})
        key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
        self._table = f"[tool.toollint.capture.{key}]"

    def list_server(self) -> Witness:
        with TimedProcess(self._command(), self._env, self._stage.work, self._profile.timeout) as process:
            client = StdioClient(process.stdin, process.stdout)
            try:
                witness = client.list_tools()
                if witness.tools:
                    return self._traced(witness)  # While it still runs, so that its shutdown is no input.
                problem, remedies = "listed no tools", [_ENV_REMEDY, _OBJECT_REMEDY]
            except BadAnswer as error:
                problem, remedies = str(error), [_ENV_REMEDY, _OBJECT_REMEDY]
            except ServerGone:
                problem = f"ended with status {process.wait()} before it listed its tools"
                remedies = [_ENV_REMEDY, _STDIO_REMEDY, _OBJECT_REMEDY]
        raise self._failed(problem, process, remedies, client.junk)

    def list_object(self, reference: str) -> Witness:
        self._stage.add_listers()
        process, status, answer = _ask(self._stage, ["list", reference], self._env, self._profile.timeout)
        other = "object, naming a server, agent, toolset or list of tools, or a function that returns one."
        if answer is None:
            raise self._failed(f"ended with status {status} before it listed its tools", process, [_ENV_REMEDY, other])
        if "error" in answer:
            raise self._failed(f"cannot be listed: {answer['error']}", process, [other])
        if faults := answer.get("faults"):
            lines = _indented([f"{fault['name']}: {fault['reason']}" for fault in faults])
            raise _failure([f"Profile {self._name!r}: `{reference}` has tools that cannot be listed:", *lines])
        if not answer["tools"]:
            raise self._failed("listed no tools", process, [_ENV_REMEDY, other])
        origins = {
            tool: Origin(Path(origin["file"]), origin.get("line"), origin.get("qualname"))
            for tool, origin in answer["origins"].items()
            if origin.get("file")
        }
        witness = Witness(answer["tools"], answer["server"], answer["instructions"], set(answer["kinds"]))
        witness.origins = origins
        return self._traced(witness)

    def _traced(self, witness: Witness) -> Witness:
        witness.trace, witness.versions = read_log(self._stage.log.read_bytes())
        return witness

    def _command(self) -> list[str]:
        program, *given = self._profile.command
        arguments = [
            argument if before in ("-m", "-c") and program.startswith("python") else self._located(argument)
            for before, argument in zip([program, *given], given, strict=False)
        ]
        scripts = sorted(script.name for script in self._stage.scripts.iterdir())
        if program in scripts:
            return [str(self._stage.python), str(self._stage.scripts / program), *arguments]
        if program in ("python", "python3"):
            return [str(self._stage.python), *arguments]
        found = shutil.which(program, path=os.pathsep.join(self._stage.program_folders()))
        if found and Path(program).name == program:
            return [found, *arguments]
        choices = ", ".join(map(json.dumps, [*scripts, "python"]))
        raise RunFailed(
            f"Profile {self._name!r}: {program!r} is neither a script of the project nor a program in the environment "
            f"of {self._stage.python}. In {self._table}, begin command with one of: {choices}."
        )

    def _located(self, text: str) -> str:
        """Make a path in the project absolute, since the run has another working folder."""
        if text.startswith("-") and "=" in text:
            option, _, value = text.partition("=")
            return f"{option}={self._located(value)}"
        is_file = self._root is not None and os.path.isfile(self._root / text)  # noqa: PTH113 - It never raises.
        return os.path.normpath((self._root or Path.cwd()) / text) if is_file or text.startswith("./") else text

    def _failed(self, problem: str, process: TimedProcess, remedies: list[str], junk: Sequence[str] = ()) -> RunFailed:
        if process.is_timed_out:
            problem = f"did not list its tools within {self._profile.timeout} seconds"
            remedies = [*remedies, f"timeout = {self._profile.timeout * 2}, if it is only slow to start."]
        subject = self._profile.object or shlex.join(self._profile.command)
        lines = [f"Profile {self._name!r}: `{subject}` {problem.rstrip('.')}."]
        for stream, tail in (("stdout", junk), ("stderr", process.stderr_tail())):
            if tail:
                lines += [f"The end of its {stream}:", *_indented(tail)]
        if missing := _MISSING_MODULE.search("".join(process.stderr_tail()[-1:])):
            install = f"install it for {self._stage.python}, or name an environment that has it with --python"
            lines.append(
                f"If `{missing[1]}` is a dependency, {install if self._root else 'the wheel must require it'}."
            )
        if refusals := _refusals(self._stage):
            lines += refusals
            remedies = ["network = true, if it needs those connections to list its tools.", *remedies]
        return _failure([*lines, f"What you can set in {self._table}:", *_indented(remedies)])


@contextmanager
def _stage(python: Path, local: Sequence[LocalDistribution], *, network: bool, is_second: bool) -> Iterator[Stage]:
    if not python.is_file():
        raise RunFailed(f"{python}: there is no such Python. Name the interpreter of the project's environment.")
    with unwinding_on_sigterm(), tempfile.TemporaryDirectory(prefix="toollint-", ignore_cleanup_errors=True) as scratch:
        yield Stage(Path(scratch), _behind_shim(python), local, network=network, is_second=is_second)


def _behind_shim(python: Path) -> Path:
    """A version manager's shim chooses a Python by the user's variables and folder, which a run does not have."""
    try:
        with python.open("rb") as stream:
            if stream.read(2) != b"#!":
                return python
        question = [str(python.absolute()), "-I", "-c", "import sys; print(sys.executable)"]
        answer = subprocess.run(question, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError) as error:
        raise RunFailed(f"{python} does not start. Name the interpreter of the project's environment.") from error
    return Path(os.fsdecode(answer.stdout.strip()))


def _ask(stage: Stage, task: list[str], env: dict[str, str], timeout: int) -> tuple[TimedProcess, int, Json | None]:
    """Give a task to `inside/__main__.py`, and return the ended process, its status and its answer."""
    answer = stage.scratch / "answer.json"
    with TimedProcess([str(stage.python), "-m", INSIDE, str(answer), *task], env, stage.work, timeout) as process:
        process.stdin.close()
        status = process.wait()
    return process, status, json.loads(answer.read_bytes()) if status == 0 and answer.exists() else None


def _refusals(stage: Stage) -> list[str]:
    refused = sorted(read_log(stage.log.read_bytes())[0].refused)
    return [f"It was refused connections to: {', '.join(refused[:10])}."] if refused else []


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _failure(lines: list[str]) -> RunFailed:
    return RunFailed(_TERMINAL_CODES.sub("", "\n".join(lines)))
