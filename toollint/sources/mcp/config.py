"""Read the servers of an MCP config file."""

import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.findings import Place
from toollint.runtime.spec import Json
from toollint.sources.documents.json_document import DocumentError, JsonDocument, document_text, without_half_characters

_STRING = r'("(?:[^"\\\n]+|\\.)*"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_SERVERS_KEY = re.compile(r'"mcpServers"\s*:(?!\s*\[)|"servers"\s*:\s*\{')
_VARIABLE = re.compile(r"\$\{([^{}]*)\}")
_TRANSPORTS = ("stdio", "http", "streamablehttp", "sse")
_PROJECT = "CLAUDE_PROJECT_DIR"
_NEVER_SENT = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "HTTPS_PROXY", "NPM_TOKEN")
"""The credentials that Claude Code is known to keep out of a remote server's URL and headers."""


class Variables(Flag):
    NONE = 0
    SHELL = auto()
    """`${NAME}` and `${NAME:-default}`."""
    EDITOR = auto()
    """`${env:NAME}`, `${input:ID}`, `${workspaceFolder}` and the like."""
    ALL = SHELL | EDITOR


@dataclass(frozen=True)
class ClientRules:
    """How a client reads its files."""

    variables: Variables = Variables.ALL
    comments: bool = True
    inherits_env: bool = True
    client: str | None = None
    """Whose file it is, where that is known."""


@dataclass(frozen=True, repr=False)  # Most fields may hold a secret.
class ConfiguredServer:
    """How to start or reach one server, with its variables filled in."""

    name: str
    place: Place
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str | None] = field(default_factory=dict)
    """None removes a variable."""
    inherits_env: bool = True
    cwd: Path = Path()
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    is_sse: bool = False
    substituted: tuple[str, ...] = ()
    """The values that its variables took."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Declaration:
    """One server as it is written."""

    name: str
    fields: Any
    place: Place
    dialect: ClientRules
    workspace: Path
    inputs: Any = None
    is_disabled: bool = False
    key: str = "mcpServers"
    """The key that it is written under."""
    has_comments: bool = False
    """Its file has comments or trailing commas."""
    is_unread: bool = False
    """The client that was asked for does not look under that key, so it is not started."""

    def server(self) -> ConfiguredServer:
        """Fill in its variables, or raise an `InputError` that quotes none of its values."""
        return _Expansion(self).server()


class Config:
    def __init__(self, data: bytes, shown: str, dialect: ClientRules) -> None:
        text = document_text(data, shown)
        plain = _without_comments(text) if dialect.comments else text
        self._has_comments = plain != text
        # Claude Code stores truncated prompts in this file, and they may end in half of a surrogate pair.
        text = without_half_characters(plain)
        self._document = JsonDocument(text.encode(), shown)
        self._dialect = dialect
        values = self._document.values or [{}]
        if len(values) > 1 or not isinstance(values[0], dict):
            raise DocumentError(Place(shown), "this is not one JSON object", "Check the brackets.")
        self.root: Json = values[0]

    def section(self, holder: Json, key: str) -> Json:
        value = holder.get(key) or {}
        if not isinstance(value, dict):
            raise DocumentError(self._document.place(holder), f'"{key}" is not an object', "Write it as {...}.")
        return value

    def declarations(self, holder: Json, key: str, workspace: Path) -> Iterator[Declaration]:
        for name, fields in self.section(holder, key).items():
            is_off = isinstance(fields, dict) and (bool(fields.get("disabled")) or fields.get("enabled") is False)
            place = self._document.place(fields)
            yield Declaration(
                name, fields, place, self._dialect, workspace, holder.get("inputs"), is_off, key, self._has_comments
            )


def as_config(data: bytes, shown: str, dialect: ClientRules) -> Config | None:
    """Return the config, or None if the file is some other kind of document."""
    text = document_text(data, shown)
    if not _SERVERS_KEY.search(text) or re.search(r'"(openapi|swagger)"\s*:\s*"\d', text):
        return None
    plain = _without_comments(text).strip()
    if not plain.startswith("{") or re.search(r"\}[^\S\n]*\n\s*\{", plain):  # A list, YAML or NDJSON.
        return None
    config = Config(data, shown, dialect)
    if isinstance(config.root.get("tools"), list) or {"inputSchema", "input_schema", "parameters"} & config.root.keys():
        return None
    return config if {"mcpServers", "servers", "mcp", "projects"} & config.root.keys() else None


def _without_comments(text: str) -> str:
    """Blank out comments and trailing commas, so that everything else keeps its line and column."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text


class _Expansion:
    def __init__(self, declaration: Declaration) -> None:
        self._declared = declaration
        self._fields = declaration.fields
        self._substituted: list[str] = []
        self._warnings: list[str] = []
        self._withheld: tuple[str, ...] = ()

    def server(self) -> ConfiguredServer:
        declared = self._declared
        if not isinstance(self._fields, dict):
            raise InputError('It is not an object. Write it as {"command": ...} or {"url": ...}.')
        kind = re.sub(r"[-_]", "", self._string("type") or self._string("transport")).lower()
        if kind and kind not in _TRANSPORTS:
            raise InputError('Its "type" is not supported. Use "stdio", "http" or "sse".')
        if kind == "stdio" or (not kind and self._fields.get("command")):
            return self._program()
        if declared.dialect.client == "claude-code":
            self._withheld = _NEVER_SENT
        url = self._string("url") or self._string("serverUrl")
        if not url:
            raise InputError('It has no "url". Give it one, or a "command" to run over stdio.')
        headers = {name: value.strip() for name, value in self._table("headers").items() if value is not None}
        return ConfiguredServer(
            declared.name,
            declared.place,
            url=url,
            headers=headers,
            is_sse=kind == "sse" or (not kind and is_sse_url(url)),
            substituted=tuple(self._substituted),
            warnings=tuple(dict.fromkeys(self._warnings)),
        )

    def _program(self) -> ConfiguredServer:
        declared, command, args = self._declared, self._string("command"), self._fields.get("args") or []
        if self._fields.get("sandboxEnabled"):
            raise InputError(
                'It has "sandboxEnabled", and toollint has no sandbox, so it was not started. '
                "To run it unconfined, copy its entry to another config without that key."
            )
        if not command:
            raise InputError('It has no "command". Name the program to run.')
        if not isinstance(args, list):
            raise InputError('Its "args" is not an array. Write one string for each argument.')
        project = {_PROJECT: str(declared.workspace)} if Variables.SHELL in declared.dialect.variables else {}
        return ConfiguredServer(
            declared.name,
            declared.place,
            command,
            tuple(self._expand(each, "args") for each in args),
            {**project, **self._env_file(), **self._table("env")},
            declared.dialect.inherits_env,
            declared.workspace / os.path.expanduser(self._string("cwd")),  # noqa: PTH111 - this one never raises.
            substituted=tuple(self._substituted),
            warnings=tuple(dict.fromkeys(self._warnings)),
        )

    def _env_file(self) -> dict[str, str | None]:
        if not (name := self._string("envFile")):
            return {}
        from dotenv import dotenv_values

        return dotenv_values(stream=io.StringIO(read_text(self._declared.workspace / name)), interpolate=False)

    def _string(self, key: str) -> str:
        return self._expand(self._fields.get(key) or "", key)

    def _table(self, key: str) -> dict[str, str | None]:
        table = self._fields.get(key) or {}
        if not isinstance(table, dict):
            raise InputError(f'Its "{key}" is not an object. Write it as {{"NAME": "value"}}.')
        return {name: None if value is None else self._expand(value, key) for name, value in table.items()}

    def _expand(self, value: object, key: str) -> str:
        if isinstance(value, int | float):
            return json.dumps(value)
        if not isinstance(value, str):
            raise InputError(f'Its "{key}" has a value that is not a string. Write it in double quotes.')
        return _VARIABLE.sub(self._variable, value)

    def _variable(self, match: re.Match[str]) -> str:
        variables, workspace = self._declared.dialect.variables, self._declared.workspace
        if Variables.EDITOR in variables:
            paths = {
                "workspaceFolder": workspace,
                "workspaceRoot": workspace,
                "workspaceFolderBasename": workspace.name,
                "userHome": Path.home(),
                "pathSeparator": os.sep,
                "/": os.sep,
            }
            scope, _, name = match[1].partition(":")
            if match[1] in paths:
                return str(paths[match[1]])
            if scope == "env":
                return self._noted(os.environ.get(name, ""))
            if scope == "input":
                return self._noted(self._input(name))
            if scope in ("command", "config"):
                raise InputError(f"Only the editor knows the value of {match[0]}. Use ${{env:NAME}} in its place.")
        name, has_default, default = match[1].partition(":-")
        if Variables.SHELL not in variables or not name.isidentifier():
            return match[0]
        if name in self._withheld:
            self._warnings.append(f"would be sent {name}, which Claude Code reads as empty there. So does toollint.")
            return ""
        if name in os.environ or has_default:
            return self._noted(os.environ.get(name) or default)
        if name == _PROJECT:
            self._warnings.append(
                f"uses {match[0]}, which Claude Code fills in only for a plugin. Write ${{{name}:-.}}."
            )
            return str(workspace)
        self._warnings.append(
            f"gets {match[0]} as written, since the variable {name} is not set. Set it, or write ${{{name}:-default}}."
        )
        return match[0]

    def _input(self, name: str) -> str:
        variable = "TOOLLINT_INPUT_" + re.sub(r"\W", "_", name).upper()
        if variable in os.environ:
            return os.environ[variable]
        for each in self._declared.inputs if isinstance(self._declared.inputs, list) else ():
            if isinstance(each, dict) and each.get("id") == name and isinstance(each.get("default"), str):
                return str(each["default"])
        raise InputError(f"The editor would ask for ${{input:{name}}}. Give it in the environment variable {variable}.")

    def _noted(self, value: str) -> str:
        self._substituted.append(value)
        return value


def is_sse_url(url: str) -> bool:
    return url.partition("?")[0].rstrip("/").endswith("/sse")
