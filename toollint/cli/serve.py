"""`toollint serve`."""

import socket

import click

from toollint.cli import console
from toollint.core.errors import InputError
from toollint.runtime import ContractError, load

_LOOPBACK = "127.0.0.1"


@click.command("serve")
@click.argument("package")
@click.option("--toolset", metavar="NAME", help="Serve only this toolset.")
@click.option(
    "--http",
    "port",
    metavar="PORT",
    type=click.IntRange(1, 65535),
    help=f"Listen at http://{_LOOPBACK}:PORT/mcp, instead of on standard input and output.",
)
def command(package: str, toolset: str | None, port: int | None) -> None:
    """Offer the marked tools of an installed PACKAGE, given by its import name, as an MCP server.

    It imports the package and runs its tools. The list is exactly the package's contract.
    """
    try:
        server = load(package, toolset=toolset).adapt("mcp")
    except (ContractError, ValueError) as error:
        raise InputError(str(error)) from error
    if port is None:
        server.run()
        return
    try:
        # uvicorn would only log the failure, and exit with a status of its own.
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Give --http another port.") from error
    console.remark(f"Serving {package} at http://{_LOOPBACK}:{port}/mcp")
    server.run("streamable-http", host=_LOOPBACK, port=port)
