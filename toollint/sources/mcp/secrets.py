"""Keep a server's credentials out of whatever is printed about it."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from toollint.sources.mcp.config import ConfiguredServer

MASK = "***"

_SECRET_NAME = re.compile(
    r"key(?!board|word|map)|token|secret|passw|passphrase|pass\b|_pwd?\b|auth(?!or(?!iz))|credential|cookie|bearer|dsn"
    r"|_pat\b|webhook|(?<![a-z])(pin|salt|otp)\b",
    re.I,
)
_SETTING_NAME = re.compile(
    r"(?<![a-z])(level|mode|type|method|format|transport|env|environment|region|locale|lang|language|tz|timezone|units?"
    r"|encoding|version|model|provider|toolsets?|tools|prefix|host|port|base[-_]url|path|dir|file|sock|timeout|limit|ttl"
    r"|max[-_]tokens|accept)[\s=:]*$",
    re.I,
)
_SWITCH = re.compile(r"true|false|yes|off|none|null", re.I)
_NAMING_KEYWORDS = ("name", "type", "required", "format", "$ref", "$schema")
_SAMPLES = ("default", "examples", "example")
_VALUE_KEYWORDS = (*_SAMPLES, "const")
_CONSTRAINTS = frozenset({"minLength", "maxLength", "pattern", "items", "anyOf", "oneOf", "allOf", "$ref"})
_LONG = 6
_URL = re.compile(r"(?P<scheme>[a-z][\w+.-]{0,30}://)(?:(?P<user>[^?#]*)@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)", re.I)
_SCRIPT = re.compile(r"[^=:]*\.(py|[cm]?js|ts|jar|sh|dll)")
_SEPARATORS = re.compile(r"""[\s=:;,&?#"'{}]+""")


def shown_url(url: str) -> str:
    """Return a URL without its user, query and any part of its path that may be a key."""
    match = _URL.match(url)
    if not match:
        return url
    path = "/".join(MASK if _is_key_like(step) else step for step in match["path"].split("/"))
    return f"{match['scheme']}{match['host']}{path}"


class Secrets:
    def __init__(self, server: ConfiguredServer) -> None:
        configured = [(name, value) for name, value in [*server.env.items(), *server.headers.items()] if value]
        inherited = list(os.environ.items()) if server.command and server.inherits_env else []
        # Pair each argument with its name: the flag before it, or its own `name=` or `Header:` prefix.
        arguments = [
            (f"{before if before.startswith('-') else ''} {''.join(re.findall(r'^[^=:/]*[=:]', each))}", each)
            for before, each in zip(("", *server.args), server.args, strict=False)
        ]
        pairs = [*configured, *inherited, *arguments, ("", server.url)]
        credentials = [part for name, value in pairs if _SECRET_NAME.search(name) for part in _parts(value)]
        credentials += [part for _, value in pairs for part in _url_credentials(value)]
        doubtful = [*(value for _, value in configured), *server.substituted, *_opaque_arguments(server)]
        doubtful += re.findall(r"[?&#](?:[^=&#]*=)?([^&#]+)", server.url)
        doubtful += [step for step in server.url.split("/")[3:] if _is_key_like(step)]
        # A tool may well repeat an ordinary setting, and masking that would spoil its definition.
        private = [(name, value) for name, value in pairs if not _is_setting(name, value)]
        sure = [part for name, value in private if _SECRET_NAME.search(name) for part in _whole_and_token(value)]
        sure += [part for _, value in pairs for part in _url_credentials(value)]
        given = [value for name, value in configured if not _is_setting(name, value)]
        given += set(server.substituted) - {value for _, value in configured}
        given += [value for _, value in [*arguments, ("", server.url)] if _has_key_in_path(value)]
        given = [value for value in given if not _SWITCH.fullmatch(value) and not os.path.lexists(server.cwd / value)]
        keys = [step for value in [*given, *sure] if "://" in value for step in _url_steps(value) if _is_key_like(step)]
        keys += [part for value in given if "://" not in value for part in _parts(value) if _is_key_like(part)]
        self._in_messages = _pattern([*credentials, *keys, *(part for value in doubtful for part in _parts(value))])
        self._in_text = _pattern([*sure, *keys, *(value for value in given if len(value) >= _LONG)])
        self._in_names = _pattern(filter(_is_key_like, sure))
        self._whole_values = {*sure, *(value for value in given if not value.isdigit())}

    def mask(self, text: str) -> str:
        """Hide everything that may be a secret, in a message or a server's output."""
        return self._in_messages.sub(MASK, text)

    def mask_definition(self, value: Any, keyword: str = "") -> Any:
        """Hide the config's values in a tool. Its names keep a password that is a mere word, such as `postgres`."""
        if isinstance(value, dict):
            is_data = keyword in _VALUE_KEYWORDS
            masked = {key: self.mask_definition(each, keyword if is_data else key) for key, each in value.items()}
            if type(value.get("default")) is int and str(value["default"]) in self._whole_values:
                del masked["default"]
            if not is_data and keyword != "properties" and not _CONSTRAINTS.isdisjoint(value):
                # The mask might fail the schema, and the server would be blamed for that.
                masked = {key: each for key, each in masked.items() if key not in _SAMPLES or each == value[key]}
            return {self._in_names.sub(MASK, key): each for key, each in masked.items()}
        if isinstance(value, list):
            return [self.mask_definition(each, keyword) for each in value]
        if not isinstance(value, str):
            return value
        if keyword in (*_VALUE_KEYWORDS, "enum") and value in self._whole_values:
            return MASK
        return (self._in_names if keyword in _NAMING_KEYWORDS else self._in_text).sub(MASK, value)


def _is_setting(name: str, value: str) -> bool:
    return not value or bool(_SWITCH.fullmatch(value) or (_SETTING_NAME.search(name) and not _has_key_in_path(value)))


def _url_steps(text: str) -> list[str]:
    """Return what follows a URL's host, step by step."""
    return re.split(r"[/?&#=]", text.partition("://")[2])[1:]


def _has_key_in_path(text: str) -> bool:
    return any(map(_is_key_like, _url_steps(text)))


def _whole_and_token(value: str) -> list[str]:
    """Return a credential, and its pieces. Those of a URL are found elsewhere, since its host is no secret."""
    if "://" in value:
        return [value]
    return [part for part in _parts(value) if part.lower() != "authorization"]


def _is_key_like(text: str) -> bool:
    return len(text) >= 20 or (len(text) >= 8 and any(map(str.isdigit, text)))


def _parts(value: str) -> list[str]:
    """Return a secret and the pieces that a server may print alone, such as the token of `Bearer TOKEN`."""
    pieces = [piece for piece in _SEPARATORS.split(value) if piece]
    if value.startswith("-") and "=" in value:
        return [value.partition("=")[2], *pieces[1:]]
    return [value, *value.splitlines(), *pieces[-1:], *(piece for piece in pieces if len(piece) >= 8)]


def _url_credentials(text: str) -> Iterator[str]:
    if "://" not in text or not (match := _URL.search(text)):
        return
    if user := match["user"]:
        yield from (
            user,
            unquote(user.partition(":")[2]),
            user.partition(":")[2] or user,
            base64.b64encode(unquote(user).encode()).decode(),
        )
    yield from (value for name, value in re.findall(r"[?&]([^=&]*)=([^&#]+)", text) if _SECRET_NAME.search(name))


def _opaque_arguments(server: ConfiguredServer) -> Iterator[str]:
    """Yield the arguments that may be secret. Flags, paths and the program's name stay, to explain a failure."""
    arguments = zip(("", *server.args), server.args, strict=False)
    values = [each for before, each in arguments if before != "-m" and ("=" in each or not each.startswith("-"))]
    for index, value in enumerate(values):
        is_program = index == 0 and "-m" not in server.args and re.fullmatch(r"[@a-z/_.-]+", value)
        if not (is_program or _SCRIPT.fullmatch(value) or os.path.lexists(server.cwd / value)):
            yield value


def _pattern(values: Iterable[str]) -> re.Pattern[str]:
    spellings = {
        spelling
        for value in values
        if len(value.strip()) >= 3
        for encoded in [value.encode(errors="replace")]
        for spelling in (value, unquote(value), quote(encoded), quote_plus(encoded), json.dumps(value)[1:-1])
    }
    # A short value is masked only as a whole word, or it would match inside ordinary words.
    choices = [
        re.escape(each) if len(each) >= _LONG else rf"(?<![^\W_]){re.escape(each)}(?![^\W_])"
        for each in sorted(spellings, key=len, reverse=True)
    ]
    return re.compile("|".join(choices) or "(?!)")
