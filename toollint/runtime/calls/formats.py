"""The standard string formats.

jsonschema's own checks depend on which optional packages are installed, so a call would pass on one machine and fail
on the next. They also demand a time zone, which the schema of Python's `datetime` does not mean to.
"""

import datetime
import ipaddress
import re
from collections.abc import Callable
from functools import partial

from jsonschema import FormatChecker

# No repeat here can read a text in two ways, so `re` needs only linear time.
_TIME = r"([01]\d|2[0-3]):[0-5]\d(:([0-5]\d|60)(\.\d+)?)?(Z|[+-]([01]\d|2[0-3]):?[0-5]\d)?"
_AMOUNT = r"\d+([.,]\d+)?"
_DURATION = (
    rf"[+-]?P(?=.)({_AMOUNT}Y)?({_AMOUNT}M)?({_AMOUNT}W)?({_AMOUNT}D)?(T(?=.)({_AMOUNT}H)?({_AMOUNT}M)?({_AMOUNT}S)?)?"
)
_LABEL = r"(?!-)([\w-]|[^\x00-\x7f]){1,63}(?<!-)"
_HOST = rf"(?=.{{1,254}}\Z){_LABEL}(\.{_LABEL})*\.?"
_EMAIL = rf'([^\s@"<>(),;:]+|"[^"]*")@({_HOST}|\[[\w:.]+\])'
_URI = r"[a-z][a-z\d+.-]*:[^\x00-\x20]*"


def _shaped(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)


def _is_date(text: str) -> object:
    return _shaped(r"\d{4}-\d\d-\d\d")(text) and datetime.date.fromisoformat(text)


def _is_date_time(text: str) -> object:
    return _is_date(text[:10]) and _shaped(f"[T ]{_TIME}")(text[10:])


FORMATS: dict[str, tuple[Callable[[str], object], str]] = {
    "date": (_is_date, 'a real date, such as "2025-01-31"'),
    "time": (_shaped(_TIME), 'a time, such as "14:30:00"'),
    "date-time": (_is_date_time, 'a real date and time, such as "2025-01-31T14:30:00Z"'),
    "duration": (_shaped(_DURATION), 'an ISO 8601 duration, such as "P1DT30M"'),
    "uuid": (_shaped(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"), "a UUID of 8-4-4-4-12 hexadecimal digits"),
    "ipv4": (ipaddress.IPv4Address, 'an IPv4 address, such as "192.0.2.1"'),
    "ipv6": (ipaddress.IPv6Address, 'an IPv6 address, such as "2001:db8::1"'),
    **dict.fromkeys(("email", "idn-email"), (_shaped(_EMAIL), 'an email address, such as "name@example.org"')),
    **dict.fromkeys(("hostname", "idn-hostname"), (_shaped(_HOST), 'a host name, such as "example.org"')),
    **dict.fromkeys(
        ("uri", "iri"), (_shaped(_URI), 'a URI with a scheme and no spaces, such as "https://example.org"')
    ),
    "json-pointer": (_shaped(r"(?s)(?!.*~(?![01]))(/.*)?"), 'a JSON pointer, such as "/items/0"'),
}
"""Each format's test, which may raise `ValueError`, and what a model is told to send."""


def _conforms(test: Callable[[str], object], value: object) -> bool:
    return not isinstance(value, str) or bool(test(value))


class _StandardFormats(FormatChecker):
    def __init__(self) -> None:
        self.checkers = {name: (partial(_conforms, test), ValueError) for name, (test, _) in FORMATS.items()}

    def check(self, instance: object, format: object) -> None:
        if isinstance(format, str):
            super().check(instance, format)


FORMAT_CHECKER = _StandardFormats()
