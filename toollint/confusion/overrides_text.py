"""Write the overrides file again with its comments, which PyYAML would drop."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

_Keys = tuple[str, ...]
_COMMENT = re.compile(r"#[^\r\n]*")
_DEEPEST = 4


@dataclass
class Comments:
    """A file's comments, by the keys that lead to the line that each stands above or beside."""

    above: dict[_Keys, list[str]] = field(default_factory=lambda: defaultdict(list))
    beside: dict[_Keys, list[str]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, text: str) -> "Comments":
        comments = cls()
        keys = sorted(_key_positions(yaml.compose(text, yaml.SafeLoader), ()))
        if not any(path == ("format",) for _, path, is_scalar in keys if is_scalar):  # As tooltangle writes it.
            keys = [(start, ("servers", *path), is_scalar) for start, path, is_scalar in keys]
        starts = [start for start, _, _ in keys]
        for found in _comments_in(text):
            following = bisect_right(starts, found.start())
            if following and text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip():
                comments.beside[keys[following - 1][1]].append(found[0])
            else:
                comments.above[keys[following][1] if following < len(keys) else ()].append(found[0])
        return comments

    def __bool__(self) -> bool:
        return bool(self.above or self.beside)


def render(document: Mapping[str, Any], comments: Comments) -> str:
    """Return the YAML. Comments on entries that are gone move to the end."""
    above, beside = dict(comments.above), dict(comments.beside)

    def lines(table: Mapping[str, Any], parents: _Keys) -> Iterator[str]:
        indent = "  " * len(parents)
        for key, value in table.items():
            path = (*parents, key)
            yield from (indent + comment for comment in above.pop(path, ()))
            label = _quoted(key, 10**6) if 0 < len(parents) < _DEEPEST - 1 else key
            text = "" if isinstance(value, dict) else f" {_quoted(value, 100) if isinstance(value, str) else value}"
            yield "  ".join([f"{indent}{label}:{text}".replace("\n", f"\n{indent}"), *beside.pop(path, ())])
            if isinstance(value, dict):
                yield from lines(value, path)

    written = list(lines(document, ()))
    for path in above | beside:
        written += [*above.get(path, ()), *beside.get(path, ())]
    return "".join(f"{line}\n" for line in written)


def _quoted(text: str, width: int) -> str:
    # Quoted, since a fingerprint such as 123456789e01 is a number to some YAML readers.
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=width).rstrip("\n")


def _key_positions(node: yaml.Node | None, parents: _Keys) -> Iterator[tuple[int, _Keys, bool]]:
    for key, value in node.value if isinstance(node, yaml.MappingNode) and len(parents) < _DEEPEST else ():
        path = (*parents, str(key.value))
        yield key.start_mark.index, path, isinstance(value, yaml.ScalarNode)
        yield from _key_positions(value, path)


def _comments_in(text: str) -> Iterator[re.Match[str]]:
    """Comments lie between tokens, or on the first line of a block of text."""
    end = 0
    for token in yaml.scan(text, yaml.SafeLoader):
        start = token.start_mark.index
        yield from _COMMENT.finditer(text, end, start)
        if isinstance(token, yaml.ScalarToken) and token.style in ("|", ">"):
            yield from _COMMENT.finditer(text, start, f"{text}\n".index("\n", start))
        end = max(end, token.end_mark.index)
