"""The contract of an installed package."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..calls.reply import Reply
from ..errors import (
    AmbiguousTool,
    ContractDamaged,
    ContractError,
    ContractMismatch,
    InvalidArguments,
    UnknownCall,
    UnknownProfile,
    UnknownTool,
    UnknownToolset,
    suggestion,
)
from ..profiles import are_alternatives, is_in_profile, profile_names
from ..spec import Json, ToolSpec

if TYPE_CHECKING:
    from ..calls.run import Call

_MOST_LISTED = 50


class Tools(list[ToolSpec]):
    """A list of tools that can also be called, so that `contract.tools` and `contract.tools()` both work."""

    __slots__ = ()

    def __call__(self) -> list[ToolSpec]:
        return list(self)


class Contract:
    """Tools to validate calls against. `load`, `from_file` and `from_tools` each return one."""

    def __init__(
        self,
        package: str,
        tools: Iterable[ToolSpec],
        digest: str,
        omitted: Iterable[str] = (),
        profiles: Iterable[str] = (),
        *,
        is_one_profile: bool = False,
        reader: str | None = "load",
        among: Iterable[str] = (),
    ) -> None:
        self._package = package
        self._tools = tuple(tools)
        self._digest = digest
        self._omitted = tuple(omitted)
        self._profiles = tuple(profiles) or profile_names(self._tools)
        self._is_one_profile = is_one_profile
        self._instances: dict[type, object] = {}
        self._bound_instances: tuple[object, ...] = ()
        self._bound_parameters: dict[str, object] = {}
        self._by_name: dict[str, list[ToolSpec]] = {}
        for spec in self._tools:
            self._by_name.setdefault(spec.name, []).append(spec)
        # The function that takes `toolset=` and `profile=` for these tools, if any does.
        self._reader = reader
        # An export's names depend on all the tools that these were picked from.
        self._among = tuple(dict.fromkeys([*self._by_name, *among]))

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], *, toolset: str | None = None, profile: str | None = None
    ) -> "Contract":
        """Read a contract's file, or a JSON list of tools in MCP's shape or a provider's.

        Raises:
            ContractNotFound: There is no such file.
            ContractDamaged: The file holds no list of tools, or is a contract that does not match its digest.
        """
        from pathlib import Path

        from .files import read_file

        return _selected(os.fspath(path), *read_file(Path(path)), toolset, profile, "Contract.from_file")

    @classmethod
    def from_tools(cls, source: object) -> "Contract":
        """Hold the tools of a source, a picker's selection, an MCP result or a request, or any list of tools.

        Raises:
            TypeError: Something is not a tool.
            ValueError: A tool is malformed, or a result is one page of several.
        """
        from ..lists.objects import specs_of
        from .stored import digest_of

        tools = specs_of(source, "from_tools()")
        digest = digest_of([spec.to_mcp() for spec in tools])
        return cls("tools", tools, digest, reader=None, among=getattr(source, "_among", ()))

    @property
    def tools(self) -> Tools:
        """Every tool, in the order of the file."""
        return Tools(self._tools)

    @property
    def digest(self) -> str:
        """The hash of all the package's tools, even if one toolset or profile was selected."""
        return self._digest

    @property
    def toolsets(self) -> tuple[str, ...]:
        """The names that `load` takes as `toolset=`."""
        return tuple(dict.fromkeys(spec.toolset for spec in self._tools if spec.toolset is not None))

    @property
    def profiles(self) -> tuple[str, ...]:
        """The names that `load` takes as `profile=`."""
        return self._profiles

    def validate(self, name: str, arguments: object) -> Json:
        """Check a model's call, and return the arguments to pass on. `name` may be one that an export mapped.

        `arguments` is a mapping or JSON text. A null that only stands for "left out", as in strict mode, is removed.

        Raises:
            InvalidArguments: With every fault, in words for the model. An unknown name is also an `UnknownTool`.
        """
        from ..calls.faults import shown
        from ..calls.validate import validate

        if (own := self._own_name(name)) not in self._by_name:
            listing = f" The tools are: {', '.join(self._by_name)}." if 0 < len(self._by_name) <= _MOST_LISTED else ""
            message = f"There is no tool named {shown(name)}.{suggestion(name, self._by_name) or listing}"
            raise UnknownCall(message, [((), message)])
        return validate(self[own], arguments, name)

    def bind(self, /, *instances: object, **parameters: object) -> "Contract":
        """Return a contract that runs methods on these instances, and gives tools these hidden parameters.

        Raises:
            TypeError: A class is given for an instance, or a parameter is one that the model fills in.
        """
        from copy import copy

        from ..calls.callables import check_bindings

        check_bindings(self._tools, instances, parameters)
        bound = copy(self)
        bound._bound_instances = (*self._bound_instances, *instances)
        bound._bound_parameters = self._bound_parameters | parameters
        return bound

    def call(self, name: str, arguments: object) -> Any:
        """Validate a model's call, convert the arguments to the annotated types, and return the tool's result.

        Raises:
            InvalidArguments: The model got the call wrong. What the tool itself raises passes through.
            ToolNotResolvable: No marked function is behind the tool, or it needs something that is not bound.
        """
        return self._prepared(name, arguments).run()

    async def acall(self, name: str, arguments: object) -> Any:
        """Do as `call` does, in async code. A sync tool runs in a worker thread."""
        return await self._prepared(name, arguments).arun()

    def reply(self, name: str, arguments: object) -> Reply:
        """Run a call, and return what to send to the model. A tool's exception is logged, and never sent."""
        call = self._prepared_or_refused(name, arguments)
        return call if isinstance(call, Reply) else call.reply()

    async def areply(self, name: str, arguments: object) -> Reply:
        """Do as `reply` does, in async code."""
        call = self._prepared_or_refused(name, arguments)
        return call if isinstance(call, Reply) else await call.areply()

    def adapt(self, framework: str, *, run: Callable[[str, Json], object] | None = None) -> Any:
        """Return the tool objects of `langchain`, `pydantic-ai` or `openai-agents`, or for `mcp` a server.

        For tools that live elsewhere, `run(name, validated_arguments)` makes the call. It may be async.

        Raises:
            ToolNotResolvable: There is no `run`, and some tools cannot be called here.
            ContractError: The framework is not installed.
            ValueError: There is no such adapter.
        """
        from ..adapters.frameworks import adapt
        from ..adapters.runners import RemoteRunner, Runner

        runner = Runner(self, self._bound_parameters) if run is None else RemoteRunner(self, run)
        return adapt(framework, runner, self._package)

    def _prepared(self, name: str, arguments: object) -> "Call":
        from ..calls.run import Call

        checked = self.validate(name, arguments)
        return Call(self[self._own_name(name)], self.resolve(name), checked, self._bound_parameters, name)

    def _prepared_or_refused(self, name: str, arguments: object) -> "Call | Reply":
        from ..calls.run import failure

        try:
            return self._prepared(name, arguments)
        except InvalidArguments as error:
            return Reply(str(error), is_error=True)
        except ContractError:
            raise
        except Exception as error:  # From the tool's module, constructor or validators.
            return failure(name, error)

    def resolve(self, name: str, *, instance: object = None) -> Callable[..., Any]:
        """Import and return the function behind `@tool`, or the bound `run` of a `Tool`.

        A class is instantiated once, without arguments, unless you `bind` or pass your own `instance`.

        Raises:
            ToolNotResolvable: The tool is a framework's, is defined as data, or cannot be imported.
        """
        from ..calls.callables import resolve

        return resolve(self[self._own_name(name)], instance, self._bound_instances, self._instances)

    def check(self, live_tools: object) -> None:
        """Compare with what a server lists or a request to a provider holds: the tools, or the whole message.

        Conditional tools may be absent, except those of the profile that was loaded.

        Raises:
            ContractMismatch: Naming each difference.
        """
        from .check import differences

        expected = [
            spec
            for name, copies in self._by_name.items()
            for spec in (copies if are_alternatives(copies) else [self[name]])
        ]
        if self._is_one_profile:
            expected = [replace(spec, conditional=False) if spec.profiles else spec for spec in expected]
        if found := list(differences(expected, live_tools, self._omitted, self._among)):
            remedy = "Make the contract again if the change is meant."
            if self._reader == "load":
                remedy = "Build and install the package again if its source changed."
            if self._reader and len(self.toolsets) > 1:
                remedy += f" To check one server, load it with toolset= one of {', '.join(map(repr, self.toolsets))}."
            heading = f"The listed tools differ from the contract of {self._package!r}:"
            raise ContractMismatch("\n".join([heading, *(f"- {line}" for line in found), remedy]), found)

    def _own_name(self, name: str) -> str:
        if name in self._by_name or not isinstance(name, str):
            return name
        from ..export.providers import original_name

        return original_name(name, self._among) or name

    def export(self, target: str, *, strict: bool = False, only: Iterable[str] | None = None) -> list[Json]:
        """Return the list to pass to a provider's SDK as its tools: all of them, or those named in `only`.

        The targets are `mcp`, `openai`, `openai-responses`, `anthropic`, `gemini` and `bedrock`. For OpenAI's and
        Anthropic's strict modes, add `-strict` or pass `strict=True`; an `ExportWarning` names the objects closed.

        Raises:
            ExportRefused: The target cannot take some tools. The message gives every reason.
            AmbiguousTool: Toolsets repeat a name, which only `mcp` allows; or profiles differ on a tool.
            ValueError: There is no such target.
        """
        from ..export.providers import export_tools

        names = self._by_name if only is None else dict.fromkeys([only] if isinstance(only, str) else only)
        if only is None and target == "mcp":
            chosen = list(self._tools)
            for name, copies in self._by_name.items():
                if are_alternatives(copies) and len({spec.toolset for spec in copies}) < len(copies):
                    raise self._ambiguity(name)
        else:
            chosen = [self[name] for name in names]
        export = export_tools(chosen, target, strict=strict, among=self._among)
        remedy = "Change these tools, choose another target or mode, or name the others in only=."
        return export.checked(f"{self._package!r} to {target}", remedy)

    def __getitem__(self, name: str) -> ToolSpec:
        copies = self._by_name.get(name, [])
        if not copies:
            raise UnknownTool(f"{self._package!r} has no tool named {name!r}.{suggestion(name, self._by_name)}")
        if len(copies) > 1:
            raise self._ambiguity(name)
        return copies[0]

    def _ambiguity(self, name: str) -> AmbiguousTool:
        copies = self._by_name[name]
        if are_alternatives(copies):
            keyword, owners = "profile", f"the profiles {_listed(profile_names(copies))}"
        else:
            keyword, owners = "toolset", _listed(spec.toolset or spec.qualname for spec in copies)
        is_placed = any(spec.toolset or spec.qualname or spec.profiles for spec in copies)
        remedy = "Give their sources prefixes, or pass only one of them to from_tools()."
        if self._reader and is_placed:
            remedy = f"Choose with {self._reader}({self._package!r}, {keyword}=...), or pick one from contract.tools."
        return AmbiguousTool(
            f"{self._package!r} has {len(copies)} tools named {name!r}{f', in {owners}' if is_placed else ''}. {remedy}"
        )

    def __contains__(self, name: object) -> bool:
        return name in self._tools if isinstance(name, ToolSpec) else name in self._by_name

    def __iter__(self) -> Iterator[ToolSpec]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)

    def __repr__(self) -> str:
        return f"<Contract of {self._package!r}: {len(self)} tool{'' if len(self) == 1 else 's'}>"


def load(package: str, *, toolset: str | None = None, profile: str | None = None) -> Contract:
    """Read the contract of an installed package, given its import name. The package itself is not imported.

    Raises:
        ContractNotFound: The package is not installed, or was built without the hook.
        ContractDamaged: The file is unreadable, or does not match its digest.
        ContractStale: An editable install's contract lacks a tool, or a tool has been edited since.
        ContractTooNew: Only a later release can read the file.
        UnknownToolset: The package has no such toolset.
        UnknownProfile: The package, or the chosen toolset, has no such capture profile.
    """
    # Deferred, so that a module that only uses the markers does not pay for pathlib and hashlib.
    from .locate import find_contract
    from .stored import editable_record

    try:
        document, file = find_contract(package)
    except OSError as error:
        raise ContractDamaged(f"Cannot read the contract of {package!r}: {error}") from error
    if editable_record(document):
        from pathlib import Path

        from .editable import current_document

        document = current_document(package, document, Path(str(file)))
    return _selected(package, document, list(map(ToolSpec.from_mcp, document["tools"])), toolset, profile, "load")


def _selected(
    package: str, document: Json, tools: list[ToolSpec], toolset: str | None, profile: str | None, reader: str
) -> Contract:
    from .stored import scan_record

    omitted, capture = scan_record(document)
    profiles = profile_names(tools, capture)
    if toolset is not None:
        if toolset not in (known := dict.fromkeys(spec.toolset for spec in tools if spec.toolset is not None)):
            raise UnknownToolset(f"{package!r} has no toolset named {toolset!r}. It has: {_listed(known)}.")
        tools = [spec for spec in tools if spec.toolset == toolset]
        profiles = profile_names(tools) or profiles
    if profile is not None:
        if profile not in profiles:
            owner = repr(package) if toolset is None else f"The toolset {toolset!r} of {package!r}"
            raise UnknownProfile(f"{owner} has no profile named {profile!r}. It has: {_listed(profiles)}.")
        tools, profiles = [spec for spec in tools if is_in_profile(spec, profile)], (profile,)
    return Contract(
        package, tools, document["digest"], omitted, profiles, is_one_profile=profile is not None, reader=reader
    )


def _listed(names: Iterable[object]) -> str:
    return ", ".join(map(repr, names)) or "none"


def discover() -> list[str]:
    """Return the import names of the installed packages that have a contract, sorted. None of them is imported."""
    from .discover import installed_packages

    return installed_packages()
