"""Rules about a tool's MCP annotations."""

from collections.abc import Iterator, Mapping

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding
from toollint.lint.phrases import name_words
from toollint.similarity.verbs import is_verb

_DESTROYS = frozenset(
    "delete remove destroy drop erase purge wipe truncate overwrite kill terminate revoke uninstall".split()  # noqa: SIM905
)
_WRITES = _DESTROYS | frozenset(
    "create update write insert upsert edit modify rename move upload publish deploy send save append "  # noqa: SIM905
    "set add install restart reset cancel replace".split()
)
_READS = frozenset(
    "get list read search find show describe check preview plan validate simulate estimate can is dry "  # noqa: SIM905
    "status history log logs info help guide docs count numbers".split()
)


def annotation_contradiction(context: Context) -> Iterator[Finding]:
    """A tool's annotations contradict its name, or each other.

    Clients run a tool with `readOnlyHint` without asking, so a tool that writes must not carry it. The rule reports a
    read-only tool whose name says that it writes, a tool with `destructiveHint: false` whose name says that it
    destroys, and one marked both read-only and destructive. A name proves nothing, so it is always a warning.

    Bad:

    ```json
    [{"name": "delete_bed", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]
    ```

    Good:

    ```json
    [{"name": "delete_bed", "inputSchema": {"type": "object"}, "annotations": {"destructiveHint": true}}]
    ```
    """
    for entry in context.catalog.entries:
        hints = entry.spec.annotations
        if not isinstance(hints, Mapping) or not hints:
            continue
        verb = _changing_verb(entry.spec.name)
        is_read_only, destructive = hints.get("readOnlyHint") is True, hints.get("destructiveHint")
        if is_read_only and verb:
            kind = "destructive" if verb in _DESTROYS else "writing"
            fault = f"has the {kind} verb '{verb}' in its name, but readOnlyHint is true"
            remedy = "Set readOnlyHint to false, or rename the tool if it changes nothing."
        elif is_read_only and destructive is True:
            fault = "has both readOnlyHint and destructiveHint true"
            remedy = "Set the wrong one to false. Clients ignore destructiveHint on a read-only tool."
        elif destructive is False and verb in _DESTROYS:
            fault = f"has the destructive verb '{verb}' in its name, but destructiveHint is false"
            remedy = "Set destructiveHint to true, which is for any change that does more than add."
        else:
            continue
        message = f"Tool '{entry.spec.name}' {fault}."
        made = finding("annotation_contradiction", Severity.WARNING, message, [entry], remedy=remedy)
        yield made.about("readOnlyHint" if is_read_only and verb else "destructiveHint")


def _changing_verb(name: str) -> str | None:
    """Find the verb of `delete_bed`, `garden_delete_bed` or `bed_delete`, but not of `get_delete_policy`."""
    words = name_words(name)
    if words and words[0] in _DESTROYS | {"create", "write", "add", "set"}:
        return words[0]
    if _READS.intersection(words):
        return None
    for index, word in enumerate(words):
        # After another verb, a word such as `update` or `set` is more often a noun.
        if word in _DESTROYS or (word in _WRITES and not any(map(is_verb, words[:index]))):
            return word
    return None
