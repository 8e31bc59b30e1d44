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

_SECRET_NAME = re.compile(r"key|token|secret|passw|pass\b|_pwd|auth|credential|cookie|bearer|dsn|_pat\b", re.I)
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
        self._in_messages = _pattern([*credentials, *(part for value in doubtful for part in _parts(value))])
        self._in_tools = _pattern(filter(_is_key_like, credentials))

    def mask(self, text: str) -> str:
        """Hide everything that may be a secret, in a message or a server's output."""
        return self._in_messages.sub(MASK, text)

    def mask_definition(self, value: Any) -> Any:
        """Hide only what is surely a credential, since a tool's text may well repeat an ordinary setting."""
        if isinstance(value, dict):
            return {key: self.mask_definition(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.mask_definition(each) for each in value]
        return self._in_tools.sub(MASK, value) if isinstance(value, str) else value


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
        yield from (user, user.partition(":")[2] or user, base64.b64encode(unquote(user).encode()).decode())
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
        re.escape(each) if len(each) >= 6 else rf"(?<![^\W_]){re.escape(each)}(?![^\W_])"
        for each in sorted(spellings, key=len, reverse=True)
    ]
    return re.compile("|".join(choices) or "(?!)")
