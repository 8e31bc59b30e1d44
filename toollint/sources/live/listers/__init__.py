"""List the tools of a live object: a server, an agent, a toolset, a tool, or a collection of those.

This package is loaded by its path into a project's own Python, which may be 3.10 and may lack toollint. So its imports
are relative, and it imports a framework only once it has met one of that framework's objects.
"""

from .listing import Json, NotListable
from .walk import collect

__all__ = ["NotListable", "list_object"]


def list_object(value: object) -> Json:
    """Return `tools`, `server`, `instructions`, `kinds`, `origins` and `faults`, as JSON data.

    A function that needs no arguments and is no tool is called, and its result is listed. No tool or model is called.
    """
    listing = collect(value, calls_factories=True)
    return {
        "tools": [each.tool for each in listing.tools],
        "server": listing.server,
        "instructions": listing.instructions,
        "kinds": sorted(listing.kinds),
        "origins": {each.tool["name"]: each.origin for each in listing.tools if each.origin},
        "faults": [{"name": each.name, "reason": each.reason} for each in listing.faults],
    }
