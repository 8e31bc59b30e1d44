"""A parsed pattern. Its leaves are spelled for the `regex` package, in that package's version 1 syntax."""

from collections.abc import Iterator
from dataclasses import dataclass

LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")


@dataclass(frozen=True)
class Character:
    """Any one character of a set."""

    source: str


@dataclass(frozen=True)
class Anchor:
    source: str


@dataclass(frozen=True)
class Backreference:
    source: str


@dataclass(frozen=True)
class Group:
    opener: str
    branches: tuple[tuple["Part", ...], ...]

    @property
    def is_plain(self) -> bool:
        """Whether it only groups, unlike a lookaround, an atomic group or a condition."""
        return self.opener in ("(", "(?:") or self.opener.startswith("(?P<")


@dataclass(frozen=True)
class Repeat:
    body: "Part"
    least: int
    most: int | None
    text: str
    """The body and its quantifier, as the author wrote them."""
    is_lazy: bool = False


Part = Character | Anchor | Backreference | Group | Repeat


def spelled(part: Part) -> str:
    if isinstance(part, Group):
        return f"{part.opener}{'|'.join(''.join(map(spelled, branch)) for branch in part.branches)})"
    if isinstance(part, Repeat):
        return f"(?:{spelled(part.body)}){{{part.least},{'' if part.most is None else part.most}}}{'?' * part.is_lazy}"
    return part.source


def unrolled_size(part: Part) -> int:
    """Count the leaves, with each copy that a repeat must match."""
    if isinstance(part, Group):
        return 1 + sum(unrolled_size(each) for branch in part.branches for each in branch)
    return unrolled_size(part.body) * (part.least + 1) if isinstance(part, Repeat) else 1


def loosened(part: Part, whole: Group) -> Part:
    """Return a part that matches all that this one does and more, and that a sweep decides in linear time."""
    if isinstance(part, Backreference):
        return _any_run(whole)
    if isinstance(part, Repeat) and not isinstance(part.body, Character):
        return _any_run(whole if any(isinstance(leaf, Backreference) for leaf in _leaves(part)) else part)
    if not isinstance(part, Group):
        return part
    if part.opener in LOOKAROUNDS:
        return Group("(?:", ((),))
    branches = tuple(tuple(loosened(each, whole) for each in branch) for branch in part.branches)
    is_condition = part.opener.startswith("(?(")
    return Group("(?:", (*branches, ()) if is_condition else branches)


def _any_run(part: Part) -> Repeat:
    """Return a repeat of any of the characters in a part, in either case if a backreference ignores case."""
    leaves = list(_leaves(part))
    sources = "|".join(dict.fromkeys(leaf.source for leaf in leaves if isinstance(leaf, Character))) or "(?!)"
    if any(isinstance(leaf, Backreference) for leaf in leaves):
        sources += f"|(?i-f:{sources})"
    return Repeat(Character(f"(?:{sources})"), 0, None, "")


def _leaves(part: Part) -> Iterator[Part]:
    if isinstance(part, Group):
        yield from (leaf for branch in part.branches for each in branch for leaf in _leaves(each))
    elif isinstance(part, Repeat):
        yield from _leaves(part.body)
    else:
        yield part
