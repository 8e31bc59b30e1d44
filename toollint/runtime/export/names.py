"""Stand-ins for tool names that a provider forbids."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

from .targets import Spelling

# What every provider takes, so that a stand-in can be read back without knowing who used it.
_PORTABLE = Spelling("A-Za-z0-9_-", 64, first="A-Za-z_")
_HASH_LENGTH = 8


def is_spelled(name: str, spelling: Spelling) -> bool:
    pattern = f"[{spelling.first or spelling.characters}][{spelling.characters}]*"
    return len(name) <= spelling.length and re.fullmatch(pattern, name) is not None


def stand_ins(names: Iterable[str]) -> dict[str, str]:
    """Give each name that some provider forbids a portable one, unlike all the others, whatever their order."""
    known = set(names)
    plain = {name: _plain(name) for name in sorted(known) if not is_spelled(name, _PORTABLE)}
    claims = Counter([*known, *plain.values()])
    chosen = {}
    for name, wanted in plain.items():
        candidate = wanted
        while (
            claims[candidate] > (candidate == wanted) or len(candidate) > _PORTABLE.length or not candidate.strip("_")
        ):
            digest = hashlib.sha256(f"{name}\0{candidate}".encode(errors="surrogatepass")).hexdigest()
            candidate = f"{wanted[: _PORTABLE.length - _HASH_LENGTH - 1]}_{digest[:_HASH_LENGTH]}"
        claims[candidate] += 1
        chosen[name] = candidate
    return chosen


def original_name(name: str, names: Iterable[str]) -> str | None:
    """Return the one of `names` that an export calls `name`, if there is one."""
    known = set(names)
    if name in known:
        return name
    return next((original for original, stand_in in stand_ins(known).items() if stand_in == name), None)


def _plain(name: str) -> str:
    plain = re.sub(f"[^{_PORTABLE.characters}]", "_", name)
    return plain if is_spelled(plain[:1], _PORTABLE) else f"_{plain}"
