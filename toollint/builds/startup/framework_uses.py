"""Find where the code uses the modules, names, methods and keywords of a framework."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from packaging.version import Version

from toollint.builds.startup.code import ShippedCode, lineage
from toollint.builds.startup.outline import CALLED, Chain, Guards
from toollint.builds.startup.releases import Link, Releases, distribution_of
from toollint.builds.startup.text_search import Holders, attributes_read, keywords_given
from toollint.core.findings import Place


class Use(NamedTuple):
    link: Link
    error: str
    """What Python raises if the framework lacks it."""
    module: str
    place: Place
    guards: Guards

    @property
    def label(self) -> str:
        owner, name = self.link
        if owner.endswith("/"):
            return f"the module `{f'{owner[:-1]}.{name}'.removeprefix('.')}`"
        if owner.endswith(CALLED):
            *_, kind, method = owner.removesuffix(CALLED).split(".")
            return f"`{kind if method == '__init__' else f'{kind}.{method}'}({name}=...)`"
        last = owner.rpartition(".")[2]
        return f"`{last if last[0].isupper() else owner}.{name}`"


class FrameworkUses:
    def __init__(self, code: ShippedCode, releases: Releases) -> None:
        self._code, self._releases = code, releases
        self._imports = {
            module: own
            for module, mentions in code.mentions.items()
            if (own := [each for each in mentions if self._owns(*each)])
        }

    @cached_property
    def _holders(self) -> Holders:
        return Holders([self._code.texts[each] for each in self.modules])

    @cached_property
    def modules(self) -> list[str]:
        """Those that import the framework, or that may get one of its servers from another module."""
        kinds = {path.rpartition(".")[2] for path in self._releases.classes} - {"Context"}
        makers = (name for name in self._imports if any(kind in self._code.texts[name] for kind in kinds))
        return sorted(set(self._imports).union(*map(self._code.users_of, makers)))

    def suspects(self, version: Version) -> list[str]:
        """Return the modules whose text may use something that the release lacks."""
        releases = self._releases
        members: dict[str, set[str]] = defaultdict(set)
        keywords: dict[str, set[str]] = defaultdict(set)
        for owner, name in (
            link for kind in set(releases.classes.values()) for link in releases.lacking(version, kind)
        ):
            last = owner.removesuffix(CALLED).removesuffix(".__init__").rpartition(".")[2]
            (keywords if owner.endswith(CALLED) else members)[last].add(name)

        def is_suspect(module: str) -> bool:
            text, imports = self._code.texts[module], self._imports.get(module, [])
            if any(releases.lacks(version, link) for each in imports for link in _import_links(*each)):
                return True
            paths = {f"{source}.{name}" if name else source.partition(".")[0] for source, name in imports}
            owned: dict[str, set[str]] = defaultdict(set)
            for owner, name in (link for path in paths for link in releases.lacking(version, path)):
                owned[owner.rpartition(".")[2]].add(name)
            return (
                any(not names.isdisjoint(attributes_read(owner, text)) for owner, names in owned.items())
                or any(not names.isdisjoint(keywords_given(callee, text)) for callee, names in keywords.items())
                or any(self._holders.read_from(kind, names, text) for kind, names in members.items())
            )

        return list(filter(is_suspect, self.modules))

    def within(self, modules: Collection[str], words: set[str] | None = None) -> Iterator[list[Use]]:
        """Yield what each import needs, outermost first, and each reference that has one of the `words`, if given."""
        code, through = self._code, set(self.modules)
        for module in modules:
            outline = code.outline(module)
            for each in outline.imports:
                if self._owns(each.module, each.name):
                    place = code.place(module, each.node)
                    yield [
                        Use(
                            link, "ModuleNotFoundError" if "/" in link[0] else "ImportError", module, place, each.guards
                        )
                        for link in _import_links(each.module, each.name)
                    ]
            for use in outline.references:
                if words is not None and words.isdisjoint((*use.chain[1:], *use.keywords)):
                    continue
                path = code.resolve(module, use.namespace, use.chain, through)
                if not self._owns(".".join(path), None):
                    continue
                links, callee = self._reference_links(path)
                if any(name in outline.assigned or self._is_overridden((owner, name)) for owner, name in links[-1:]):
                    continue
                place = code.place(module, use.node)
                # What the import of its first name needs is judged there, under the guards that stand there.
                written = sum(step != CALLED for step in use.chain[1:])
                needs = [
                    Use(link, "AttributeError", module, place, use.guards) for link in links[len(links) - written :]
                ]
                yield needs
                for keyword in use.keywords if callee else ():
                    yield [*needs, Use((callee, keyword), "TypeError", module, place, use.guards)]

    def _owns(self, module: str, name: str | None) -> bool:
        return distribution_of(f"{module}.{name}") == self._releases.distribution

    def _reference_links(self, path: Chain) -> tuple[list[Link], str]:
        """Return a link for each attribute after the first name, and the owner of the last call's keywords."""
        links, owner, callee = [], path[0], ""
        for position, step in enumerate(path[1:], 1):
            callee = ""
            if step != CALLED:
                links.append((owner, step))
                owner = self._releases.classes.get(f"{owner}.{step}", f"{owner}.{step}")
            elif owner in self._releases.classes and path[position - 1] != CALLED:
                callee = f"{owner}.__init__{CALLED}"
            else:
                callee, owner = owner + CALLED, "?"
        return links, callee

    def _is_overridden(self, link: Link) -> bool:
        """A value that is annotated as the framework's class may be of the package's own subclass."""
        owner, name = link
        if owner not in self._subclassed:
            return False
        return any(re.search(rf"def {name}\(|self\.{name}\b[^=\n]*= ", text) for text in self._subclassed[owner])

    @cached_property
    def _subclassed(self) -> dict[str, list[str]]:
        texts = [self._code.texts[module] for module in self._imports]
        bases = {path: rf"class \w+\([^)]*{path.rpartition('.')[2]}\b" for path in set(self._releases.classes.values())}
        return {path: [text for text in texts if re.search(base, text)] for path, base in bases.items()}


def _import_links(module: str, name: str | None) -> list[Link]:
    steps = (each.rpartition(".") for each in lineage(module))
    return [*((f"{parent}/", last) for parent, _, last in steps), *([(module, name)] if name else [])]
