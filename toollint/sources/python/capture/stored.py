"""The file `toollint-capture.json`: what each profile listed, and what the runs depended on."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from toollint.core.backports import StrEnum
from toollint.core.errors import InputError
from toollint.runtime.contract import stored
from toollint.runtime.spec import Json

FORMAT = 1


class InputKind(StrEnum):
    MODULE = "module"
    """Python that ran."""
    DATA = "data"
    FOLDER = "folder"
    """A folder that was listed."""
    PRESENT = "present"
    """A path that was looked for and found, but not opened."""
    MISSING = "missing"


@dataclass(frozen=True)
class Input:
    """One path that a run depended on."""

    kind: InputKind
    digest: str = ""
    names: tuple[str, ...] = ()
    """The functions of a module that ran, or the entries of a folder."""
    wheel: str | None = None
    """Its path in the wheel, if it belongs to the package."""
    hides_version: bool = False
    """The package's version is left out of the digest."""


@dataclass(frozen=True)
class Listed:
    """What one profile listed."""

    settings: str
    """A digest of the profile's table, whose values stay out of the file."""
    server: str | None = None
    instructions: str | None = None
    kinds: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    refused: tuple[str, ...] = ()
    untraced: tuple[str, ...] = ()
    tools: list[Json] = field(default_factory=list)


@dataclass(frozen=True)
class Capture:
    profiles: dict[str, Listed]
    inputs: dict[str, Input]
    """By POSIX path from the project's root."""
    version: str | None = None
    """The package's version, if the tools' text shows it."""
    generated: tuple[str, ...] = ()
    """The version modules that a build writes, by path from the project's root. They are no inputs."""

    def to_json(self) -> Json:
        body = _filled(
            version=self.version,
            profiles={name: _filled(**vars(listed)) for name, listed in self.profiles.items()},
            generated=self.generated,
            inputs={path: _input_to_json(each) for path, each in sorted(self.inputs.items())},
        )
        # With one digest over everything, two branches that each captured conflict, and no merge of them is fresh.
        return {"capture": FORMAT, "digest": digest(json.dumps(body).encode()), **body}

    def dumps(self) -> bytes:
        return stored.dumps(self.to_json()).encode()

    @classmethod
    def from_json(cls, document: Any, shown: str) -> "Capture":
        """Read what `to_json` wrote, or raise `DamagedCapture`."""
        if not isinstance(document, dict) or type(document.get("capture")) is not int:
            raise DamagedCapture("is not a capture")
        if document["capture"] > FORMAT:
            raise InputError(f"{shown} has format {document['capture']}, which needs a later toollint-build. Upgrade.")
        body = {key: value for key, value in document.items() if key not in ("capture", "digest")}
        if document.get("digest") != digest(json.dumps(body).encode()):
            raise DamagedCapture("was edited or merged, so it does not match its digest")
        try:
            profiles = {name: _listed_from_json(each) for name, each in body["profiles"].items()}
            inputs = {path: _input_from_json(each) for path, each in body.get("inputs", {}).items()}
            return cls(profiles, inputs, body.get("version"), tuple(body.get("generated", ())))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise DamagedCapture("is not a capture") from None


class DamagedCapture(Exception):
    """The message completes a sentence that starts with the file's name."""


def loads(text: str, shown: str) -> Capture:
    try:
        return Capture.from_json(json.loads(text), shown)
    except (json.JSONDecodeError, RecursionError):
        raise DamagedCapture("has a merge conflict" if "\n=======\n" in text else "is not valid JSON") from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _filled(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def _input_to_json(each: Input) -> Json:
    # A module's functions share one line, to keep the file short.
    names = {"ran": " ".join(each.names)} if each.kind is InputKind.MODULE else {"entries": each.names}
    return _filled(kind=each.kind.value, digest=each.digest, **names, wheel=each.wheel, hidesVersion=each.hides_version)


def _input_from_json(each: Json) -> Input:
    names = (*each.get("ran", "").split(), *each.get("entries", ()))
    return Input(InputKind(each["kind"]), each.get("digest", ""), names, each.get("wheel"), "hidesVersion" in each)


def _listed_from_json(each: Json) -> Listed:
    if not all(map(stored.is_tool, each.get("tools", ()))):
        raise ValueError("not a list of tools")
    return Listed(
        each["settings"],
        each.get("server"),
        each.get("instructions"),
        tuple(each.get("kinds", ())),
        dict(each.get("versions", {})),
        tuple(each.get("refused", ())),
        tuple(each.get("untraced", ())),
        each.get("tools", []),
    )
