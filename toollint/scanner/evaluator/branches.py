"""Follow both sides of a condition that is decided at run time, and merge what they changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import partial
from itertools import compress, count, repeat
from operator import is_not
from typing import Any, TypeVar

from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.conditions import Condition, Route, sides
from toollint.scanner.evaluator.values import (
    CONDITIONAL,
    MAX_OPTIONS,
    MISSING,
    Container,
    Deferred,
    Gap,
    Scope,
    Site,
    Unknown,
    Value,
    alternatives,
    either,
    force,
    maybe,
    same,
    without_repeats,
)

_T = TypeVar("_T")
_MAX_CHECKPOINTS = 24
_State = dict[int, tuple[Container, Container]]
"""Containers by their id, each with a copy of what it held."""


class Flow(Flag):
    """The ways in which a statement may end. `RAISE` is the empty set: the statement always raises."""

    RAISE = 0
    NEXT = auto()
    RETURN = auto()
    BREAK = auto()
    CONTINUE = auto()


@dataclass(eq=False, repr=False)
class _Branch:
    created: dict[int, object] = field(default_factory=dict)
    before: _State = field(default_factory=dict)
    """The earlier content of each container that the branch changed but did not create."""
    checkpoints: list[_State] | None = None
    """Set only for the body of a `try`: the state at each point where it may raise."""
    condition: Condition | None = None
    is_optional: bool = False
    """It is the body of a `try` after whose failure the program goes on."""
    is_import: bool = False
    """It is the top level of a module, which the branches around the import do not put in doubt."""


class Branches:
    """Records each change to a dict, list or set inside a branch, to undo and merge it. Scopes are dicts too."""

    def __init__(self) -> None:
        self._open: list[_Branch] = []
        self.guards: list[Site] = []
        """The `try` and `suppress` blocks that are running, in this module and in those that import it."""
        self._changed_by_imports: set[int] = set()
        self._undone = 0
        """How often one of those containers has been put back."""
        self.origin = Condition()
        """The module or the explored function that is running."""

    @property
    def _own(self) -> list[_Branch]:
        """The branches that were opened since the innermost import began."""
        for index in range(len(self._open), 0, -1):
            if self._open[index - 1].is_import:
                return self._open[index:]
        return self._open

    @property
    def in_doubt(self) -> bool:
        return any(branch.checkpoints is None or branch.condition for branch in self._own)

    @property
    def is_guarded_by_importer(self) -> bool:
        """Tell whether the innermost `try` is around the running module's import, and survives its failure."""
        guard = next((each for each in reversed(self._open) if each.checkpoints is not None), None)
        return guard is not None and guard.is_optional and guard not in self._own

    @property
    def depth(self) -> int:
        return len(self._open)

    @property
    def route(self) -> Route:
        return self.origin, *(branch.condition for branch in self._own if branch.condition)

    def exits(self) -> None:
        if (innermost := self.route[-1]).sides:
            innermost.is_fatal = True

    def may_fail_to_import(self) -> bool:
        """Make the rest of the innermost `try` conditional. Return False if there is none."""
        guard = next((branch for branch in reversed(self._open) if branch.checkpoints is not None), None)
        if guard and not guard.condition:
            guard.condition = sides(1)[0]
            self._checkpoint(self._open)
        return guard is not None

    def importing(self, origin: Condition, body: Callable[[list[_Branch]], None]) -> Callable[[], None]:
        """Run a module's top level. Return a function that redoes its changes to shared data, if they get undone."""
        saved, self.origin = self.origin, origin
        is_undoable = any(not each.is_import for each in self._open)
        try:
            with self._inside(branch := _Branch(is_import=True)):
                body(self._open if is_undoable else [])
        finally:
            self.origin = saved
        changes = [(container, before, container.copy()) for container, before in branch.before.values()]
        self._changed_by_imports.update(branch.before)
        checked = self._undone

        def redo() -> None:
            nonlocal checked
            for container, before, after in changes if checked != self._undone else ():
                if container == before:
                    refill(self.changing(container), after)
            checked = self._undone

        return redo

    def _put_back(self, container: Container, content: Container) -> None:
        self._undone += id(container) in self._changed_by_imports
        refill(container, content)

    @contextmanager
    def _inside(self, branch: _Branch) -> Iterator[None]:
        """Open a branch whose changes stay, as changes of the branch around it."""
        self._open.append(branch)
        try:
            yield
        finally:
            self._open.pop()
            if self._open:
                outer = self._open[-1]
                changed = {key: each for key, each in branch.before.items() if key not in outer.created}
                outer.before = changed | outer.before
                outer.created.update(branch.created)

    def swap(self, opened: list[_Branch]) -> list[_Branch]:
        """Replace the stack of open branches, and return the old one."""
        saved, self._open = self._open, opened
        return saved

    def created(self, container: _T) -> _T:
        if self._open:
            self._open[-1].created[id(container)] = container
        return container

    def changing(self, container: _T) -> _T:
        if self._open and isinstance(container, (dict, list, set)):
            branch, key = self._open[-1], id(container)
            if key not in branch.created and key not in branch.before:
                branch.before[key] = (container, _copy(container))
        return container

    def fork(self, paths: Sequence[Callable[[], Flow]], scope: Scope | None, site: Site) -> Flow:
        """Run each path from the present state, then merge their effects. What they disagree on becomes unknown."""
        outcomes = [self._try(path, side) for path, side in zip(paths, sides(len(paths)), strict=True)]
        flow, changed = Flow.RAISE, {}
        for path_flow, after in outcomes:
            flow = path_flow if flow is path_flow or flow is Flow.RAISE else flow | path_flow
            changed.update(after)
        for key, (container, _) in changed.items():
            is_scope = scope is not None and container is scope.names
            is_private = is_scope and not (scope and scope.is_captured)
            ended = (Flow.RAISE, Flow.RETURN) if is_private and flow is not Flow.RETURN else (Flow.RAISE,)
            states = [after[key][1] if key in after else container for how, after in outcomes if how not in ended]
            if states:
                self._put_back(self.changing(container), _merge(states, site, is_scope))
        return flow

    def choose(self, paths: Sequence[Callable[[], Value]], site: Site, scope: Scope | None = None) -> Value:
        """Like `fork`, for an expression: return the merged value of its paths."""
        if len(paths) == 1:
            return paths[0]()
        values = []

        def record(path: Callable[[], Value]) -> Flow:
            values.append(path())
            return Flow.NEXT

        self.fork([partial(record, path) for path in paths], scope, site)
        return either(values, site)

    def attempt(
        self, body: Callable[[], Flow], scope: Scope, site: Site, *, is_optional: bool
    ) -> tuple[Flow, Callable[[], None] | None]:
        """Run the body of a `try`. If it may raise, also return a function that restores the state at that point."""
        checkpoints: list[_State] = []
        self.guards.append(site)
        try:
            with self._inside(branch := _Branch(checkpoints=checkpoints, is_optional=is_optional)):
                flow = body()
        finally:
            self.guards.pop()

        def rewind() -> None:
            if branch.condition:
                branch.condition.sides.append(self.route[-1])  # The handler that calls this.
            for key, (container, before) in branch.before.items():
                states = [state[key][1] if key in state else before for state in checkpoints]
                if len(checkpoints) == _MAX_CHECKPOINTS:
                    states.append(container)
                self._put_back(self.changing(container), _merge(states, site, container is scope.names))

        return flow, rewind if checkpoints else None

    def may_raise(self) -> None:
        """Note the present state for each enclosing `try`."""
        if self.guards:
            self._checkpoint(self._own)

    def _checkpoint(self, opened: list[_Branch]) -> None:
        for depth, branch in enumerate(opened):
            if branch.checkpoints is not None and len(branch.checkpoints) < _MAX_CHECKPOINTS:
                if branch.is_optional and not branch.condition:
                    branch.condition = sides(1)[0]
                changed = {key: each for inner in reversed(opened[depth:]) for key, each in inner.before.items()}
                branch.before = {key: each for key, each in changed.items() if key not in branch.created}
                branch.checkpoints.append({key: (each, _copy(each)) for key, (each, _) in branch.before.items()})

    def _try(self, path: Callable[[], Flow], side: Condition) -> tuple[Flow, _State]:
        self._open.append(branch := _Branch(condition=side))
        try:
            flow = path()
            side.is_fatal |= flow is Flow.RAISE
            return flow, {key: (container, _copy(container)) for key, (container, _) in branch.before.items()}
        except Exception:
            # The walk is given up, but a module is walked only once, so what it did has to stay.
            branch.before = {key: each for key, each in branch.before.items() if key not in self._changed_by_imports}
            raise
        finally:
            self._open.pop()
            for container, before in branch.before.values():
                self._put_back(container, before)
            if self._open:
                self._open[-1].created.update(branch.created)


def _copy(container: Container) -> Container:
    step_cost.copied(len(container))
    return container.copy()


def refill(container: Container, content: Iterable[Any]) -> None:
    if content is not container:
        container.clear()
        (container.extend if isinstance(container, list) else container.update)(content)


def _merge(states: list[Any], site: Site, is_scope: bool) -> Container:
    """Merge the states of one container, which are all of its type."""
    first: Container = states[0]
    if len(states) == 1:
        return first
    step_cost.scanned(sum(map(len, states)))
    if isinstance(first, dict):
        # Merge only the keys that differ: a module has many names, and a branch changes few.
        merged: dict[Value, Value] = {}
        for state in states:
            merged.update(state)
        changed: set[Value] = set()
        for state in states[:-1] if len(states[-1]) == len(merged) else states:
            changed.update(compress(merged, map(is_not, merged.values(), map(state.get, merged, repeat(MISSING)))))
        step_cost.visited(len(changed) * len(states))
        for key in changed:
            merged[key] = _merge_entry([state.get(key, MISSING) for state in states], site, is_scope)
        return merged
    if isinstance(first, set):
        certain = set.intersection(*states)
        return certain if all(state == certain for state in states) else certain | {Gap(site, CONDITIONAL)}
    shared = min(next(compress(count(), map(is_not, state, first)), min(len(state), len(first))) for state in states)
    while all(shared < len(state) and same(state[shared], first[shared]) for state in states):
        step_cost.visited(len(states))
        shared += 1
    rest = {id(item): item for state in states for item in state[shared:]}.values()
    return first[:shared] + without_repeats([maybe(item, Unknown(site, CONDITIONAL), site) for item in rest])


def _deferred_choice(values: list[Value], site: Site) -> Value:
    """Merge lazy imports without loading them. The choices stay in one flat tuple, however many merges there are."""
    flat = {id(each): each for value in values for each in getattr(value, "choices", None) or (value,)}
    if len(choices := tuple(flat.values())) > MAX_OPTIONS:
        choices = (*choices[: MAX_OPTIONS - 1], Unknown(site))
    return Deferred(lambda: either([force(each) for each in choices], site), choices)


def _merge_entry(values: list[Value], site: Site, is_scope: bool) -> Value:
    present: list[Value] = [value for value in values if value is not MISSING]
    if all(value is present[0] for value in present):
        merged = present[0]
    elif any(isinstance(value, Deferred) for value in present):
        merged = _deferred_choice(present, site)
    else:
        merged = either(present, site)
    # Assume that a variable is not read on a path that leaves it unbound.
    is_certain = is_scope or (len(present) == len(values) and not any(isinstance(each, Gap) for each in present))
    return merged if is_certain or isinstance(merged, Gap) else Gap(site, CONDITIONAL, alternatives(merged))
