"""Find where a package's own files name a tool that the scan could not follow, for findings to point there."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from toollint.core.findings import Place

_NAMINGS = (
    re.compile(r"""operationId["']?: *["']?([\w.-]+)"""),
    re.compile(r"""name["']? *[:=] *["']([\w.-]+)["']"""),
    re.compile(r"""["']([\w.-]+)["']: *(?:\{|\w+\()"""),
    re.compile(r"def (\w+)\("),
)
"""The ways to give a tool its name, surest first."""


def places_naming(names: Collection[str], texts: Mapping[str, str]) -> dict[str, Place]:
    """Give a place for each name that only one place spells in the same way. `texts` are by shown path."""
    places: dict[str, Place] = {}
    waiting = set(names)
    for naming in _NAMINGS:
        found: dict[str, list[Place]] = defaultdict(list)
        for file, text in texts.items() if waiting else ():
            line, counted = 1, 0
            for match in (each for each in naming.finditer(text) if each[1] in waiting):
                line, counted = line + text.count("\n", counted, match.start()), match.start()
                found[match[1]].append(Place(file, line))
        places |= {name: each[0] for name, each in found.items() if len(each) == 1}
        waiting -= found.keys()
    return places
