"""Answers the evaluator's questions about whatever lies outside the scanned files."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from toollint.core.config import ScanSettings
from toollint.scanner.definition.schema import UnprovedError, allowlist
from toollint.scanner.discovery.relevance import Relevance
from toollint.scanner.discovery.survey import entry_words, servers_of
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.signature import VOUCHED_FOR, Signature, read_signature
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    Call,
    Class,
    External,
    Function,
    Instance,
    Keywords,
    Native,
    Site,
    Unknown,
    Value,
)
from toollint.scanner.frameworks.record import (
    AsTool,
    Framework,
    FromClass,
    FromFields,
    FromFunction,
    FromMethodList,
    Server,
    Way,
)
from toollint.scanner.registration.drafts import Draft, Toolset
from toollint.scanner.registration.registry import Registry
from toollint.scanner.registration.results import attribute_of

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder

UNCHANGED = "unchanged"
"""In the `decorators` setting: the decorator leaves name, docstring and signature as they are."""


class Host:
    def __init__(self, modules: Modules, frameworks: Sequence[Framework], settings: ScanSettings) -> None:
        self.machine = Machine(modules, self)
        self.registry = Registry(lambda: self.machine, frameworks)
        self.relevance = Relevance(entry_words(frameworks))
        self.classes: list[Class] = []
        self.settings = settings
        self.relevance.callables |= {
            key.rpartition(".")[2] for key, role in settings.decorators.items() if role != UNCHANGED
        }
        self._builders: dict[tuple[tuple[str, int], ...], TypeBuilder] = {}

    def types(self, **options: Any) -> "TypeBuilder":
        from toollint.scanner.definition.schema.types import TypeBuilder

        key = tuple(sorted((name, id(value)) for name, value in options.items() if value))
        if key not in self._builders:
            self._builders[key] = TypeBuilder(self.machine, **options)
        return self._builders[key]

    def knows(self, name: str) -> bool:
        return allowlist.knows(name) or name in self.machine.models or bool(self.registry.symbols(name))

    def replacement(self, name: str, *, is_method: bool) -> Value:
        """Put the record in place of a framework's own definition, and a setting in place of a project's."""
        if (declared := self._declared_decorator(name)) is not MISSING or is_method:
            return declared
        is_own_source = any(framework.home in self.machine.modules for framework, _ in self.registry.symbols(name))
        return External(name) if is_own_source else MISSING

    def defined(self, value: Function | Class) -> None:
        if isinstance(value, Class):
            if self.registry.inherited(value, (FromFunction, FromFields, Server)):
                self.registry.note_repeat(value.site)
            self.classes.append(value)
        else:
            self.relevance.functions.append(value)

    def matters(self, function: Function) -> bool:
        return self.relevance.matters(function) and self.relevance.is_direct(function)

    def tools_found(self) -> int:
        return self.registry.named

    def call_external(self, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        if (declared := self._declared_decorator(name)) is not MISSING:
            return declared.run(args, kwargs, site)
        return self.registry.call(name, args, kwargs, site)

    def initialise(self, instance: Instance, args: list[Value], kwargs: Keywords, site: Site) -> None:
        found = self.registry.inherited(instance.cls, (Server, FromClass, FromFunction, FromFields))
        if declared := self.registry.inherited(instance.cls, FromClass):
            instance.attrs.update({name: kwargs[name] for name in declared[1].attributes if name in kwargs})
        if found is None or declared:
            return
        framework, symbol = found
        made = self.registry.construct(framework, symbol, None, args, instance.attrs | kwargs, site)  # type: ignore[arg-type]
        if isinstance(made, Draft) and isinstance(symbol, Way):
            made.override = schema_override(instance.cls, symbol)
        if isinstance(made, Toolset):
            methods = (value for base in instance.cls.own_lineage for value in base.attrs.values())
            listers = (each for each in methods if isinstance(each, Function) and "list_tools" in each.qualname)
            made.rewritten_at = next((each.site for each in listers), None)
        instance.handle = made if isinstance(made, Draft | Toolset) else None

    def outside_attribute(self, owner: Value, name: str, site: Site) -> Value:
        if isinstance(owner, Instance) and owner.handle:
            return owner.handle.attribute(name, site)
        listed = self.registry.inherited(owner.cls, FromMethodList) if isinstance(owner, Instance) else None
        if listed and name in listed[1].listers:
            return Native(lambda *_: [])  # Its tools are taken from the class.
        if isinstance(owner, Class):
            if name in ("model_json_schema", "schema"):
                return Native(partial(self._model_schema, owner))
            return next(
                (
                    External(f"{base}.{name}")
                    for base in owner.external_bases
                    if self.registry.symbols(f"{base}.{name}")
                ),
                MISSING,
            )
        if isinstance(owner, Call) and owner.name.endswith(".TypeAdapter") and name == "json_schema" and owner.args:
            return Native(partial(self._model_schema, owner.args[0])) if isinstance(owner.args[0], Class) else MISSING
        for toolset in self.registry.toolsets if isinstance(owner, Unknown) and name.endswith("tool") else ():
            if isinstance(way := toolset.record.methods.get(name), AsTool):
                return Native(partial(self.registry.as_tool, toolset.framework, way, owner), registers=True)
        if isinstance(owner, Call) and (value := attribute_of(self.machine, owner, name, site)) is not MISSING:
            return value
        if "tool" in name and self._may_be_server(owner, name):
            return Native(partial(self._on_unknown_server, owner, name))
        return MISSING

    def _model_schema(self, cls: Class, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        try:
            return self.machine.branches.created(self.types().model_schema(cls, args, kwargs, site))
        except UnprovedError as error:
            return Unknown(site, f"cannot be worked out: {error.reason}")

    def _server_kinds(self, method: str) -> list[tuple[Framework, Server]]:
        """Return the servers with this method: those that the package makes, else those that it could be given."""
        made = [(each.framework, each.record) for each in self.registry.toolsets]
        possible = [(framework, server) for framework in self.registry.frameworks for server in servers_of(framework)]
        for kinds in (made, possible):
            if fitting := [pair for pair in kinds if isinstance(pair[1].methods.get(method), FromFunction)]:
                return fitting
        return []

    def _may_be_server(self, owner: Value, method: str) -> bool:
        if isinstance(owner, External | Call):
            # A module's or a class's `tool` is that of a library for which there is no record.
            is_object = owner.name.rpartition(".")[2].islower() and "." in owner.name
            is_framework = any(each.owns(owner.name) for each in self.registry.frameworks)
            return is_object and not is_framework and bool(self._server_kinds(method))
        return isinstance(owner, Unknown) and bool(self._server_kinds(method))

    def given_toolset(self, framework: Framework, record: Server) -> Toolset:
        """Return the server that a function means when it is handed one that we did not see passed."""
        own = [each for each in self.registry.toolsets if each.framework is framework and each.record is record]
        if len({each.site for each in own}) == 1:
            return own[0]
        return next((each for each in own if each.site is None), None) or self.registry.new_toolset(
            framework, record, None, {}
        )

    def _on_unknown_server(self, owner: Value, method: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        kinds = self._server_kinds(method)
        is_given = isinstance(owner, Unknown) and owner.given and len({framework for framework, _ in kinds}) == 1
        if is_given and (self.registry.toolsets or not args or not isinstance(args[0], Unknown)):
            return self.machine.call(self.given_toolset(*kinds[0]).attribute(method, site), args, kwargs, site)
        if not args or not isinstance(args[0], Function | Bound):
            options = kwargs | ({"name": args[0]} if args else {})
            return Native(lambda later, _, where: self._on_unknown_server(owner, method, later, options, where))
        signature = read_signature(self.machine, args[0], site)
        doubt = Unknown(site, "registers it with a server that the scan cannot find")
        draft = Draft(
            kinds[0][0],
            None,
            site,
            kwargs,
            signature=signature if isinstance(signature, Signature) else None,
            doubt=doubt,
        )
        self.registry.add(draft, None)
        return args[0]

    def _declared_decorator(self, name: str) -> Value:
        role = next((role for key, role in self.settings.decorators.items() if f".{name}".endswith(f".{key}")), None)
        if role is None:
            return MISSING
        if role == UNCHANGED:
            return Native(_unchanged)
        framework = next(each for each in self.registry.frameworks if each.name == role)
        return Native(
            lambda args, kwargs, site: self._decorator_of(framework, site)(args, kwargs, site), registers=True
        )

    def _decorator_of(self, framework: Framework, site: Site) -> Callable[[list[Value], Keywords, Site], Value]:
        made = [each.record for each in self.registry.toolsets if each.framework is framework]
        for server in [*made, *servers_of(framework)]:
            if "tool" in server.methods:
                return partial(self.machine.call, self.given_toolset(framework, server).attribute("tool", site))
        symbols = (
            each for found in framework.symbols.values() for each in (found if isinstance(found, tuple) else (found,))
        )
        way = next(each for each in symbols if isinstance(each, FromFunction))
        return partial(self.registry.construct, framework, way, None)


def _unchanged(args: list[Value], kwargs: Keywords, site: Site) -> Value:
    if len(args) != 1 or not isinstance(args[0], Function | Bound):
        return Native(lambda later, _, where: _unchanged(later, {}, where))
    args[0].attrs[VOUCHED_FOR] = site
    return args[0]


def schema_override(cls: Class, way: Way) -> Unknown | None:
    for owner in cls.own_lineage if way.schema_attributes else ():
        for node in ast.walk(owner.node):
            if isinstance(node, ast.Attribute) and node.attr in way.schema_attributes:
                return Unknown(Site(node, owner.scope.module), "changes how the schema is made")
    name = next((name for name in way.schema_methods if cls.find(name) is not MISSING), None)
    return Unknown(cls.site, f"overrides `{name}`, so it makes the schema its own way") if name else None
