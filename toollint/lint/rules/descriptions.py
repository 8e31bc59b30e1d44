"""Rules about a tool's own description."""

from collections.abc import Iterator

from toollint.core.findings import Finding, Severity
from toollint.lint import english
from toollint.lint.context import Context, authored_description, finding, lost_text
from toollint.lint.invisible import is_blank
from toollint.lint.phrases import is_placeholder

_MINIMUM_WORDS = 10


def missing_description(context: Context) -> Iterator[Finding]:
    """A tool has no description, a blank one, or only a placeholder such as `TODO`.

    The description is all that tells a model when to call the tool. Text that the framework makes up, such as
    the function's signature, does not count. It is always an error.

    Bad:

    ```python
    from toollint import tool

    @tool
    def count_snails() -> int: ...
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''
    ```
    """
    for entry in context.catalog.entries:
        if authored_description(entry):
            continue
        written = entry.spec.description
        if written is None:
            fault = "has no description"
        elif is_placeholder(written):
            fault = "has only a placeholder for a description"
        elif not is_blank(written):
            fault = "has no description but the one its framework makes up"
        else:
            fault = "has an empty description"
        remedy = 'Add a "description" that says what the tool does and when to use it.'
        if lost := lost_text(entry, None):
            fault, remedy = f"{fault}: {lost.reason.rstrip('.')}", lost.remedy
        elif entry.authoring:
            remedy = entry.authoring.description_remedy
        message = f"Tool '{entry.spec.name}' {fault}."
        found = finding("missing_description", Severity.ERROR, message, [entry], remedy=remedy)
        yield found.about("placeholder") if is_placeholder(written or "") else found


def short_description(context: Context) -> Iterator[Finding]:
    """A description has fewer than 10 words, or does not start with a verb.

    A few words seldom say both what a tool does and when to use it, and a model that skims many tools finds the
    action soonest when it comes first. Any verb will do, in the imperative or the third person. Descriptions in
    languages other than English are not judged. It is always a warning.

    Bad:

    ```json
    [{"name": "frost_outlook", "description": "Frost tool."}]
    ```

    Good:

    ```json
    [{"name": "frost_outlook", "description": "Forecast frost for the next five nights. Use before planting out."}]
    ```
    """
    for entry in context.catalog.entries:
        text = authored_description(entry)
        if not text or english.is_foreign(text):
            continue
        subject = f"The description of '{entry.spec.name}'"
        count = len(text.split())
        if count < _MINIMUM_WORDS:
            message = f"{subject} has only {count} word{'' if count == 1 else 's'}."
            remedy = f"Say what the tool does, when to use it and what it returns, in {_MINIMUM_WORDS} words or more."
            yield finding("short_description", Severity.WARNING, message, [entry], remedy=remedy).about("length")
        if not english.starts_with_verb(text):
            message = f"{subject} starts with '{text.split(maxsplit=1)[0][:40]}', not with a verb."
            remedy = "Start with the action, such as 'Find', 'Create' or 'Sends'."
            yield finding("short_description", Severity.WARNING, message, [entry], remedy=remedy).about("verb")
