"""Turn a model's name into a protocol, an address and a key."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from toollint.confusion.models.errors import ModelError
from toollint.core.files import read_text


@dataclass(frozen=True)
class Api:
    """A protocol, named as `toollint export` names it."""

    name: str
    vendor: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    default_url: str


_OPENAI = ("openai", ("OPENAI_API_KEY",), ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1")
_GEMINI = Api(
    "gemini",
    "google",
    ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ("GOOGLE_GEMINI_BASE_URL",),
    "https://generativelanguage.googleapis.com",
)
_APIS = {
    "anthropic": Api(
        "anthropic", "anthropic", ("ANTHROPIC_API_KEY",), ("ANTHROPIC_BASE_URL",), "https://api.anthropic.com"
    ),
    "google": _GEMINI,
    "google-gla": _GEMINI,
    "google_genai": _GEMINI,
    "openai": Api("openai-responses", *_OPENAI),
    "openai-chat": Api("openai", *_OPENAI),
    "openai-responses": Api("openai-responses", *_OPENAI),
}
# Prefixes of model names that need no provider, as in LangChain and tooltangle.
_FAMILIES = {"claude": "anthropic", "gemini": "google", "gpt-": "openai", "o1": "openai", "o3": "openai"}
_SHORTEST_SECRET = 8  # Masking a shorter key, such as the placeholder "x", would hide ordinary words.


@dataclass(frozen=True)
class Endpoint:
    """One model at one address."""

    label: str
    """The name as the user gave it."""
    api: Api
    name: str
    url: str = field(repr=False)
    key: str | None = field(repr=False)
    is_from_file: bool = False
    """Whether `.env` chose an address that is not the provider's. Nothing from the shell is sent to one."""
    withholds_key: bool = False

    @property
    def notice(self) -> str | None:
        """Where requests go, if that is not to the provider."""
        if self.address == self.api.default_url:
            return None
        text = f"Requests for {self.label} go to {self.address}{', which .env names' if self.is_from_file else ''}."
        if self.withholds_key:
            text += " The key in your shell is not sent there. To use one, set it and the address in the same place."
        return text

    @property
    def address(self) -> str:
        """The URL without any password or query."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    def credential(self) -> str:
        """Return the key to send. A server of the user's own may need none."""
        variable = self.api.key_variables[0]
        if self.key is None and self.address == self.api.default_url:
            raise ModelError(f"{self.label} needs a key. Set {variable} in the environment or in .env.")
        if self.key and not re.fullmatch("[!-~]+", self.key):
            raise ModelError(f"{variable} holds a space or a character that no key has. Copy the key again.")
        return self.key or "no-key"

    def scrub(self, text: str) -> str:
        """Return a server's text without the secrets that it was sent."""
        parts = urlsplit(self.url)
        for secret in (self.key, parts.password, parts.query):
            if secret and len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


@dataclass(frozen=True, repr=False)
class Variables:
    """The variables by origin. Anyone who can commit to a project may have written its `.env`."""

    shell: Mapping[str, str]
    merged: Mapping[str, str]
    """Those of `.env` and of the shell, which win."""
    file_alone: Mapping[str, str]
    """Those of `.env`, where `${NAME}` takes nothing from the shell."""


def read_environment(folder: Path) -> Variables:
    """`os.environ` is untouched, so no child inherits a key."""
    from dotenv import dotenv_values
    from dotenv.variables import parse_variables

    path = folder / ".env"
    text = read_text(path) if path.is_file() else ""
    alone: dict[str, str] = {}
    for name, value in dotenv_values(stream=io.StringIO(text), interpolate=False).items():
        alone[name] = "".join(part.resolve(alone) for part in parse_variables(value or ""))
    shell = _filled(os.environ)
    return Variables(shell, _filled(dotenv_values(stream=io.StringIO(text))) | shell, _filled(alone))


def _filled(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}


def find_endpoint(label: str, variables: Variables) -> Endpoint:
    provider, colon, name = label.partition(":")
    if not colon:
        provider, name = next((owner for start, owner in _FAMILIES.items() if label.startswith(start)), ""), label
    if provider not in _APIS or not name:
        raise ModelError(
            f"'{label}' names no model. Write google:NAME, openai:NAME or anthropic:NAME, "
            "or openai-chat:NAME for a compatible server at OPENAI_BASE_URL."
        )
    api, environment = _APIS[provider], variables.merged
    variable = next((each for each in api.url_variables if each in environment), None)
    url = environment[variable] if variable else api.default_url
    if not _is_url(url):
        raise ModelError(f"{variable} is not a URL. Write it like http://localhost:8080/v1.")
    if provider == "openai" and url.rstrip("/") != api.default_url:
        api = _APIS["openai-chat"]  # Few compatible servers have the Responses API.
    key = next((environment[each] for each in api.key_variables if each in environment), None)
    if variable is None or variable in variables.shell or url.rstrip("/") == api.default_url:
        return Endpoint(label, api, name, url, key)
    if variables.file_alone.get(variable) != url:
        raise ModelError(
            f".env builds {variable} from your shell's variables. Write it in full, or set it in the shell."
        )
    own_key = next(filter(None, map(variables.file_alone.get, api.key_variables)), None)
    return Endpoint(label, api, name, url, own_key, is_from_file=True, withholds_key=bool(key and not own_key))


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
