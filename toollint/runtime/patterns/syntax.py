"""Read a pattern as JavaScript's Unicode mode does, which is the syntax that JSON Schema names.

Python's and Rust's own spellings are read too, since Pydantic puts them in schemas. Each is noted as foreign.
"""

import re
import unicodedata
from dataclasses import dataclass

from .tree import LOOKAROUNDS, NO_CHARACTER, Anchor, Backreference, Character, Group, Part, Repeat

_DEEPEST = 50
_CONTROLS = {"f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_SYNTAX = "^$\\.*+?()[]{}|/"
_JAVASCRIPT_SETS = {"d": "0-9", "w": "A-Za-z0-9_", "s": r"\t-\r\p{Zs}\u2028\u2029\ufeff"}
# Names that Java and POSIX have, or JavaScript, and Rust lacks.
_PROPERTIES = {
    "alnum": r"\p{Alphabetic}\d",
    "blank": r"\t\p{Zs}",
    "graph": r"[^\s\p{Cc}\p{Cn}]",
    "print": r"[^\p{Cc}\p{Cn}]",
    "word": r"\w",
    "xdigit": r"\p{Hex_Digit}\d",
    "l&": r"\p{LC}",
    **dict.fromkeys(("cs", "surrogate"), r"\ud7fe\ud7ff"),
}
_SURROGATES_AND_STAND_INS = re.compile(r"[\ud7fe-\udfff]")
_NAME = r"(?:[^\W\d]|\$)[\w$]*"
_IN_SET = r"(?:\\.|[^\][\\])*"


class PatternSyntaxError(ValueError):
    """No dialect reads the pattern."""


@dataclass(frozen=True)
class Parsed:
    tree: Group
    foreign: list[str]
    """The pieces that JavaScript's Unicode mode refuses."""
    properties: list[str]
    r"""What stands in each `\p{...}`."""


def parse(pattern: str, *, ascii_classes: bool = False) -> Parsed:
    r"""Parse a pattern. `\w`, `\d` and `\b` take in every script, as in Pydantic, unless `ascii_classes` is set."""
    return _Parser(pattern, ascii_classes).whole()


def without_surrogates(text: str) -> str:
    """Rust refuses half of a character. The unassigned code points just below stand in, so ranges keep their order."""
    if text.isascii():
        return text
    return _SURROGATES_AND_STAND_INS.sub(lambda it: chr(0xD7FD + (it[0] >= "\ud800") + (it[0] >= "\udc00")), text)


def _literal(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(without_surrogates(character)):08x}"


class _Parser:
    def __init__(self, pattern: str, ascii_classes: bool) -> None:
        self._pattern, self._at = pattern, 0
        self._ascii_classes = ascii_classes
        self._flags = frozenset[str]()
        self._groups: list[str | None] = []
        self._references: list[tuple[str, str]] = []
        self._foreign: list[str] = []
        self._properties: list[str] = []

    def whole(self) -> Parsed:
        tree = Group("(?:", self._branches(0))
        if self._at < len(self._pattern):
            raise PatternSyntaxError("a ) closes no group")
        for group, text in self._references:
            if int(group) > len(self._groups) if group.isdecimal() else group not in self._groups:
                raise PatternSyntaxError(f"{text} names no group")
        return Parsed(tree, self._foreign, self._properties)

    def _take(self, expression: str, *, foreign: bool = False) -> re.Match[str] | None:
        if found := re.compile(expression, re.DOTALL).match(self._pattern, self._at):
            self._at = found.end()
            if foreign:
                self._foreign.append(found[0])
        return found

    def _flagged(self, source: str) -> str:
        flags = "".join(sorted(self._flags & set("is")))
        return f"(?{flags}:{source})" if flags else source

    def _branches(self, depth: int) -> tuple[tuple[Part, ...], ...]:
        if depth > _DEEPEST:
            raise RecursionError
        branches: list[list[Part]] = [[]]
        while self._at < len(self._pattern) and self._pattern[self._at] != ")":
            if self._take(r"\|"):
                branches.append([])
            elif found := self._take(r"\(\?([aimsux]*)(?:-([imsux]+))?\)", foreign=True):
                self._flags = self._flags.union(found[1]).difference(found[2] or "")
            elif not (self._take(r"\(\?#[^)]*\)", foreign=True) or self._skip_layout()):
                start = self._at
                branches[-1].append(self._repeated(self._atom(depth), start))
        return tuple(map(tuple, branches))

    def _skip_layout(self) -> bool:
        return "x" in self._flags and bool(self._take(r"(?:\s|#[^\n]*)+"))

    def _repeated(self, body: Part, start: int) -> Part:
        self._skip_layout()
        most: int | None
        if found := self._take("[*+?]"):
            least, most = int(found[0] == "+"), 1 if found[0] == "?" else None
        elif found := self._take(r"\{([0-9]{1,99})(,?)([0-9]{0,99})\}") or self._take(
            r"\{()(,)([0-9]{1,99})\}", foreign=True
        ):
            least = int(found[1] or 0)
            most = int(found[3]) if found[3] else None if found[2] else least
            if most is not None and most < least:
                raise PatternSyntaxError(f"the numbers in {found[0]} are out of order")
        else:
            return body
        text = self._pattern[start : self._at]
        if isinstance(body, Anchor) or (isinstance(body, Group) and body.opener in LOOKAROUNDS):
            self._foreign.append(text)
        if self._take(r"\+"):
            self._foreign.append(f"{found[0]}+")
            return Group("(?>", ((Repeat(body, least, most, text),),))
        return Repeat(body, least, most, text, is_lazy=bool(self._take(r"\?")))

    def _atom(self, depth: int) -> Part:
        if found := self._take(r"[*+?]|\{[0-9]+,?[0-9]*\}"):
            raise PatternSyntaxError(f"{found[0]} has nothing to repeat")
        if found := self._take(r"[$^]"):
            return Anchor(f"(?m:{found[0]})" if "m" in self._flags else found[0])
        if found := self._take(r"\\[AZz]", foreign=True):
            return Anchor("^" if found[0] == r"\A" else "$")
        if found := self._take(r"\\[bB]"):
            if self._ascii_classes or "a" in self._flags:
                return Anchor(f"(?-u:{found[0]})", Character("[[:word:]]"))
            return Anchor(found[0], Character(r"\w"))
        if found := self._take(rf"\\([1-9][0-9]{{0,8}})|\\k<({_NAME})>") or self._take(
            rf"\(\?P=()({_NAME})\)", foreign=True
        ):
            self._references.append((found[1] or found[2], found[0]))
            return Backreference(found[1] or found[2], "i" in self._flags)
        if self._pattern[self._at] == "(":
            return self._group(depth)
        if self._pattern[self._at] == "[":
            return Character(self._flagged(self._set()))
        if self._take(r"\."):
            return Character(self._flagged("."))
        if found := self._take(r"[]{}]", foreign=True):
            return Character(_literal(found[0]))
        return Character(self._flagged(self._shorthand() or _literal(self._character(in_set=False))))

    def _group(self, depth: int) -> Group:
        outer_flags, opener, condition = self._flags, "(?:", ""
        names: tuple[str, ...] = ()
        if found := self._take(r"\(\?(?::|<?[=!])") or self._take(r"\(\?>", foreign=True):
            opener = found[0]
        elif found := self._take(rf"\(\?<({_NAME})>") or self._take(rf"\(\?P<({_NAME})>", foreign=True):
            if found[1] in self._groups:
                self._foreign.append(found[0])
            self._groups.append(found[1])
            names = str(len(self._groups)), found[1]
        elif found := self._take(rf"\(\?\(([0-9]{{1,9}}|{_NAME})\)", foreign=True):
            condition = found[1]
            self._references.append((condition, found[0]))
        elif found := self._take(r"\(\?([aimsux]*)(?:-([imsux]+))?:", foreign=True):
            self._flags = self._flags.union(found[1]).difference(found[2] or "")
        elif found := self._take(r"\(\?.?"):
            raise PatternSyntaxError(f"{found[0]} starts no kind of group")
        else:
            self._at += 1
            self._groups.append(None)
            names = (str(len(self._groups)),)
        branches = self._branches(depth + 1)
        if condition and len(branches) > 2:
            raise PatternSyntaxError("a condition has more than two branches")
        if condition and len(branches) == 1:
            branches += ((),)
        if not self._take(r"\)"):
            raise PatternSyntaxError("a ( is never closed")
        self._flags = outer_flags
        return Group(opener, branches, names, condition)

    def _set(self) -> str:
        # Rust's operations on sets.
        if combined := self._take(rf"(?=(\[{_IN_SET}(?:&&|--|~~)\[{_IN_SET}\]\]))"):
            self._foreign.append(combined[1])
        negation = "^" if self._pattern.startswith("[^", self._at) else ""
        self._at += 1 + len(negation)
        # Python reads a leading `]` as a member. JavaScript would be left with a stray `]`.
        members = [_literal("]")] if self._take(rf"\](?={_IN_SET}\])", foreign=True) else []
        while not self._take(r"\]"):
            if combined and (found := self._take(r"(?:&&|--|~~)(?=\[)")):
                members.append(found[0] + self._set())
                continue
            start = self._at
            first, low = self._member()
            if self._take(r"-(?!\]|-\[)" if combined else r"-(?!\])"):
                last, high = self._member()
                text = self._pattern[start : self._at]
                if low and high and low > high:
                    raise PatternSyntaxError(f"the range {text} is out of order")
                if not (low and high):
                    self._foreign.append(text)
                first += f"-{last}" if low and high else _literal("-") + last
            members.append(first)
        if not members:
            return f"[^{NO_CHARACTER}]" if negation else NO_CHARACTER
        return f"[{negation}{''.join(members)}]"

    def _member(self) -> tuple[str, str | None]:
        """Return a set's next member, and its character if it is only one."""
        if self._at == len(self._pattern):
            raise PatternSyntaxError("a [ is never closed")
        if found := self._take(r"\[:\^?[a-z]+:\](?=.*\])", foreign=True):
            return found[0], None
        if shorthand := self._shorthand():
            return shorthand, None
        character = self._character(in_set=True)
        return _literal(character), character

    def _shorthand(self) -> str | None:
        if found := self._take(r"\\([dDsSwW])"):
            negation, is_ascii = "^" * found[1].isupper(), self._ascii_classes or "a" in self._flags
            return f"[{negation}{_JAVASCRIPT_SETS[found[1].lower()]}]" if is_ascii else found[0]
        if found := self._take(r"\\([pP])\{(\^?([^}]+))\}"):
            self._properties.append(found[2])
            negation = "^" * ((found[1] == "P") != (found[2] != found[3]))
            members = _PROPERTIES.get(found[3].lower().rpartition("=")[2], rf"\p{{{found[3]}}}")
            return f"[{negation}{members}]"
        found = self._take(r"\\[pP][A-Z]", foreign=True)
        return found[0] if found else None

    def _character(self, *, in_set: bool) -> str:
        if found := self._take(r"[^\\]"):
            return found[0]
        if found := self._take(r"(?i:\\(?-i:u)(d[89ab][0-9a-f]{2})\\(?-i:u)(d[c-f][0-9a-f]{2}))"):
            return bytes.fromhex(found[1] + found[2]).decode("utf-16-be")
        digit = "[0-9A-Fa-f]"
        if found := self._take(rf"\\(?:x{digit}{{2}}|u{digit}{{4}}|u\{{{digit}+\}})") or self._take(
            rf"\\(?:U{digit}{{8}}|x\{{{digit}+\}})", foreign=True
        ):
            if (code := int(found[0][2:].strip("{}"), 16)) > 0x10FFFF:
                raise PatternSyntaxError(f"{found[0]} is no character")
            return chr(code)
        if found := self._take(r"\\N\{([^}]+)\}", foreign=True):
            try:
                return chr(ord(unicodedata.lookup(found[1])))
            except (KeyError, TypeError):  # Some names stand for several characters.
                raise PatternSyntaxError(f"{found[0]} is no character") from None
        if found := self._take(r"\\c([A-Za-z])"):
            return chr(ord(found[1]) % 32)
        if found := self._take(r"\\0(?![0-9])") or self._take(r"\\[0-7]{1,3}", foreign=True):
            return chr(int(found[0][1:], 8))
        if not (found := self._take(r"\\(.)")):
            raise PatternSyntaxError("it ends with a backslash")
        if found[1] in _CONTROLS or found[1] == "b":
            return _CONTROLS.get(found[1], "\b")
        if found[1] not in _SYNTAX and not (in_set and found[1] == "-"):
            if found[1].isascii() and found[1].isalnum() and found[1] != "a":
                raise PatternSyntaxError(f"{found[0]} is no escape")
            self._foreign.append(found[0])
        return "\a" if found[1] == "a" else found[1]
