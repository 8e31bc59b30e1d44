"""A parsed pattern. Its leaves are spelled for the `regex` package, in that package's version 1 syntax."""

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
