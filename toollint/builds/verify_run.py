"""Install a verified wheel, start it, and compare what it lists with its contract."""

import configparser
import json
import os
import re
import shlex
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from toollint.builds.capture.dependencies import framework_extras
from toollint.builds.capture.profiles import completed
from toollint.builds.verify import Verification
from toollint.builds.wheel_environment import installed_wheel
from toollint.core.config import Profile
from toollint.core.errors import InputError
from toollint.core.files import MAX_BYTES
from toollint.core.pyproject import requirement_name, table
from toollint.output.text import counted
from toollint.runtime import ToolSpec
from toollint.runtime.contract.check import differences
from toollint.runtime.contract.stored import FILE_NAME, scan_record
from toollint.runtime.profiles import is_in_profile
from toollint.scanner.frameworks import FRAMEWORKS
from toollint.sources.live.run import RunFailed, import_modules, run_profile
from toollint.sources.live.witness import Witness
from toollint.sources.python.capture.freshness import versions_that_ran
from toollint.sources.python.capture.stored import Capture
from toollint.sources.python.capture.varying import without_places
from toollint.sources.wheel import open_wheel

_MCP_FRAMEWORKS = frozenset({"mcp", "fastmcp"})
_BROKEN_CODE = re.compile(r"(?m)^\W*(?:ModuleNotFound|Import|Syntax|Name|Type|Attribute)Error: (?!.*None)")
"""Errors that no argument would cure. One about None may well come from an unset variable."""
_SCRIPT_TIMEOUT = 30
_COLD_START = 3
"""How many times longer than a profile's `timeout` a run may take here, where every import has to be compiled."""
_LOADER = "_toollint_server"
_MOST_NAMED = 8


@dataclass
class TrialRun:
    """What running one wheel showed."""

    steps: list[str] = field(default_factory=list)
    """What was installed, run and left unchecked, in sentences."""
    faults: list[str] = field(default_factory=list)
    """Each may have several lines."""


def run_wheel(
    wheel: Path, verified: Verification, chosen: Path | None, progress: Callable[[str], object], *, lowest: bool = False
) -> TrialRun:
    """Run a wheel that has passed `verify_wheel`. `chosen` is the Python to make its environment from."""
    facts = WheelFacts.read(wheel, str(verified.path))
    extras = framework_extras(facts.metadata, facts.frameworks)
    with installed_wheel(wheel, facts.metadata, extras, chosen, progress, lowest=lowest) as python:
        names = (*sorted(facts.frameworks), "pydantic")
        versions = _listed([f"{name} {python.installed[name]}" for name in names if name in python.installed])
        trial = _Trial(verified, facts, python.path, progress)
        trial.result.steps.append(
            f"Installed{f' with [{_listed(extras)}]' if extras else ''} on Python {python.version}, with the "
            f"{'lowest direct' if lowest else 'newest'} dependencies that it admits{versions and f': {versions}'}."
        )
        if verified.profiles:
            trial.run_profiles()
        else:
            trial.run_scanned_servers()
        trial.import_the_rest()
        return trial.result


@dataclass(frozen=True)
class WheelFacts:
    name: str
    metadata: str
    scripts: Mapping[str, str]
    """Each console script's `module:function`."""
    paths: Collection[str]
    frameworks: Collection[str]
    """The distribution names of those that the scan met or the capture ran."""
    omitted: Collection[str]

    @classmethod
    def read(cls, wheel: Path, contract: str | None) -> "WheelFacts":
        with open_wheel(wheel, trusted=False) as contents, zipfile.ZipFile(wheel) as archive:
            metadata = next(file for file in contents.files if re.fullmatch(r"[^/]+\.dist-info/METADATA", file.path))
            document = json.loads(contents.readers[contract]()) if contract else {}
            parser = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
            parser.optionxform = str  # type: ignore[assignment, method-assign]
            if (path := metadata.path.replace("/METADATA", "/entry_points.txt")) in archive.namelist():
                try:
                    with archive.open(path) as stream:
                        parser.read_string(stream.read(MAX_BYTES).decode(errors="replace"), path)
                except (configparser.Error, zipfile.BadZipFile) as error:
                    raise InputError(f"{wheel}: {path} is damaged ({error}). Build the wheel again.") from error
            scanned = (each for each in FRAMEWORKS if each.name in table(document, "scan", "frameworks"))
            frameworks = {name for each in scanned for name in each.distributions}
            omitted, capture = scan_record(document)
            if contract and capture:
                ran = versions_that_ran(Capture.from_json(capture["fingerprint"], contract))
                frameworks.update(name for name, _ in ran)
            return cls(
                requirement_name(wheel.name.partition("-")[0]),
                metadata.read().decode(errors="replace"),
                dict(parser["console_scripts"]) if parser.has_section("console_scripts") else {},
                set(contents.readers),
                frameworks,
                omitted,
            )


class _Trial:
    def __init__(
        self, verified: Verification, facts: WheelFacts, python: Path, progress: Callable[[str], object]
    ) -> None:
        self.result = TrialRun()
        self._verified, self._facts, self._python, self._progress = verified, facts, python, progress
        self._listed: set[str] = set()

    def run_profiles(self) -> None:
        verified = self._verified
        for name, recorded in verified.profiles.items():
            profile = completed(recorded, self._facts.scripts, lambda: verified.servers)
            if profile is None:
                self.result.faults.append(
                    f"failed: the profile {name!r} names nothing to run. Capture and build again."
                )
                continue
            expected = [
                replace(spec, conditional=spec.name in verified.from_json or (spec.conditional and not spec.profiles))
                for spec in verified.tools
                if is_in_profile(spec, name)
            ]
            profile = for_the_wheel(profile, self._facts.paths)
            subject = f"`{profile.object or shlex.join(profile.command)}` (profile {name})"
            self._progress(f"Starting {subject}.")
            try:
                self._compare(subject, run_profile(name, profile, self._python), expected)
            except RunFailed as error:
                self.result.faults.append(f"failed: {error}")

    def run_scanned_servers(self) -> None:
        """Start the package's script as its users would, and ask the object of each server that this leaves out."""
        tools = self._verified.tools
        waiting = {
            name: held for name, held in self._verified.servers.items() if any(each.toolset == name for each in tools)
        }
        # Only a package that makes an MCP server is started. Any other's script does something else.
        is_server = self._verified.servers and not _MCP_FRAMEWORKS.isdisjoint(self._facts.frameworks)
        script, failure = server_script(self._facts, self._verified.servers) if is_server else None, None
        if script is not None:
            self._progress(f"Starting `{script}`.")
            try:
                witness = run_profile("default", Profile(command=(script,), timeout=_SCRIPT_TIMEOUT), self._python)
            except RunFailed as error:
                failure = error
                if not self._may_need_arguments(script, error):
                    return
                self.result.steps.append(f"`{script}` imports, but without arguments it lists no tools on stdio.")
            else:
                names = {tool["name"] for tool in witness.tools}
                shared = {name: sum(each.toolset == name and each.name in names for each in tools) for name in waiting}
                toolset = max(waiting, key=lambda name: (shared[name], name == witness.server), default=None)
                waiting = {name: held for name, held in waiting.items() if name != toolset}
                self._compare(f"`{script}`", witness, self._expected_of(toolset))
        if failure and not any(waiting.values()):
            self.result.faults.append(f"failed: {failure}")
        for toolset, reference in waiting.items():
            if reference is not None:
                self._list_object(toolset, reference)

    def import_the_rest(self) -> None:
        """Import the modules of the tools that nothing listed. A server may be right not to load a conditional one."""
        if self.result.faults:
            return
        rest = [spec for spec in self._verified.tools if spec.name not in self._listed]
        modules = _modules_of(spec for spec in rest if not (spec.conditional and self._listed))
        if not modules and not self._listed:
            modules = [str(self._verified.path).removesuffix(FILE_NAME)[:-1].replace("/", ".")]
        if modules:
            self._progress(f"Importing {_listed(modules)}.")
            try:
                import_modules(modules, self._python)
            except RunFailed as error:
                self.result.faults.append(f"failed: {error}")
                return
            self.result.steps.append(f"Imported {_listed(modules)}.")
        if rest:
            names = dict.fromkeys(f"{spec.name} (conditional)" if spec.conditional else spec.name for spec in rest)
            self.result.steps.append(f"Not compared, since nothing that ran lists them: {_listed(names)}.")

    def _may_need_arguments(self, script: str, failure: RunFailed) -> bool:
        """Tell a script that serves some other way from one that is broken, and report the latter."""
        try:
            import_modules([_module_in(self._facts.scripts[script])], self._python)
        except RunFailed as error:
            self.result.faults.append(f"failed: `{script}` does not start. {error}")
            return False
        if is_broken := bool(_BROKEN_CODE.search(str(failure))):
            self.result.faults.append(f"failed: {failure}")
        return not is_broken

    def _list_object(self, toolset: str, reference: str) -> None:
        expected = self._expected_of(toolset)
        certain = [each for each in expected if not each.conditional]
        others = [each for each in _modules_of(certain) if each != _module_in(reference)]
        subject = f"`{reference}`" + (f", after importing {_listed(others)}," if others else "")
        self._progress(f"Listing `{reference}`.")
        try:
            self._compare(subject, list_server_object(reference, certain, self._python, Profile()), expected)
        except RunFailed as error:
            self.result.faults.append(f"failed: {error}")

    def _expected_of(self, toolset: str | None) -> list[ToolSpec]:
        """A server must list its own tools, and may list any other in the contract."""
        own = [spec for spec in self._verified.tools if toolset is not None and spec.toolset == toolset]
        names = {spec.name for spec in own}
        return own + [replace(spec, conditional=True) for spec in self._verified.tools if spec.name not in names]

    def _compare(self, subject: str, witness: Witness, expected: list[ToolSpec]) -> None:
        listed = without_places(witness.tools, witness.places)
        self._listed.update(tool["name"] for tool in listed)
        if found := list(differences(expected, listed, self._facts.omitted)):
            self.result.faults.append("\n  ".join([f"differs: {subject} does not list what the contract has:", *found]))
            return
        compared = {spec.name for spec in expected}.intersection(tool["name"] for tool in listed)
        omitted = f", and {len(listed) - len(compared)} that it omits" if len(listed) > len(compared) else ""
        self.result.steps.append(f"{subject} lists {counted(len(compared), 'tool')} as in the contract{omitted}.")


def server_script(facts: WheelFacts, servers: Mapping[str, str | None]) -> str | None:
    """Choose the script that is likeliest to start the server."""
    scripts, homes = facts.scripts, {_module_in(held) for held in servers.values() if held}
    choices = (
        list(scripts) if len(set(scripts.values())) == 1 else [],
        [name for name, target in scripts.items() if _module_in(target) in homes],
        [name for name in scripts if requirement_name(name) == facts.name],
    )
    return next((name for names in choices for name in names), None)


def list_server_object(reference: str, tools: Iterable[ToolSpec], python: Path, profile: Profile) -> Witness:
    """Other modules may add their tools to the server as they are imported, so a small module loads them first."""
    with tempfile.TemporaryDirectory(prefix="toollint-") as folder:
        Path(folder, f"{_LOADER}.py").write_text(
            f"from importlib import import_module\n"
            f"home, *_ = map(import_module, {[_module_in(reference), *_modules_of(tools)]!r})\n"
            f"server = getattr(home, {reference.partition(':')[2]!r})\n",
            encoding="utf-8",
        )
        env, timeout = profile.env | {"PYTHONPATH": folder}, profile.timeout * _COLD_START
        try:
            return run_profile(
                "default", replace(profile, object=f"{_LOADER}:server", env=env, timeout=timeout), python
            )
        except RunFailed as error:
            raise RunFailed(str(error).replace(f"{_LOADER}:server", reference)) from error


def for_the_wheel(profile: Profile, paths: Collection[str]) -> Profile:
    """A profile may name the project's files. Take a module from the wheel, and data from the working folder."""

    def located(text: str) -> str:
        option, equals, value = text.partition("=") if text.startswith("-") else ("", "", text)
        is_data = not value.endswith(".py") and os.path.isfile(value)  # noqa: PTH113 (it never raises)
        return f"{option}{equals}{Path(value).absolute()}" if is_data else text

    command = [*profile.command[:1], *map(located, profile.command[1:])]
    if len(command) > 1 and command[0] in ("python", "python3") and command[1].endswith(".py"):
        parts = PurePosixPath(command[1]).parts
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        if shipped := next((path for path in endings if path in paths), None):
            command[1:2] = ["-m", _module_at(shipped)]
    env = {key: located(each) for key, each in profile.env.items()}
    return replace(profile, command=tuple(command), env=env, timeout=profile.timeout * _COLD_START)


def _modules_of(tools: Iterable[ToolSpec]) -> list[str]:
    return sorted({_module_at(spec.file) for spec in tools if spec.file and spec.file.endswith(".py")})


def _module_at(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _module_in(reference: str) -> str:
    return reference.partition(":")[0].strip()


def _listed(names: Collection[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(list(names)[:_MOST_NAMED]) + more
