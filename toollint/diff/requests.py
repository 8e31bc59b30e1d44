"""Compare the HTTP requests behind two tools that were made from OpenAPI operations."""

from collections.abc import Iterator

from toollint.runtime import ToolSpec
from toollint.runtime.spec import Json

META_KEY = "openapi"


def request_of(spec: ToolSpec) -> Json | None:
    """Return the request that the OpenAPI reader recorded. Contracts and MCP exports keep it."""
    request: Json = (spec.meta or {}).get(META_KEY, {})
    match request:
        case {"method": str(), "path": str(), "arguments": dict(arguments)}:
            return request if all(isinstance(each, dict) for each in arguments.values()) else None
    return None


def request_breaks(old: Json, new: Json) -> Iterator[tuple[str | None, str]]:
    """Yield each break, with the parameter if it is about one. The schemas show which parameters came or went."""
    was, now = (f"{each['method']} {each['path']}" for each in (old, new))
    if was != now:
        yield None, f"changed its request from {was} to {now}"
    before, after = old.get("mediaType"), new.get("mediaType")
    if before and after and _essence(before) != _essence(after):
        yield None, f"changed the body of {now} from {before} to {after}"
    for name, argument in old["arguments"].items():
        before, after = _position(argument), _position(new["arguments"].get(name, argument))
        if before != after:
            yield name, f"moved from {before} to {after} in {now}"


def _essence(media_type: object) -> str:
    return str(media_type).partition(";")[0].strip().lower()


def _position(argument: Json) -> str:
    location, name = argument.get("in"), argument.get("name")
    if name is None:
        return f"the whole {location}"
    if location == "header":
        return f"the header {str(name).lower()!r}"
    return f"the {location} {'field' if location == 'body' else 'parameter'} {name!r}"
