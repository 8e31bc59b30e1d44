"""Answer the evaluator's questions about code outside the scanned files, and hold the state of one scan."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from toollint.core.config import ScanSettings
from toollint.scanner.definition.record import (
    AsTool,
    Framework,
    FromClass,
    FromFields,
    FromFunction,
    FromMethodList,
    Opaque,
    ServerClass,
    Way,
)
from toollint.scanner.definition.schema import UnprovedError, allowlist
from toollint.scanner.discovery.relevance import Relevance
from toollint.scanner.discovery.survey import entry_words
from toollint.scanner.evaluator.external_attributes import attribute_of
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.uses import MUTATORS
from toollint.scanner.evaluator.values import (
    MISSING,
    Call,
    Class,
    Deferred,
    External,
    Function,
    Instance,
    Keywords,
    Native,
    Part,
    Site,
    Unknown,
    Value,
    alternatives,
)
from toollint.scanner.registration.contract_uses import is_from_contract
from toollint.scanner.registration.decorator_setting import UNCHANGED, declared_decorator
from toollint.scanner.registration.drafts import (
    EDITS_OF_A_TOOL,
    SCHEMA_GETTERS,
    Draft,
    Toolset,
    handle_of,
    schema_override,
)
from toollint.scanner.registration.registry import Registry
from toollint.scanner.registration.unknown_servers import call_on_unknown_server, may_be_server, reached_server

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder

_MADE_FOR_A_CLASS = ("args_schema", "tool_call_schema", "args", "tool_spec")
"""Where a framework keeps the schema that it makes for an instance of a tool class."""


class ScanHost:
    def __init__(self, modules: Modules, frameworks: Sequence[Framework], settings: ScanSettings) -> None:
        self.machine = Machine(modules, self)
        self.registry = Registry(lambda: self.machine, frameworks)
        self.relevance = Relevance(entry_words(frameworks), modules.wanted)
        self.classes: list[Class] = []
        self.tool_instances: dict[Class, list[tuple[Instance, Keywords]]] = {}
        """The instances of each tool class, with the keywords that the framework's constructor got."""
        self.server_instances: dict[Class, Instance] = {}
        """The first instance of each subclass of a server."""
        self.settings = settings
        self.on_start: Callable[[Toolset], None] = lambda _: None
        self.relevance.callables |= {
            key.rpartition(".")[2] for key, role in settings.decorators.items() if role != UNCHANGED
        }
        servers = (each for framework in frameworks for each in framework.symbols_of(ServerClass) if each.is_mcp)
        names = {name for each in servers for name in (*each.deciding.split(), *each.parts, *each.inner)}
        self._deciding = re.compile(rf"\.(?:{'|'.join(sorted(names)) or '(?!)'})\b".replace("*", r"\w*"))
        self._builders: dict[tuple[tuple[str, int], ...], TypeBuilder] = {}

    def types(self, **options: Any) -> "TypeBuilder":
        from toollint.scanner.definition.schema.types import TypeBuilder

        key = tuple(sorted((name, id(value)) for name, value in options.items() if value))
        if key not in self._builders:
            self._builders[key] = TypeBuilder(self.machine, **options)
        return self._builders[key]

    def knows(self, name: str) -> bool:
        return allowlist.knows(name) or name in self.machine.models or bool(self.registry.symbols(name))

    def is_framework(self, name: str) -> bool:
        return any(each.owns(name) for each in self.registry.frameworks)

    def replacement(self, name: str, *, is_method: bool) -> Value:
        """Override a definition that the `decorators` setting lists, or that is a framework's own source."""
        if (declared := declared_decorator(self.registry, self.settings, name)) is not MISSING or is_method:
            return declared
        is_own_source = any(framework.home in self.machine.modules for framework, _ in self.registry.symbols(name))
        return External(name) if is_own_source else MISSING

    def defined(self, value: Function | Class) -> None:
        if isinstance(value, Class):
            if self.registry.inherited(value, (FromFunction, FromFields, ServerClass)):
                self.registry.note_repeat(value.site)
            self.classes.append(value)
        else:
            self.relevance.functions.append(value)
            if self._touches_server(value):
                self.relevance.include(value)

    def _touches_server(self, function: Function) -> bool:
        """Tell whether a function seems to use an attribute that decides what a server lists."""
        module, node = function.scope.module, function.node
        source = "\n".join(module.lines[node.lineno - 1 : node.end_lineno])
        for use in self._deciding.finditer(source):
            owner = re.split(r"\W", source[max(use.start() - 80, 0) : use.start()])[-1]
            held = handle_of(module.scope.names.get(owner))
            if "_" in use[0] or isinstance(held, Toolset | Deferred) or re.search("mcp|server|srv|app", owner):
                return True
        return False

    def matters(self, function: Function) -> bool:
        if self.machine.modules.is_in_script and self.relevance.may_serve(function):
            return True
        return self.relevance.matters(function) and self.relevance.is_direct(function)

    def note_start(self, owner: Value, name: str, site: Site) -> None:
        for each in map(handle_of, alternatives(owner)):
            if isinstance(each, Toolset):
                each.starts.append((name, site, self.machine.branches.route))
                self.on_start(each)

    def note_missing(self, function: Function, name: str, site: Site) -> None:
        """Some versions of a decorator return a tool object, where the walk has the function."""
        for draft, _ in self.registry.marked.get(function, ()) if name in EDITS_OF_A_TOOL else ():
            draft.changes.append(Unknown(site, "may change the tool"))

    def note_probe(self, value: Value, site: Site) -> None:
        """In fastmcp 2 a decorated name is a tool object, so a test of what it is has another answer."""
        for draft, _ in self.registry.marked.get(value, ()) if isinstance(value, Function) else ():
            if draft.site.node in getattr(draft.definition_site.node, "decorator_list", ()):
                cause = Unknown(site, "takes a tool object for its function")
                for toolset in (each for each in self.registry.toolsets if draft in each.members):
                    toolset.changes_before.append((draft.framework.keeps_functions_from, cause))

    def note_patch(self, name: str, site: Site) -> None:
        self.registry.patches[site] = name

    def tools_found(self) -> int:
        return self.registry.named

    def call_external(self, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        if (declared := declared_decorator(self.registry, self.settings, name)) is not MISSING:
            return declared.run(args, kwargs, site)
        if name.rpartition(".")[2] in MUTATORS:
            self.note_patch(name, site)
        return self.registry.call(name, args, kwargs, site)

    def initialise(self, instance: Instance, args: list[Value], kwargs: Keywords, site: Site) -> None:
        found = self.registry.inherited(instance.cls, (ServerClass, FromClass, FromFunction, FromFields, Opaque))
        if declared := self.registry.inherited(instance.cls, FromClass):
            instance.attrs.update({name: kwargs[name] for name in declared[1].attributes if name in kwargs})
            self.tool_instances.setdefault(instance.cls, []).append((instance, kwargs))
        if found is None or declared:
            return
        framework, symbol = found
        own = {*instance.attrs, *(name for base in instance.cls.own_lineage for name in base.annotations)}
        own -= kwargs.keys() - {name for base in instance.cls.own_lineage for name in base.annotations}
        given = instance.attrs | kwargs
        if isinstance(symbol, ServerClass):
            given = {name: each for name, each in given.items() if name not in own or name in ("name", "tools")}
        made = self.registry.construct(framework, symbol, None, args, given, site)  # type: ignore[arg-type]
        if isinstance(made, Draft) and isinstance(symbol, Way):
            made.override = schema_override(instance.cls, symbol)
            made.changes.clear()  # A subclass may have keywords of its own.
        if isinstance(made, Toolset):
            self.server_instances.setdefault(instance.cls, instance)
            for name in [name for name in instance.attrs if name in made.record.deciding]:
                del instance.attrs[name]  # The server has it now, and watches its use.
            for name, value in (pair for base in instance.cls.own_lineage for pair in base.attrs.items()):
                if isinstance(value, Function) and name in made.record.deciding:
                    made.change(value.site)
                    made.has_unseen_tools = True
        instance.handle = made if isinstance(made, Draft | Toolset) else None

    def outside_attribute(self, owner: Value, name: str, site: Site) -> Value:
        if isinstance(owner, Instance) and owner.handle:
            return owner.handle.attribute(name, site)
        if name == "check" and is_from_contract(owner):
            return Native(lambda *_: None)  # It only reads the tools that it is given.
        declared = self.registry.inherited(owner.cls, FromClass) if isinstance(owner, Instance) else None
        if declared and name == "model_copy":
            self.registry.add(Draft(declared[0], None, site, doubt=Unknown(site, "makes a tool from another")), None)
        if declared and isinstance(owner, Instance) and (name in _MADE_FOR_A_CLASS or name in SCHEMA_GETTERS):
            part = Part(site, self.registry.class_parts.setdefault(owner.cls, Draft(declared[0], None, site)))
            return Native(lambda *_: part) if name in SCHEMA_GETTERS else part
        listed = self.registry.inherited(owner.cls, FromMethodList) if isinstance(owner, Instance) else None
        if listed and name in listed[1].listers:
            return Native(lambda *_: [])  # `declared_tools` reads these tools from the class.
        if isinstance(owner, Class):
            if name in ("model_json_schema", "schema"):
                return Native(partial(self._model_schema, owner))
            inherited = (f"{base}.{name}" for base in owner.external_bases)
            return next((External(each) for each in inherited if self.registry.symbols(each)), MISSING)
        if isinstance(owner, Call) and owner.name.endswith(".TypeAdapter") and name == "json_schema" and owner.args:
            return Native(partial(self._model_schema, owner.args[0])) if isinstance(owner.args[0], Class) else MISSING
        for toolset in self.registry.toolsets if isinstance(owner, Unknown) and name.endswith("tool") else ():
            if isinstance(way := toolset.record.methods.get(name), AsTool):
                return Native(partial(self.registry.as_tool, toolset.framework, way, owner), registers=True)
        if isinstance(owner, Call) and (value := attribute_of(self.machine, owner, name, site)) is not MISSING:
            return value
        if (reached := reached_server(self.registry, owner, name, site)) is not MISSING:
            return reached
        if "tool" in name and may_be_server(self.registry, owner, name):
            return Native(partial(call_on_unknown_server, self.registry, owner, name))
        return MISSING

    def _model_schema(self, cls: Class, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        try:
            return self.machine.branches.created(self.types().model_schema(cls, args, kwargs, site))
        except UnprovedError as error:
            return Unknown(site, f"cannot be worked out: {error.reason}")
