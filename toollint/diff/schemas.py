"""Walk two schemas side by side, and say what each difference does to the values that they allow."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from toollint.diff.alternatives import Alternatives, covers, likely_partners, required, share_a_type, type_of
from toollint.diff.changes import NOT_KNOWN, Edit, Effect, Grade, shown
from toollint.diff.keywords import APPLIES_TO, keyword_edits
from toollint.runtime.schema import COMBINATORS, IN_PLACE, NOTES, Node, colours, read_graph, spelled
from toollint.runtime.spec import Json

Path = tuple[str, ...]
"""Steps such as `.name`, `[]`, `[0]` and `.*`."""

_PARTS = {"items": "[]", "additionalProperties": ".*", "propertyNames": ".(keys)"}
"""Keywords whose schema describes a part of the value, and allows anything if it is missing."""
_CONDITIONS = {*COMBINATORS, "not", "contains", "dependentSchemas"}
"""Keywords that can only rule values out."""
_DIALECT_BOUND = {"prefixItems", "additionalItems", "dependencies", "dependentRequired", "dependentSchemas"}
_DIALECT_BOUND |= {"unevaluatedItems", "unevaluatedProperties", "minContains", "maxContains"}
_LOOKAHEAD = 3
"""How many levels down the members of two unions are compared, in order to pair them."""
_BREAK_COST = 1_000
_ANY = Node()
_ANY_NAME = Node({"type": "string"})


@dataclass
class _Step:
    """The differences between two nodes themselves, and the pairs below them that remain to be compared."""

    edits: list[tuple[Path, Edit]] = field(default_factory=list)
    pairs: list[tuple[Path, Node, Node]] = field(default_factory=list)

    def note(self, effect: Effect, text: str, *path: str) -> None:
        self.edits.append((path, (effect, text)))


def schema_changes(old: Json, new: Json, *, is_input: bool) -> list[tuple[Path, Grade, str]]:
    """Grade the differences. One in a shared definition is given once for each top-level property that reaches it."""
    if spelled(old) == spelled(new):
        return []
    edits = _Walk(old, new, is_input).edits()
    return list(dict.fromkeys((path, effect.grade(is_input=is_input), text) for path, (effect, text) in edits))


class _Walk:
    def __init__(self, old: Json, new: Json, is_input: bool) -> None:
        # Arguments are always an object, and a tool that lists no properties takes none.
        implied = {"type": "object", "properties": {}} if is_input else {}
        before, after = read_graph(old), read_graph(new)
        self._roots = before[0], after[0]
        for root in self._roots:
            root.keywords = implied | root.keywords
        nodes = [*before, *after, _ANY, _ANY_NAME]
        self._spelling, self._meaning = colours(nodes), colours(nodes, ignoring=NOTES)
        self._depends_on_dialect = any(node.names() & _DIALECT_BOUND or ("items", 0) in node.children for node in nodes)
        self._is_input = is_input
        self._alternatives = Alternatives()
        self._steps: dict[tuple[int, int, int], _Step] = {}
        self._costs: dict[tuple[int, int, int], int] = {}

    def edits(self) -> list[tuple[Path, Edit]]:
        found = []
        roots = [self._spelling[root] for root in self._roots]
        queue: list[tuple[Path, Node, Node]] = [((), *self._roots)]
        seen: set[tuple[Path, Node, Node]] = set()
        for path, old, new in queue:
            step = self._step(old, new, _LOOKAHEAD)
            found += [(path + more, edit) for more, edit in step.edits]
            for more, before, after in step.pairs:
                below = path + more
                is_root = [self._spelling[node] for node in (before, after)] == roots
                if not is_root and (below[:1], before, after) not in seen:
                    seen.add((below[:1], before, after))
                    queue.append((below, before, after))
        if not found and roots[0] != roots[1]:
            return [((), (Effect.REWORDS, "is written differently, and allows the same values"))]
        return found

    def _step(self, old: Node, new: Node, depth: int) -> _Step:
        key = self._spelling[old], self._spelling[new], depth
        if key[0] == key[1]:
            return _Step()
        if key not in self._steps:
            step = self._steps[key] = _Step()
            (old_notes, olds), (new_notes, news) = map(self._alternatives.with_notes, (old, new))
            step.edits += [((), edit) for edit in keyword_edits(old_notes, new_notes)]
            self._unions(olds, news, depth, step)
        return self._steps[key]

    def _unions(self, old: list[Node], new: list[Node], depth: int, step: _Step) -> None:
        """Pair each alternative that must stay allowed with the one on the other side that best allows it."""
        if not old or not new:
            if old or new:
                step.note(*((Effect.NARROWS, "is no longer allowed") if old else (Effect.WIDENS, "is now allowed")))
            return
        needed, offered = (old, new) if self._is_input else (new, old)
        twins = {self._identity(node): node for node in offered}
        paired = set()
        for node, partners in zip(needed, likely_partners(needed, offered), strict=True):
            if twin := twins.get(self._identity(node)):
                paired |= {node, twin}
                continue
            options = {
                other: self._single(node, other) if self._is_input else self._single(other, node)
                for other in partners
                if share_a_type(node, other)
            }
            if options:
                best = min(options, key=lambda other: self._cost(options[other], depth) if len(options) > 1 else 0)
                paired |= {node, best}
                step.edits += options[best].edits
                step.pairs += options[best].pairs
        lost, gained = (" or ".join(_label(node) for node in side if node not in paired) for side in (old, new))
        if lost and gained:
            step.note(Effect.BREAKS, f"changed type from {lost} to {gained}")
        elif lost or gained:
            step.note(
                *((Effect.NARROWS, f"no longer allows {lost}") if lost else (Effect.WIDENS, f"now allows {gained}"))
            )

    def _identity(self, node: Node) -> tuple[str, frozenset[Any]]:
        return spelled(node.keywords), frozenset((slot, self._spelling[child]) for slot, child in node.children.items())

    def _cost(self, step: _Step, depth: int) -> int:
        grades = (effect.grade(is_input=self._is_input) for _, (effect, _) in step.edits)
        cost = sum(_BREAK_COST if grade is Grade.BREAKING else 1 for grade in grades)
        for _, old, new in step.pairs if depth else ():
            key = self._spelling[old], self._spelling[new], depth
            if key not in self._costs:
                self._costs[key] = self._cost(self._step(old, new, depth - 1), depth - 1)
            cost += self._costs[key]
        return cost

    def _single(self, old: Node, new: Node) -> _Step:
        """Compare two alternatives, of which one has the other's type or a wider one."""
        step = _Step()
        before, after = type_of(old), type_of(new)
        if spelled(old.keywords.get("type")) != spelled(new.keywords.get("type")):
            effect = Effect.WIDENS if covers(after, before) else Effect.NARROWS
            is_malformed = any("type" in node.keywords and type_of(node) is None for node in (old, new))
            step.note(
                Effect.BREAKS if is_malformed else effect, f"changed type from {before or 'any'} to {after or 'any'}"
            )
        walked = self._objects(old, new, step) | self._parts(old, new, step)
        plain = [{key: value for key, value in node.keywords.items() if key not in walked} for node in (old, new)]
        if not self._depends_on_dialect:
            plain = [{key: value for key, value in side.items() if key != "$schema"} for side in plain]
        step.edits += [((), edit) for edit in keyword_edits(*plain)]
        for keyword in sorted({name for name, _ in old.children | new.children} - walked):
            step.edits += [((), edit) for edit in self._whole(keyword, old.under(keyword), new.under(keyword))]
        # These apply to whatever the other keywords leave over, so that no change beside them stands alone.
        leftovers = sorted((old.names() | new.names()) & {"unevaluatedProperties", "unevaluatedItems"})
        if leftovers and _outline(old, self._meaning) != _outline(new, self._meaning):
            step.note(Effect.BREAKS, f"changed beside {leftovers[0]}{NOT_KNOWN}")
        return step

    def _parts(self, old: Node, new: Node, step: _Step) -> set[str]:
        walked = set()
        for keyword, name in _PARTS.items():
            slot = keyword, None
            if all(slot in node.children or keyword not in node.names() for node in (old, new)):
                walked.add(keyword)
                missing = _ANY_NAME if keyword == "propertyNames" else _ANY
                before, after = old.children.get(slot, missing), new.children.get(slot, missing)
                if keyword == "additionalProperties" and _is_false(before) != _is_false(after):
                    effect, words = (Effect.NARROWS, "no longer") if _is_false(after) else (Effect.WIDENS, "now")
                    step.note(effect, f"{words} allows properties that it does not list")
                elif before is not after:
                    step.pairs.append(((name,), before, after))
        olds, news = old.under("prefixItems"), new.under("prefixItems")
        if olds and len(olds) == len(news):
            walked.add("prefixItems")
            step.pairs += [((f"[{index}]",), olds[index], news[index]) for index in olds]
        return walked

    def _objects(self, old: Node, new: Node, step: _Step) -> set[str]:
        for node in (old, new):
            if node.keywords.get("properties", {}) != {} or node.keywords.get("required", []) != required(node):
                return set()  # Malformed, and so left to be reported as not known.
        olds, news = old.under("properties"), new.under("properties")
        was_required, is_required = set(required(old)), set(required(new))
        successors = self._successors(olds, news)
        for name in dict.fromkeys([*olds, *news, *required(old), *required(new)]):
            at = f".{name}"
            if name in olds and name not in news:
                if self._is_input and _is_unlisted(new):
                    step.pairs.append(((at,), olds[name], new.children.get(("additionalProperties", None), _ANY)))
                else:
                    guess = f" (probably renamed to '{successors[name]}')" if name in successors else ""
                    step.note(Effect.BREAKS, f"was removed{guess}", at)
                    continue
            elif name in news and name not in olds:
                self._addition(name, old, news[name], name in is_required and name not in was_required, step)
                if name not in was_required:
                    continue
            elif name in olds:
                step.pairs.append(((at,), olds[name], news[name]))
            if (name in was_required) != (name in is_required):
                effect, words = (Effect.NARROWS, "now") if name in is_required else (Effect.WIDENS, "no longer")
                step.note(effect, f"is {words} required", at)
        return {"properties", "required"}

    def _addition(self, name: str, owner: Node, added: Node, is_required: bool, step: _Step) -> None:
        """Judge a new property. Callers are assumed to send only listed names, unless the object allows others."""
        at = f".{name}"
        others = owner.children.get(("additionalProperties", None))
        is_closed = others is not None and _is_false(others)
        if is_required and self._is_input:
            step.note(Effect.NARROWS, "is new and required", at)
            return
        step.note(Effect.WIDENS if is_closed else Effect.KEEPS, "is new" if is_required else "is new and optional", at)
        if "patternProperties" in owner.names():
            step.note(Effect.BREAKS, f"is new beside patternProperties{NOT_KNOWN}", at)
        was_promised = others is not None and bool(others.names() - NOTES)
        was_invited = others is not None or "properties" not in owner.keywords or _mentions(owner, name)
        if not is_closed and (was_invited if self._is_input else was_promised):
            step.pairs.append(((at,), others or _ANY, added))

    def _successors(self, olds: dict[str, Node], news: dict[str, Node]) -> dict[str, str]:
        """Map each removed property to the one new property that is spelled like it, or else means the same."""
        successors: dict[str, str] = {}
        for colour in (self._meaning, self._spelling):
            fresh: dict[int, list[str]] = defaultdict(list)
            for name in news.keys() - olds:
                fresh[colour[news[name]]].append(name)
            successors |= {
                name: alike[0] for name in olds.keys() - news if len(alike := fresh[colour[olds[name]]]) == 1
            }
        return successors

    def _whole(self, keyword: str, old: dict[Any, Node], new: dict[Any, Node]) -> Iterator[Edit]:
        """Judge a keyword whose schemas are not walked, since widening one of them may narrow the whole."""

        def agree(colour: dict[Node, int]) -> bool:
            sides = [
                sorted((str(keyword in COMBINATORS or key), colour[side[key]]) for key in side) for side in (old, new)
            ]
            return sides[0] == sides[1]

        if keyword in _CONDITIONS and not (old and new):
            yield (Effect.NARROWS, f"gained {keyword}") if new else (Effect.WIDENS, f"lost {keyword}")
        elif not agree(self._meaning):
            yield Effect.BREAKS, f"changed under {keyword}{NOT_KNOWN}"
        elif not agree(self._spelling):
            yield Effect.REWORDS, f"has new descriptions or defaults under {keyword}"


def _outline(node: Node, meaning: dict[Node, int]) -> tuple[str, dict[Any, int]]:
    limits = {key: value for key, value in node.keywords.items() if key not in NOTES}
    return spelled(limits), {slot: meaning[child] for slot, child in node.children.items()}


def _is_false(node: Node) -> bool:
    return bool(node.keywords.get("enum") == [])


def _is_unlisted(node: Node) -> bool:
    """Tell whether a schema takes objects with any names, as `dict` and `Any` do."""
    return "properties" not in node.keywords and "patternProperties" not in node.names()


def _mentions(owner: Node, name: str) -> bool:
    """Tell whether a schema speaks of a property anywhere but in its own `properties`."""
    queue, seen = [owner], {owner}
    for node in queue:
        dependents = spelled([node.keywords.get(key) for key in ("required", "dependentRequired", "dependencies")])
        if any(key == name for _, key in node.children) or spelled(name) in dependents or "$ref" in node.keywords:
            return True
        fresh = {child for (keyword, _), child in node.children.items() if keyword in _CONDITIONS | IN_PLACE} - seen
        seen |= fresh
        queue += fresh
    return False


def _label(node: Node) -> str:
    name = type_of(node) or "any value"
    if isinstance(values := node.keywords.get("enum"), list) and name != "null":
        return shown(values)[1:].removesuffix("]")
    names = list(node.under("properties")) if name in APPLIES_TO["properties"] else []
    return f"an object with {', '.join(names[:4])}{', ...' if names[4:] else ''}" if names else name
