"""Imitate the frameworks' API while the evaluator walks the source, and record each tool and server."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from toollint.scanner.definition.record import (
    AsTool,
    Fields,
    Framework,
    FromClass,
    FromFields,
    FromFunction,
    Hide,
    ListHandler,
    Lookup,
    Mount,
    Names,
    Opaque,
    Remove,
    ServerClass,
    Symbol,
    Wrap,
)
from toollint.scanner.evaluator import operators, step_cost, text
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.conditions import Condition, Route
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.plain_data import contents
from toollint.scanner.evaluator.signature import Signature, read_signature
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    Class,
    External,
    Function,
    Gap,
    Instance,
    Keywords,
    Native,
    Site,
    Unknown,
    Unordered,
    Value,
    alternatives,
    as_unknown,
    gap,
)
from toollint.scanner.registration.contract_uses import loaded_contract
from toollint.scanner.registration.drafts import Draft, Mounted, Toolset, Watched, Withdrawal, handle_of

_S = TypeVar("_S")
MAX_REPEATS = 200
_READ_OF_A_TOOL = Names("name description title fn tags key version enabled run model_dump* to_mcp_tool")


class Registry:
    def __init__(self, machine: Callable[[], Machine], frameworks: Sequence[Framework]) -> None:
        self.machine, self.frameworks = machine, frameworks
        self.drafts: list[Draft] = []
        self.toolsets: list[Toolset] = []
        self.adopted: list[tuple[Toolset, Instance]] = []
        """The instances of tool classes that a toolset holds."""
        self.marked: dict[Function, list[tuple[Draft, Keywords]]] = {}
        """The tools that a decorator has left on each function, with the function's attributes at that time."""
        self.unapplied: dict[Site, Draft] = {}
        """Calls like `tool(x)` with `x` unknown. If the result is called, `x` was a name; if not, an unseen tool."""
        self.listings: list[tuple[Toolset, Value, Site]] = []
        """The `list_tools` handlers of low-level servers that have not been called yet."""
        self.imported: set[str] = set()
        self.framework_calls: set[ast.AST] = set()
        """Calls of a framework's own code, which leaves a server or a tool alone unless its record says otherwise."""
        self.patches: dict[Site, str] = {}
        """Where the package changes something of another distribution, with its dotted name."""
        self.kept: list[tuple[Draft | Toolset, Site, Value, list[Value]]] = []
        """Arguments that a framework may or may not have copied, each with its contents at the call."""
        self.class_parts: dict[Class, Draft] = {}
        """Collects the uses of the schemas that a framework makes for the instances of each tool class."""
        self.is_replaying = False
        self.named = 0
        """How many drafts have a known name."""
        self._free_standing: dict[tuple[Framework, Function], list[Draft]] = {}
        self._repeats: Counter[Site] = Counter()
        self.symbols = cache(self._symbols)

    def _symbols(self, name: str) -> list[tuple[Framework, Symbol]]:
        parts = name.split(".")
        for framework in self.frameworks:
            for start in range(len(parts)) if framework.owns(name) else ():
                if found := framework.symbols.get(".".join(parts[start:])):
                    self.imported.add(name)
                    return [(framework, each) for each in (found if isinstance(found, tuple) else (found,))]
        return []

    def inherited(self, cls: Class, kind: type[_S] | tuple[type[_S], ...]) -> tuple[Framework, _S] | None:
        found = (pair for name in cls.external_bases for pair in self.symbols(name))
        return next(((framework, each) for framework, each in found if isinstance(each, kind)), None)

    def call(self, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        if contract := loaded_contract(name, site):
            return contract
        if name in ("dataclasses.replace", "copy.replace"):
            for each in (each for value in args[:1] for each in alternatives(value) if isinstance(each, Draft)):
                self.add(Draft(each.framework, None, site, doubt=Unknown(site, "makes a tool from another")), None)
        if any(each.owns(name) for each in self.frameworks):
            self.framework_calls.add(site.node)
        for framework, symbol in self.symbols(name):
            if isinstance(symbol, Fields):
                return self.machine().call(External("builtins.dict"), args, kwargs, site)
            if isinstance(symbol, Wrap):
                return self._wrap(symbol, args, kwargs, site)
            if isinstance(symbol, ServerClass | FromFunction | FromFields | Opaque):
                return self.construct(framework, symbol, None, args, kwargs, site)
        return MISSING

    def construct(
        self,
        framework: Framework,
        symbol: Symbol,
        toolset: Toolset | None,
        args: list[Value],
        kwargs: Keywords,
        site: Site,
    ) -> Value:
        if isinstance(symbol, ServerClass):
            return self.new_toolset(framework, symbol, site, _options(symbol.positional, {}, args, kwargs))
        if isinstance(symbol, FromFunction):
            return self._from_function(framework, symbol, toolset, args, kwargs, site)
        if isinstance(symbol, FromFields):
            if symbol.takes_dict and args:
                args, kwargs = [], operators.update({}, args[0], site)
            options = _options(symbol.positional, symbol.renames, args, kwargs)
            if symbol.is_served:
                options = {name: self._validated(value, site) for name, value in options.items()}
            signature = read_signature(self.machine(), options["function"], site) if "function" in options else None
            known = signature if isinstance(signature, Signature) else None
            draft = Draft(framework, symbol, site, options, options.get("function"), known)
            self.kept += [(draft, site, each, contents(each)) for each in map(options.get, symbol.copies)]
            return self.add(_with_known_options(draft), toolset)
        self.add(Draft(framework, None, site, doubt=Unknown(site, "adds or changes tools at run time")), toolset)
        return Unknown(site)

    def _validated(self, value: Value, site: Site) -> Value:
        """Pydantic makes a shallow copy of a container, so later edits of the original do not reach the tool."""
        return self.machine().call(External("copy.copy"), [value], {}, site) if type(value) in (dict, set) else value

    def new_toolset(self, framework: Framework, record: ServerClass, site: Site | None, options: Keywords) -> Toolset:
        self.toolsets.append(toolset := Toolset(framework, record, site, options, self._method))
        toolset.route = self.machine().branches.route
        for name, value in options.items() if site else ():
            assert site
            is_read = name in (*record.positional, *record.passes_on) or name in record.keywords
            if name == "middleware" and record.middleware:
                toolset.middleware.append((value, site))
            elif name == record.mounts and value is not None:
                for child in operators.items(value, site):
                    self._mount(toolset, Mount(), [child], {}, site)
            elif not is_read and value not in (None, [], (), {}) and not (isinstance(name, Gap) and name.given):
                reason = f"is given `{name if isinstance(name, str) else '**'}`, which may change the tools"
                toolset.changes.append(Unknown(site, reason))
        for item in operators.items(options["toolsets"], site) if site and options.get("toolsets") else ():
            for given in (each for each in map(handle_of, alternatives(item)) if isinstance(each, Toolset)):
                given.stands_alone = True
        for method in record.methods.values():
            if isinstance(method, ListHandler) and site and options.get(method.option) is not None:
                self._listen(toolset, [options[method.option]], {}, site)
        if record.takes and site and options.get("tools") is not None:
            for item in operators.items(options["tools"], site):
                for each in alternatives(item):
                    # What the caller passes, or another distribution provides, is not this package's tool.
                    if isinstance(each, Function | Bound | Instance | Draft) or (
                        isinstance(each, Unknown) and not each.given
                    ):
                        with self._as_a_choice(each is not item and not isinstance(item, Unordered)):
                            self._register(framework, record.takes, toolset, {}, each, site)
        elif record.holds_tools and site and options.get("tools") is not None:
            held = (handle_of(each) for item in operators.items(options["tools"], site) for each in alternatives(item))
            for draft in (each for each in held if isinstance(each, Draft) and not _is_named_by_caller(each)):
                draft.is_served = True
                toolset.members.append(draft)
        return toolset

    @contextmanager
    def _as_a_choice(self, is_choice: bool) -> Iterator[None]:
        first = len(self.drafts)
        yield
        for draft in self.drafts[first:] if is_choice else ():
            draft.make_conditional()

    def add(self, draft: Draft, toolset: Toolset | None) -> Draft:
        draft.is_in_branch, draft.is_tentative = self.machine().branches.in_doubt, self.is_replaying
        draft.routes = [self._route(toolset)]
        is_guessed = toolset is not None and toolset.site is None and len(self.frameworks) > 2  # One is the markers.
        draft.may_survive = is_guessed or any(_may_catch(each.node) for each in self.machine().branches.guards)
        draft.is_in_function = bool(self.machine().stack) or self.is_replaying
        draft.copy = self._copy if isinstance(draft.way, FromFields) and draft.way.is_served else None
        if toolset:
            draft.is_served = True
            toolset.members.append(draft)
        elif draft.signature and isinstance(draft.way, FromFunction) and draft.way.returns_function:
            self._free_standing.setdefault((draft.framework, draft.signature.function), []).append(draft)
        if isinstance(draft.target, Function) and isinstance(draft.way, FromFunction) and draft.way.marks_function:
            self.marked.setdefault(draft.target, []).append((draft, dict(draft.target.attrs)))
        self.drafts.append(draft)
        self.named += isinstance(draft.name, str)
        return draft

    def _route(self, toolset: Toolset | None) -> Route:
        """Return the route to a change of a toolset. After `run`, it may come too late for any client."""
        route = self.machine().branches.route
        starts = toolset.starts if toolset and toolset.record.is_mcp else ()
        is_late = any(name.startswith("run") and route[: len(start)] == start for name, _, start in starts)
        return (*route, Condition()) if is_late else route

    def _from_function(
        self,
        framework: Framework,
        way: FromFunction,
        toolset: Toolset | None,
        args: list[Value],
        kwargs: Keywords,
        site: Site,
    ) -> Value:
        positional = way.positional
        if args and _is_callable(args[0]):
            positional = ("function", *(name for name in positional if name != "function"))
        options = _options(positional, way.renames, args, kwargs)
        if way.superseded_by and isinstance(given := options.get(way.superseded_by), Draft):
            return given
        if "function" not in options and len(args) > 1 and _is_callable(args[1]):
            options = _options((positional[0], "function"), way.renames, args[:2], kwargs)
        if "function" in options:
            return self._register(framework, way, toolset, options, options.pop("function"), site)
        if args and isinstance(args[0], Unknown) and not self.is_replaying and (toolset or not args[0].given):
            self.unapplied.setdefault(site, Draft(framework, way, site, doubt=as_unknown(args[0], site)))

        def decorate(args: list[Value], _: Keywords, where: Site) -> Value:
            self.unapplied.pop(site, None)
            return self._register(framework, way, toolset, dict(options), args[0] if args else None, where)

        return Native(decorate, registers=True)

    def _register(
        self,
        framework: Framework,
        way: FromFunction,
        toolset: Toolset | None,
        options: Keywords,
        target: Value,
        site: Site,
    ) -> Value:
        if toolset:
            passed_on = {name: toolset.options[name] for name in toolset.record.passes_on if name in toolset.options}
            options = passed_on | options
        for name in filter(options.__contains__, ("tags", "meta", "annotations", "output_schema")):
            options[name] = self._validated(options[name], site)
        made = handle_of(target)
        if isinstance(made, Draft) and made.framework is framework and toolset:
            made.is_served = True
            # The options are shared, since a later edit of the tool object reaches the server.
            return self.add(replace(made, options=made.options | options if options else made.options), toolset)
        if isinstance(made, Instance) and self.inherited(made.cls, FromClass):
            if toolset:
                self.adopted.append((toolset, made))
            return target
        function = made.target if isinstance(made, Draft) else target
        signature = read_signature(self.machine(), function, site)
        if isinstance(signature, Signature):
            # A decorator that marks the function overwrites an earlier one's options.
            self._serve_decorated(signature, framework, toolset, {} if way.marks_function else options)
            if toolset and not way.returns_function and isinstance(function, Function):
                options = self._marked_options(function, toolset) | options
            draft = self.add(_with_known_options(Draft(framework, way, site, options, function, signature)), toolset)
        elif len(choices := [each for each in alternatives(function) if each is not None]) > 1:
            with self._as_a_choice(
                not options.get("name") and len({getattr(each, "qualname", "") for each in choices}) > 1
            ):
                for choice in choices:
                    self._register(framework, way, toolset, dict(options), choice, site)
            return target
        else:
            draft = self.add(Draft(framework, way, site, options, doubt=signature), toolset)
        if way.returns_nothing and toolset and not toolset.shows_parts:
            return None
        return target if way.returns_function else draft

    def _marked_options(self, function: Function, toolset: Toolset) -> Keywords:
        """Return the options that the last decorator left on a function, even another server's."""
        own = [draft.options for draft, _ in self.marked.get(function, ()) if draft.framework is toolset.framework]
        return {name: each for last in own[-1:] for name, each in last.items() if name not in toolset.record.passes_on}

    def _serve_decorated(
        self, signature: Signature, framework: Framework, toolset: Toolset | None, options: Keywords
    ) -> None:
        """When a server takes a function that `@tool` has already decorated, keep that decorator's options."""
        for draft in self._free_standing.get((framework, signature.function), ()) if toolset else ():
            draft.is_served = True
            options.update(draft.options | options)

    def _method(self, toolset: Toolset, name: str) -> Value:
        method = toolset.record.methods[name]
        if isinstance(method, Mount):
            return Native(partial(self._mount, toolset, method), changes=toolset)
        if isinstance(method, Wrap):
            return Native(lambda args, kwargs, site: self._wrap(method, [toolset, *args], kwargs, site))
        if isinstance(method, AsTool):
            return Native(partial(self.as_tool, toolset.framework, method, toolset.options.get("name")), registers=True)
        if isinstance(method, ListHandler):
            return Native(lambda *_: Native(partial(self._listen, toolset)))
        if isinstance(method, Lookup):
            return Native(lambda _args, _kwargs, site: self._looked_up(toolset, method, site))
        if isinstance(method, Hide):
            return Native(partial(self._hide, toolset), changes=toolset)
        if isinstance(method, Remove):
            return Native(partial(self._remove, toolset), changes=toolset)
        return Native(partial(self.construct, toolset.framework, method, toolset), registers=True)

    def _looked_up(self, toolset: Toolset, lookup: Lookup, site: Site) -> Value:
        tool, unknown = Watched(toolset, _READ_OF_A_TOOL, Names("fn")), Unknown(site)
        some = gap(unknown, site, (tool,))
        found = {gap(unknown, site): some} if lookup.container is dict else [some]
        return self.machine().branches.created(found) if lookup.container else tool

    def as_tool(
        self, framework: Framework, way: AsTool, agent_name: Value, args: list[Value], kwargs: Keywords, site: Site
    ) -> Draft:
        options = _options(way.positional, way.renames, args, kwargs)
        if not options.get("name"):
            options["name"] = way.default_name(agent_name) if isinstance(agent_name, str) else agent_name
        return self.add(Draft(framework, way, site, options), None)

    def _wrap(self, wrap: Wrap, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        options = _options(("wrapped", *wrap.positional), {"toolsets": "wrapped"}, args, kwargs)
        groups = (each if isinstance(each, list | tuple) else [each] for each in alternatives(options.get("wrapped")))
        held = (handle_of(each) for group in groups for item in group for each in alternatives(item))
        children = [each for each in held if isinstance(each, Toolset)]
        if not children:
            return Unknown(site, given=True)
        names, prefix = options.get("name_map", {}), options.get("prefix")
        if isinstance(names, dict):
            is_known = all(isinstance(each, str) for each in (*names, *names.values()))
            names = {old: new for new, old in names.items()} if is_known else Unknown(site)
        outer = self.new_toolset(children[0].framework, children[0].record, site, {})
        for child in children:
            child.is_mounted = True
            outer.members.append(Mounted(child, "" if prefix is None else text.join("", [prefix, "_"], site), names))
        return outer

    def note_repeat(self, site: Site) -> None:
        """Limit how often one line makes a handler or a class: exploring each may make another, without end."""
        self._repeats[site] += 1
        if self._repeats[site] > MAX_REPEATS:
            raise ExhaustedError

    def _listen(self, toolset: Toolset, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        self.note_repeat(site)
        if toolset.site and toolset.handler not in (None, site):
            toolset.changes.append(Unknown(site, "may replace the server's other `list_tools` handler"))
        toolset.handler = site
        self.listings += [(toolset, handler, site) for handler in args[:1]]
        return args[0] if args else None

    def _copy(self, draft: Draft, args: list[Value], kwargs: Keywords, site: Site) -> Draft:
        """Handle `tool.model_copy(...)`: the copy replaces the original, unless a handler lists both."""
        options, renames = draft.options, draft.way.renames if draft.way else {}
        if kwargs.get("deep"):
            options = operators.update({}, self.machine().call(External("copy.deepcopy"), [options], {}, site), site)
        changes = _options((), renames, [], operators.update({}, kwargs.get("update") or {}, site))
        options = operators.update(operators.update({}, options, site), changes, site)
        draft.is_served = not draft.is_listed
        return self.add(replace(draft, options=options, is_served=False, is_listed=False, listers=[], changes=[]), None)

    def _mount(self, toolset: Toolset, mount: Mount, args: list[Value], kwargs: Keywords, site: Site) -> None:
        if len(args) == 2 and isinstance(args[0], str):
            args = args[::-1]
        options = _options(mount.positional, mount.renames, args, kwargs)
        prefix = text.join("", [options["prefix"], mount.separator], site) if options.get("prefix") else ""
        self.kept.append((toolset, site, options.get("names"), contents(options.get("names"))))
        if prefix and options.get("names"):
            cause = Unknown(site, "gives both a prefix and new names")
            toolset.changes_before.append((mount.prefixes_renamed_from, cause))
        for child in map(handle_of, alternatives(options.get("server"))):
            if isinstance(child, Toolset) and serves(child, toolset):
                doubt = Unknown(site, "mounts a server within itself")
                self.add(Draft(toolset.framework, None, site, doubt=doubt), toolset)
            elif isinstance(child, Toolset):
                child.is_mounted = True
                child.copies += [(site, [*child.members])] if mount.copies else []
                toolset.members.append(Mounted(child, prefix, options.get("names") or {}, self._route(toolset)))
            elif child is not None:
                self.add(Draft(toolset.framework, None, site, doubt=as_unknown(child, site)), toolset)

    def _hide(self, toolset: Toolset, args: list[Value], kwargs: Keywords, site: Site) -> None:
        toolset.withdrawals.append(Withdrawal(kwargs, None, self._route(toolset), site))

    def _remove(self, toolset: Toolset, args: list[Value], kwargs: Keywords, site: Site) -> None:
        step_cost.copied(len(toolset.members))
        given = [each for each in (*args, *kwargs.values()) if each is not None]
        selection: Keywords = {"names": given} if len(given) == 1 else {}
        toolset.withdrawals.append(Withdrawal(selection, [*toolset.members], self._route(toolset), site))
        self.machine().branches.may_raise()  # There may be no such tool.


def serves(outer: Toolset, inner: Toolset) -> bool:
    """Tell whether `outer` is `inner`, or mounts it at any depth."""
    pending, seen = [outer], {outer}
    while pending and inner not in seen:
        step_cost.copied(len(members := pending.pop().members))
        found = {each.toolset for each in members if isinstance(each, Mounted)} - seen
        pending += found
        seen |= found
    return inner in seen


def _with_known_options(draft: Draft) -> Draft:
    for name, value in draft.options.items():
        if isinstance(name, str) and value is not None and not draft.takes(name):
            draft.changes.append(Unknown(draft.site, f"is given `{name}`, which may change the tool"))
    return draft


def _may_catch(guard: ast.AST) -> bool:
    handlers = (each for each in getattr(guard, "handlers", ()) if not isinstance(each.body[-1], ast.Raise))
    caught = {name for each in handlers for name in re.findall(r"\w+", ast.unparse(each.type) if each.type else "any")}
    return not hasattr(guard, "handlers") or bool(caught - {"ImportError", "ModuleNotFoundError", "KeyboardInterrupt"})


def _is_named_by_caller(draft: Draft) -> bool:
    return any(isinstance(each, Unknown) and each.given for each in (draft.name, draft.doubt))


def _is_callable(value: Value) -> bool:
    return any(isinstance(each, Function | Bound | Instance | Draft | Class) for each in alternatives(value))


def _options(positional: Sequence[str], renames: Mapping[str, str], args: list[Value], kwargs: Keywords) -> Keywords:
    given = {**dict(zip(positional, args, strict=False)), **kwargs}
    options = {name: value for name, value in given.items() if name not in renames}
    for theirs, ours in renames.items():
        if options.get(ours) is None and theirs in given:
            options[ours] = given[theirs]
    if options.get("function", MISSING) is None:
        del options["function"]
    return {name: as_unknown(value, value.site) if isinstance(value, Gap) else value for name, value in options.items()}
