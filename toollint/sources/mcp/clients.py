"""Where each client keeps its servers. Each reader yields them from the lowest precedence to the highest."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path
from toollint.runtime.spec import Json
from toollint.sources.mcp.config import ClientRules, Config, Declaration, Variables, as_config

_DESKTOP_FILE = "claude_desktop_config.json"
_DESKTOP = ClientRules(Variables.NONE, comments=False, inherits_env=False, client="claude-desktop")
_CLAUDE_CODE = ClientRules(Variables.SHELL, comments=False, client="claude-code")
_CURSOR = ClientRules(Variables.EDITOR, client="cursor")
_VSCODE = ClientRules(Variables.EDITOR, client="vscode")
_EDITORS = {".cursor": _CURSOR, ".vscode": _VSCODE}
_CONFIG_NAME = re.compile(r"(?!.*(?<![a-z])tools\.json$).*mcp.*\.jsonc?|claude_desktop_config\.json|\.claude\.json")
_SETTINGS_FOLDERS = (".vscode", "user", ".gemini", ".claude")


def has_config_name(path: Path) -> bool:
    """Tell whether whoever typed this path can be taken to know that it starts servers. `mcp-tools.json` is data."""
    name, folder = path.name.lower(), path.absolute().parent.name.lower()
    is_settings = name in ("settings.json", "settings.local.json") and folder in _SETTINGS_FOLDERS
    return is_settings or bool(_CONFIG_NAME.fullmatch(name))


def declared_by_client(client: str) -> list[Declaration]:
    files = _Files()
    declarations = _winners(CLIENTS[client](files))
    if not declarations:
        raise InputError(
            f"No MCP servers are set up for {client} in {', '.join(files.tried)}. "
            "Run this from the project's folder, or name the config file."
        )
    return declarations


def declared_in_file(path: Path, data: bytes) -> list[Declaration] | None:
    """Read a config that was named by its path. Return None if the file is no config."""
    folder = path.absolute().parent
    dialect, workspace = ClientRules(), Path.cwd()
    if path.name.lower() == _DESKTOP_FILE:
        dialect = replace(_DESKTOP, comments=True)
    elif path.name.lower() in (".mcp.json", ".claude.json"):
        dialect, workspace = (
            ClientRules(client="claude-code"),
            folder if path.name.lower() == ".mcp.json" else workspace,
        )
    elif folder.name.lower() in _EDITORS:
        dialect, workspace = _EDITORS[folder.name.lower()], workspace if folder.parent == Path.home() else folder.parent
    config = as_config(data, path.as_posix(), dialect)
    if config is None:
        return None
    project = _claude_project(config)
    holders = [(config.section(config.root, "mcp"), "servers"), (config.root, "servers"), (config.root, "mcpServers")]
    declarations = _winners(
        _switched_off(each, project, "disabledMcpServers")
        for holder, key in [*holders, (project, "mcpServers")]
        for each in config.declarations(holder, key, workspace)
    )
    if not declarations:
        raise InputError(f'{path.as_posix()}: this MCP config has no servers. Add one under "mcpServers".')
    return declarations


class _Files:
    """Opens a client's files, any of which may be missing."""

    def __init__(self) -> None:
        self.tried: list[str] = []

    def open(self, path: Path, dialect: ClientRules) -> Config:
        self.tried.append(shown_path(path))
        return Config(read_bytes(path) if os.path.lexists(path) else b"", shown_path(path), dialect)

    def servers(self, path: Path, dialect: ClientRules, key: str = "mcpServers") -> Iterator[Declaration]:
        config = self.open(path, dialect)
        other = "servers" if key == "mcpServers" else "mcpServers"
        if isinstance(config.root.get(other), dict):
            yield from (replace(each, is_unread=True) for each in config.declarations(config.root, other, Path.cwd()))
        yield from config.declarations(config.root, key, Path.cwd())


def _claude_desktop(files: _Files) -> Iterator[Declaration]:
    path = _application_data() / "Claude" / _DESKTOP_FILE
    if _platform() == "win32":  # The packaged app reads its own copy, where there is one.
        packages = _folder_in("LOCALAPPDATA", Path.home() / "AppData/Local") / "Packages"
        path = min(packages.glob(f"Claude_*/LocalCache/Roaming/Claude/{_DESKTOP_FILE}"), default=path)
    return files.servers(path, _DESKTOP)


def _claude_code(files: _Files) -> Iterator[Declaration]:
    user = files.open(_folder_in("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json", _CLAUDE_CODE)
    project, folders = _claude_project(user), _project_folders()
    settings = [_folder_in("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"]
    settings += [folder / ".claude" / name for folder in folders for name in ("settings.json", "settings.local.json")]
    refusals = [project, *(_Files().open(path, ClientRules()).root for path in settings)]
    declarations = list(user.declarations(user.root, "mcpServers", Path.cwd()))
    for folder in reversed(folders):
        for shared in files.servers(folder / ".mcp.json", _CLAUDE_CODE):
            if not any(_lists(holder, "disabledMcpjsonServers", shared.name) for holder in refusals):
                declarations.append(shared)
            else:  # It goes first, at the lowest precedence, so the user's own server of that name still applies.
                declarations.insert(0, replace(shared, is_disabled=True))
    declarations += user.declarations(project, "mcpServers", Path.cwd())
    return (_switched_off(each, project, "disabledMcpServers") for each in declarations)


def _cursor(files: _Files) -> Iterator[Declaration]:
    for folder in (Path.home(), Path.cwd()):
        yield from files.servers(folder / ".cursor/mcp.json", _CURSOR)


def _vscode(files: _Files) -> Iterator[Declaration]:
    portable = files.open(Path.cwd() / ".mcp.json", ClientRules())
    yield from portable.declarations(portable.root, "mcpServers", Path.cwd())
    for folder in (_application_data() / "Code/User", Path.cwd() / ".vscode"):
        settings = files.open(folder / "settings.json", _VSCODE)
        yield from settings.declarations(settings.section(settings.root, "mcp"), "servers", Path.cwd())
        yield from files.servers(folder / "mcp.json", _VSCODE, "servers")


CLIENTS: dict[str, Callable[[_Files], Iterator[Declaration]]] = {
    "claude-desktop": _claude_desktop,
    "claude-code": _claude_code,
    "cursor": _cursor,
    "vscode": _vscode,
}


def _winners(declarations: Iterator[Declaration]) -> list[Declaration]:
    return list({(each.name, each.is_unread): each for each in declarations}.values())


def _lists(holder: Json, key: str, name: str) -> bool:
    return isinstance(holder.get(key), list) and name in holder[key]


def _switched_off(declaration: Declaration, holder: Json, key: str) -> Declaration:
    return replace(declaration, is_disabled=True) if _lists(holder, key, declaration.name) else declaration


def _claude_project(config: Config) -> Json:
    projects = config.section(config.root, "projects")
    keys = (key for folder in _project_folders() for key in (folder.as_posix(), str(folder)) if key in projects)
    return config.section(projects, next(keys, ""))


def _project_folders() -> list[Path]:
    """The working directory and, inside a repository, its parents up to the root."""
    folders = [Path.cwd(), *Path.cwd().parents]
    depth = next((index for index, folder in enumerate(folders) if os.path.lexists(folder / ".git")), 0)
    return folders[: depth + 1]


def _application_data() -> Path:
    if _platform() == "win32":
        return _folder_in("APPDATA", Path.home() / "AppData/Roaming")
    if _platform() == "darwin":
        return Path.home() / "Library/Application Support"
    return _folder_in("XDG_CONFIG_HOME", Path.home() / ".config")


def _folder_in(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _platform() -> str:
    return sys.platform
