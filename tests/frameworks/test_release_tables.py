"""The tables of what each release lacks, against the frameworks that are installed."""

import asyncio
import importlib
import inspect
from importlib.metadata import distributions
from pkgutil import resolve_name
from typing import Annotated

import pytest
from packaging.version import Version

from toollint.builds.startup.dropped_text import READ_SINCE
from toollint.builds.startup.releases import PACKAGES, releases_of

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
INSTALLED = {name: Version(each.version) for name in PACKAGES for each in distributions(name=name)}


def really_has(owner, name):
    """Give None if that cannot be told here, as when a module needs an extra that is not installed."""
    if owner.endswith("/"):
        module = f"{owner[:-1]}.{name}".lstrip(".")
        try:
            return bool(importlib.import_module(module))
        except (ImportError, SystemExit) as error:
            return False if getattr(error, "name", "") == module else None
    try:
        held = resolve_name(owner.removesuffix("()"))
        if not owner.endswith("()") and not inspect.isclass(held):
            held = importlib.import_module(owner)
            return hasattr(held, name) or really_has(f"{owner}/", name)
    except (ImportError, AttributeError, SystemExit):
        return None
    if not owner.endswith("()"):
        if owner.endswith("Context"):
            return hasattr(held, name) or None
        server = held("garden")
        return hasattr(held, name) or hasattr(server, name) or (None if name.startswith("_") else False)
    parameters = inspect.signature(held).parameters
    if name in parameters or not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return name in parameters
    if not owner.endswith(".__init__()"):
        return True
    try:
        resolve_name(owner.removesuffix(".__init__()"))(**{name: None})
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("name", INSTALLED)
def test_what_the_table_says_is_lacking_is_lacking(name):
    releases, version = releases_of(name), INSTALLED[name]
    assert version in releases.published, "Run scripts/write_release_tables.py."
    assert [link for link in releases.lacking(version, "") if really_has(*link)] == []


@pytest.mark.parametrize("name", [name for name in INSTALLED if name in ("mcp", "fastmcp")])
def test_what_other_releases_lack_and_this_one_has_is_there(name):
    releases, version = releases_of(name), INSTALLED[name]
    varying = {link for each in releases.published for link in releases.lacking(each, "")}
    verdicts = {link: really_has(*link) for link in sorted(varying) if releases.has(version, link)}
    assert sum(map(bool, verdicts.values())) > 100
    # A module with a `__getattr__` of its own counts as having every name that it mentions.
    absent = [link for link, verdict in verdicts.items() if verdict is False]
    assert [link for link in absent if link[0][-1] in "/)" or not hasattr(resolve_name(link[0]), "__getattr__")] == []


@pytest.mark.skipif("fastmcp" not in INSTALLED, reason="It needs fastmcp.")
def test_fastmcp_reads_descriptions_since_the_recorded_releases():
    from fastmcp import Client, FastMCP

    server = FastMCP("garden")

    @server.tool()
    def sow(seed: str, depth: Annotated[int, "How deep."]):
        """Sow a seed.

        Args:
            seed: Which seed.
        """

    async def properties():
        async with Client(server) as client:
            return (await client.list_tools())[0].model_dump(by_alias=True)["inputSchema"]["properties"]

    sent = ["description" in each for each in asyncio.run(properties()).values()]
    assert sent == [INSTALLED["fastmcp"] >= since for since in READ_SINCE["fastmcp"].values()]
