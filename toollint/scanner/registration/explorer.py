"""Walk everything in a package that may register a tool: its scripts, its other modules, then uncalled functions."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from toollint.scanner.definition.record import FromFields, FromFunction, ListHandler, ServerClass, Way
from toollint.scanner.discovery.relevance import called_as
from toollint.scanner.discovery.survey import Survey
from toollint.scanner.evaluator import iterators, operators
from toollint.scanner.evaluator.branches import Flow
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.conditions import Condition, Route, sides
from toollint.scanner.evaluator.signature import Signature, read_signature
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALAR_TYPES,
    Bound,
    Call,
    Class,
    External,
    Function,
    Gap,
    Instance,
    Keywords,
    Module,
    Native,
    Site,
    Subscript,
    Unknown,
    Unordered,
    Value,
    alternatives,
    as_unknown,
    force,
    origin,
)
from toollint.scanner.registration.drafts import Draft, Toolset, handle_of
from toollint.scanner.registration.host import ScanHost
from toollint.scanner.registration.registry import Registry
from toollint.scanner.registration.unknown_servers import given_toolset

_PLAIN = SCALAR_TYPES | {Function, Module, Call, dict, list, tuple, frozenset}
"""Most of a module's names hold one of these, which is no server, tool class or decorator of a framework."""


class Explorer:
    def __init__(self, host: ScanHost, survey: Survey) -> None:
        self._host, self._survey, self._machine = host, survey, host.machine
        self._instances: dict[Class, Value] = {}
        self._explored: set[tuple[ast.AST, Class | None]] = set()
        self._exported: set[str] = set()
        self.scripts: set[Condition] = set()
        self.origins: set[Condition] = set()
        """Each call or import that the explorer made itself, in place of an outside caller."""

    def run(self, scripts: Sequence[str]) -> None:
        modules = self._machine.modules
        modules.is_in_script, self._host.on_start = True, self._ask_at_start
        for script in scripts:
            name, _, target = script.partition(":")
            if name in modules.files:
                self._run_script(name, target)
        modules.is_in_script = False
        self._load_modules()
        steps = (self._explore_functions, self._build_wrapping_classes, self._ask_handlers, self._replay_skipped)
        while any(step() for step in steps):
            self._load_modules()

    def _run_script(self, name: str, target: str) -> None:
        machine = self._machine
        self.scripts.add(origin := self._new_origin())
        with machine.afresh():
            callee: Value = machine.modules.run(machine, name, None)
        if not isinstance(callee, Module) or not (body := machine.modules.tree(name).body):
            return
        site = Site(body[-1], callee)
        # If it is too long, the functions that it would have called are explored one by one.
        with suppress(ExhaustedError, RecursionError), machine.afresh():
            machine.branches.origin = origin
            for part in filter(None, target.split(".")):
                callee = machine.attribute(callee, part, site)
            self._call(callee if isinstance(callee, (Bound, Function)) else None, site, keep_defaults=True)

    def _ask_at_start(self, toolset: Toolset) -> None:
        """Ask a handler while all is as the script left it, unless a lifespan is still to run."""
        if self._machine.modules.is_in_script and not toolset.options.get("lifespan"):
            self._ask_handlers(toolset)

    def _new_origin(self, site: Site | None = None) -> Condition:
        self._machine.branches.origin = origin = Condition(site)
        self.origins.add(origin)
        return origin

    def _load_modules(self) -> None:
        """Walk the wanted modules, then any module that imports a server, decorator or tool class from them."""
        modules, relevance = self._machine.modules, self._host.relevance
        while True:
            for name in list(modules.wanted):
                if name not in modules.loaded or not modules.imports[name].ways:
                    self._new_origin()
                    with self._machine.afresh():
                        modules.run(self._machine, name, None)
            for module in list(modules.loaded.values()):
                self._note_names(module)
            found_functions = relevance.spread()
            names = self._exported | relevance.objects
            for function in found_functions:
                if isinstance(function.scope.owner, Class) and self._host.matters(function):
                    names |= {function.scope.owner.name, *(each.name for each in function.scope.owner.subclasses)}
            sources = [
                name
                for name, module in modules.loaded.items()
                if not names.isdisjoint(module.scope.names) or module.scope.stars
            ]
            if not (found := self._survey.dependents(sources, names, modules.wanted)):
                return
            modules.wanted.update(dict.fromkeys(sorted(found)))

    def _note_names(self, module: Module) -> None:
        registry, relevance = self._host.registry, self._host.relevance
        for name, value in module.scope.names.items():
            if type(value) in _PLAIN or (type(value) is External and not registry.symbols(value.name)):
                continue
            if type(value) is Class and not registry.inherited(value, (Way, ServerClass)):
                continue
            for each in alternatives(value):
                each = origin(each.function if isinstance(each, Bound) else each)
                holds = each.attrs.values() if isinstance(each, Instance) else ()
                if any(isinstance(handle_of(part), Toolset) for part in (each, *holds)):
                    relevance.objects.add(name)
                elif (
                    (isinstance(each, External) and registry.symbols(each.name))
                    or (isinstance(each, Native) and each.registers)
                    or (isinstance(each, Class) and registry.inherited(each, (Way, ServerClass)))
                ):
                    self._exported.add(name)
                    if (
                        not isinstance(each, Class)
                        or each.subclasses
                        or registry.inherited(each, (ServerClass, FromFunction, FromFields))
                    ):
                        relevance.callables.add(name)
        for original, alias in module.aliases:
            for names in (relevance.callables, relevance.objects, self._exported):
                names.update([alias] if original in names else [])

    def _explore_functions(self) -> bool:
        """Call each function that may register a tool and has not run yet. Callers go before their callees."""
        relevance = self._host.relevance
        waiting = [
            (function, cls)
            for function in relevance.spread()
            for cls in _receivers(function)
            if self._is_waiting(function, cls)
        ]
        mentioned = {word for function, _ in waiting for word in relevance.mentions(function) - {called_as(function)}}
        roots = [pair for pair in waiting if called_as(pair[0]) not in mentioned]
        for function, cls in sorted(
            roots or waiting, key=lambda pair: (pair[1] is not None, len(pair[0].node.args.args))
        ):
            if self._is_waiting(function, cls):
                self._explored.add((function.node, cls))
                self._attempt(partial(self._explore, function, cls), function.site)
        return bool(waiting)

    def _is_waiting(self, function: Function, cls: Class | None) -> bool:
        if (function.node, cls) in self._explored:
            return False
        # A base class's method may have run for some of its subclasses only.
        return function.node not in self._machine.called or (
            cls is not None and cls is not function.scope.owner and cls not in self._machine.instantiated
        )

    def _explore(self, function: Function, cls: Class | None) -> None:
        if self._ask_handlers(function):
            return
        name = function.qualname.rpartition(".")[2]
        made = self._host.server_instances.get(cls) if cls else None
        # The framework calls an override on the package's own server, and a capture of that server settles it.
        is_override = made and isinstance(made.handle, Toolset) and name in made.handle.record.deciding
        receiver = made if is_override else self.instance(cls) if cls else None
        if name != "__init__":
            callee = self._machine.attribute(receiver, name, function.site) if type(receiver) is Instance else function
            self._call(callee if isinstance(callee, (Bound, Function)) else None, function.site)

    def _ask_handlers(self, only: Function | Toolset | None = None) -> bool:
        """Call each low-level server's `list_tools` handler, only once, since a handler may change its tools."""
        registry, asked = self._host.registry, False

        def ask(toolset: Toolset, handler: Value, site: Site) -> None:
            self._enter_lifespan(toolset, site)
            _note_listed(registry, toolset, self._machine.call(handler, [], {}, site), site)

        waiting, registry.listings = registry.listings, []
        for toolset, handler, site in waiting:
            signature = read_signature(self._machine, handler, site)
            function = signature.function if isinstance(signature, Signature) else None
            nodes = [each.node for each in (function, toolset.options.get("lifespan")) if isinstance(each, Function)]
            if only and only is not toolset and getattr(only, "node", None) not in nodes:
                registry.listings.append((toolset, handler, site))
                continue
            if function:
                self._host.relevance.include(function)
            self._attempt(partial(ask, toolset, handler, site), site)
            asked = True
        return asked

    def _enter_lifespan(self, toolset: Toolset, site: Site) -> None:
        """Run a lifespan up to its `yield`, which is when a client can ask for tools."""
        lifespan = toolset.options.get("lifespan")
        function = lifespan.function if isinstance(lifespan, Bound) else lifespan
        if isinstance(function, Function) and function.node not in self._machine.called:
            toolset.is_open = True
            iterators.feed(self._machine.call(lifespan, [toolset], {}, site), lambda _: True, site)

    def _attempt(self, action: Callable[[], object], site: Site) -> None:
        saved = self._machine.branches.origin
        self._new_origin(site)
        try:
            with self._machine.afresh():
                action()
        except (ExhaustedError, RecursionError):
            self._machine.modules.abandoned.append(site)
        self._machine.branches.origin = saved

    def _call(self, callee: Value, site: Site, *, keep_defaults: bool = False) -> None:
        if isinstance(signature := read_signature(self._machine, callee, site), Signature):
            self._machine.call(callee, *self._arguments(signature, keep_defaults=keep_defaults), site)

    def instance(self, cls: Class) -> Value:
        """Return the instance that a caller gets by passing only what is required."""
        if cls not in self._instances:
            self._instances[cls] = Instance(cls)

            def build() -> None:
                signature = read_signature(self._machine, Bound(cls.find("__init__"), [None]), cls.site)
                arguments = (
                    self._arguments(signature, keep_defaults=True) if isinstance(signature, Signature) else ([], {})
                )
                self._instances[cls] = self._machine.call(cls, *arguments, cls.site)

            self._attempt(build, cls.site)
        return self._instances[cls]

    def _arguments(self, signature: Signature, *, keep_defaults: bool) -> tuple[list[Value], Keywords]:
        """Make up the arguments of an outside caller. `name`, `description` and a `None` keep their defaults."""
        args: list[Value] = []
        kwargs: Keywords = {}
        is_command = bool(signature.function.decorators)
        for each in signature.parameters:
            is_override = each.default is None or each.name in ("name", "description")
            server = self._server_for(each.annotation, signature, each.site)
            if each.is_variadic or (
                each.default is not MISSING and not is_command and not server and (keep_defaults or is_override)
            ):
                continue
            value = server or Unknown(each.site, "is an argument, which only its caller knows", given=True)
            if each.kind == each.kind.POSITIONAL_ONLY:
                args.append(value)
            else:
                kwargs[each.name] = value
        return args, kwargs

    def _server_for(self, annotation: Value, signature: Signature, site: Site) -> Toolset | None:
        annotation = force(annotation)
        if isinstance(annotation, str):
            annotation = self._machine.evaluate_text(annotation, signature.scope, site)
        base = getattr(annotation.base, "name", "") if isinstance(annotation, Subscript) else ""
        is_union = base in ("typing.Union", "typing.Optional")
        for kind in map(origin, annotation.args if isinstance(annotation, Subscript) and is_union else [annotation]):
            names = (
                kind.external_bases if isinstance(kind, Class) else [kind.name] if isinstance(kind, External) else []
            )
            for framework, symbol in (pair for name in names for pair in self._host.registry.symbols(name)):
                if isinstance(symbol, ServerClass):
                    return given_toolset(self._host.registry, framework, symbol)
        return None

    def _build_wrapping_classes(self) -> bool:
        """Instantiate the subclasses of a framework's tool or server class that the package never instantiates."""
        waiting = [
            cls
            for cls in self._host.classes
            if cls not in self._instances
            and cls not in self._machine.instantiated
            and not cls.subclasses
            and self._host.registry.inherited(cls, (FromFunction, FromFields, ServerClass))
        ]
        for cls in waiting:
            self.instance(cls)
        return bool(waiting)

    def _replay_skipped(self) -> bool:
        """Run the blocks that a flag kept out, since a caller or the command line may change that flag."""
        machine, replayed = self._machine, False
        self._host.registry.is_replaying = True
        while machine.skipped:
            first = next(iter(machine.skipped))
            body, scope = machine.skipped.pop(first)
            if first not in machine.reached and self._host.relevance.block_matters(scope.module, body):
                paths: list[Callable[[], Flow]] = [partial(machine.run, body, scope), lambda: Flow.NEXT]
                self._attempt(partial(machine.branches.fork, paths, scope, site := Site(first, scope.module)), site)
                replayed = True
        self._host.registry.is_replaying = False
        return replayed


def _receivers(function: Function) -> Iterator[Class | None]:
    """Yield the classes to call a method on: the leaf subclasses that inherit it, or else its own class."""
    owner, name = function.scope.owner, function.qualname.rpartition(".")[2]
    if not isinstance(owner, Class):
        yield None
        return
    heirs = [each for each in owner.subclasses if not each.subclasses and each.find(name) is owner.attrs.get(name)]
    yield from heirs or [owner]


def _note_listed(registry: Registry, toolset: Toolset, result: Value, site: Site) -> None:
    """Record the answer of a `list_tools` handler. An item that cannot be worked out becomes an unresolved tool."""
    listing = next(each for each in toolset.record.methods.values() if isinstance(each, ListHandler))
    for item, route in _listed(result, listing, site, ()):
        if isinstance(item, dict):
            item = registry.construct(toolset.framework, listing.item, None, [], item, site)
        if isinstance(item, Draft):
            item.routes = [*item.routes, route] if item.is_listed else [route]
            item.is_served, item.is_listed = False, True
            item.listers = [*item.listers, toolset]
        elif item is not None:
            registry.add(Draft(toolset.framework, None, site, doubt=as_unknown(item, site)), toolset)


def _listed(result: Value, listing: ListHandler, site: Site, before: Route) -> Iterator[tuple[Value, Route]]:
    for each, route in _choices(result, before):
        if isinstance(each, Call) and each.name.endswith(f".{listing.envelope}") and "tools" in each.kwargs:
            yield from _listed(each.kwargs["tools"], listing, site, route)
        elif isinstance(each, dict) and "tools" in each:
            yield from _listed(each["tools"], listing, site, route)
        elif each is not None:
            yield from (pair for item in operators.items(each, site) for pair in _choices(item, route))


def _choices(value: Value, before: Route) -> list[tuple[Value, Route]]:
    options = alternatives(value)
    may_be_absent = isinstance(value, Gap) and not isinstance(value, Unordered)
    taken = sides(len(options) + may_be_absent)
    return [(handle_of(each), (*before, side)) for each, side in zip(options, taken, strict=False)]
