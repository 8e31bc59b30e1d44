"""Building strings, within the size limit."""

import re
from collections.abc import Sequence
from string import Formatter

from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.plain_data import MAX_SIZE, checked, too_large, why_not_data
from toollint.scanner.evaluator.values import Keywords, Member, Site, Unknown, Value, as_unknown

_CONVERSION = re.compile(r"%(?:%|(?:\(([^)]*)\)?)?([^a-zA-Z%]*))")
_WIDE = re.compile(r"\d{5}|\*")


def join(separator: str, parts: Sequence[Value], site: Site) -> Value:
    step_cost.visited(len(parts))
    parts = [part.value if isinstance(part, Member) and part.is_its_value else part for part in parts]
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) < len(parts):
        return as_unknown(next(part for part in parts if not isinstance(part, str)), site)
    if (size := sum(map(len, texts)) + len(separator) * len(parts)) > MAX_SIZE:
        return too_large(site)
    step_cost.scanned(size)
    return separator.join(texts)


def formatted(value: Value, conversion: str | None, spec: Value, site: Site) -> Value:
    """Return what `{value!conversion:spec}` gives."""
    if isinstance(value, Member) and conversion != "r":
        shows_value = not {"enum.StrEnum", "enum.IntEnum"}.isdisjoint(value.cls.external_bases)
        if not value.cls.defines("__str__", "__format__"):
            value = value.value if shows_value else f"{value.cls.name}.{value.name}"
    if doubt := _why_unprintable([value, spec], site):
        return doubt
    if not isinstance(spec, str):
        return Unknown(site)
    if re.search(r"\d{5}", spec):
        return too_large(site)
    try:
        return checked(format(Formatter().convert_field(value, conversion), spec), site)
    except (TypeError, ValueError, OverflowError):
        return Unknown(site, "raises an error")


def format_fields(template: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    """Return `template.format(*args, **kwargs)`."""
    parts: list[Value] = []
    unnumbered = iter(range(len(args) + 1))
    try:
        for literal, name, spec, conversion in Formatter().parse(template):
            parts.append(literal)
            if name is not None:
                value = kwargs[name] if name and not name.isdigit() else args[int(name or next(unnumbered))]
                parts.append(formatted(value, conversion, spec, site))
    except (LookupError, ValueError):
        return Unknown(site)
    return join("", parts, site)


def percent(template: str, values: Value, site: Site) -> Value:
    if doubt := _why_unprintable(values, site):
        return doubt
    step_cost.visited(2 * template.count("%"))
    specs = _CONVERSION.findall(template)
    if any("(" in key or _WIDE.search(spec) for key, spec in specs):
        return too_large(site)
    try:
        # With `%(key)s`, one value can be repeated many times.
        widest = max((len(repr(each)) for each in values.values()), default=0) if isinstance(values, dict) else 0
        if sum(widest + sum(map(int, re.findall(r"\d+", spec))) for _, spec in specs) > MAX_SIZE:
            return too_large(site)
        return checked(template % values, site)
    except (TypeError, ValueError, LookupError, OverflowError):
        return Unknown(site, "raises an error")


def _why_unprintable(value: Value, site: Site) -> Unknown | None:
    if doubt := why_not_data(value, site):
        return doubt
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, Member) or (isinstance(item, (set, frozenset)) and len(item) > 1):
            return Unknown(site)
        pending += item.values() if isinstance(item, dict) else item if isinstance(item, (list, tuple)) else ()
    return None
