"""The rule on MCP configs."""

from collections.abc import Iterator

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context

_CLIENT_TARGETS = {"claude-code", "cursor", "vscode", "gemini-cli"}


def dropped_server(context: Context) -> Iterator[Finding]:
    """A client does not load an entry of an MCP config, so its model gets none of that server's tools.

    Claude Code drops a `url` with no `type`, an unknown `type` and a reserved name such as `workspace`. Claude Desktop
    drops a remote server. Neither takes comments. VS Code looks only under `servers`, and the rest under `mcpServers`.

    It is a warning. A client's own file is judged for that client, unless the targets name only other clients. Any
    other config, and the `.mcp.json` in a folder that is checked, is judged for the clients among the targets.

    Bad:

    ```json
    {"mcpServers": {"pond": {"url": "https://pond.invalid/mcp"}}}
    ```

    Good:

    ```json
    {"mcpServers": {"pond": {"type": "http", "url": "https://pond.invalid/mcp"}}}
    ```
    """
    chosen = _CLIENT_TARGETS.intersection(context.settings.targets or ())
    for each in context.catalog.dropped_servers:
        is_passed_over = chosen and each.client in _CLIENT_TARGETS
        if each.client in chosen or (each.is_clients_file and not is_passed_over):
            message = f"The server '{each.name}' is dropped by {each.client}: {each.reason}."
            yield Finding("dropped_server", Severity.WARNING, message, places=[each.place], remedy=each.remedy)
