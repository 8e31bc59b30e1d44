"""A parsed pattern. Its leaves are spelled for Rust's `regex` crate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
NO_CHARACTER = r"[^\x00-\U0010ffff]"
_MOST_UNROLLED = 16


@dataclass(frozen=True)
class Character:
    """Any one character of a set."""

    source: str


@dataclass(frozen=True)
class Anchor:
    source: str
    word: Character | None = None
    r"""For `\b` and `\B`, what words are made of."""


@dataclass(frozen=True)
class Backreference:
    group: str
    ignores_case: bool


@dataclass(frozen=True)
class Group:
    opener: str
    branches: tuple[tuple["Part", ...], ...]
    names: tuple[str, ...] = ()
    """The number, and any name, under which it captures."""
    condition: str = ""
    """The group that must have captured for the first of two branches to apply."""


@dataclass(frozen=True)
class Repeat:
    body: "Part"
    least: int
    most: int | None
    text: str
    """The body and its quantifier, as the author wrote them."""
    is_lazy: bool = False


Part = Character | Anchor | Backreference | Group | Repeat


def parts(part: Part) -> Iterator[Part]:
    """Yield a part and all that it holds."""
    yield part
    if isinstance(part, Group):
        yield from (inner for branch in part.branches for each in branch for inner in parts(each))
    elif isinstance(part, Repeat):
        yield from parts(part.body)


def loosened(part: Part, whole: Group) -> Part:
    """Return a part that matches all that this one does, and that Rust reads and decides quickly.

    It is equal to this one unless it may match more.
    """
    if isinstance(part, Backreference):
        sources = "|".join(dict.fromkeys(each.source for each in parts(whole) if isinstance(each, Character)))
        return Repeat(Character(f"(?{'i' * part.ignores_case}:{sources or NO_CHARACTER})"), 0, None, "")
    if isinstance(part, Repeat):
        part = replace(part, body=loosened(part.body, whole))
        # Rust copies the body for each turn, and its time and memory grow with the copies.
        is_large = (part.most or part.least) > 1 and _unrolled_size(part) > _MOST_UNROLLED
        return replace(part, least=min(part.least, 1), most=None) if is_large else part
    if isinstance(part, Group) and part.opener not in LOOKAROUNDS:
        branches = tuple(tuple(loosened(each, whole) for each in branch) for branch in part.branches)
        return Group("(?:", branches, part.names)
    # In Rust, ASCII's `\B` also holds between the bytes of one character.
    is_unread = isinstance(part, Group) or part.source == r"(?-u:\B)"
    return Group("(?:", ((),)) if is_unread else part


def spelled(part: Part) -> str:
    """Write a loosened part for Rust."""
    if isinstance(part, Group):
        return f"(?:{'|'.join(''.join(map(spelled, branch)) for branch in part.branches)})"
    if isinstance(part, Repeat):
        return f"{spelled(part.body)}{{{part.least},{'' if part.most is None else part.most}}}"
    assert not isinstance(part, Backreference)
    return part.source


def _unrolled_size(part: Part) -> int:
    if isinstance(part, Group):
        return sum(_unrolled_size(each) for branch in part.branches for each in branch) or 1
    return _unrolled_size(part.body) * (part.most or part.least or 1) if isinstance(part, Repeat) else 1
