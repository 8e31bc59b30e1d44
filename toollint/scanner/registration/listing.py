"""Check what a low-level server's handler lists, so that tools which the scan did not see are not passed over."""

from collections.abc import Iterator

from toollint.scanner.evaluator import operators
from toollint.scanner.evaluator.values import Call, Site, Value, alternatives, as_unknown
from toollint.scanner.frameworks.record import Listing
from toollint.scanner.registration.drafts import Draft, Toolset, handle_of
from toollint.scanner.registration.registry import Registry


def note_listed(registry: Registry, toolset: Toolset, result: Value, site: Site) -> None:
    listing = next(each for each in toolset.record.methods.values() if isinstance(each, Listing))
    for item in _listed(result, listing, site):
        if isinstance(item, Draft):
            item.is_served, item.is_listed = False, True
        elif isinstance(item, dict):
            registry.construct(toolset.framework, listing.item, None, [], item, site)
        elif item is not None:
            registry.add(Draft(toolset.framework, None, site, doubt=as_unknown(item, site)), toolset)


def _listed(result: Value, listing: Listing, site: Site) -> Iterator[Value]:
    for each in alternatives(result):
        if isinstance(each, Call) and each.name.endswith(f".{listing.envelope}") and "tools" in each.kwargs:
            yield from _listed(each.kwargs["tools"], listing, site)
        elif isinstance(each, dict) and "tools" in each:
            yield from _listed(each["tools"], listing, site)
        elif each is not None:
            yield from (handle_of(option) for item in operators.items(each, site) for option in alternatives(item))
