"""Rules whose findings come from a build, which alone knows what goes in the wheel."""

from collections.abc import Iterator

from toollint.core.findings import Finding
from toollint.lint.context import Context


def no_tools(context: Context) -> Iterator[Finding]:
    """The wheel defines no tool.

    A gate that checks nothing passes everything, so an empty contract is an error in a build and in `validate`. Check
    that the backend ships the module with the tools, and that the `include`, `exclude`, `frameworks` and `omit`
    settings let them through.

    Bad:

    ```python
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''
    ```
    """
    return (finding for finding in context.catalog.findings if finding.check == "no_tools")


def contract_placement(context: Context) -> Iterator[Finding]:
    """The contract has no single place in the wheel, or another file has that place.

    `tools.json` goes in the wheel's top-level package. With several candidates, the `package` setting must name one
    that the wheel ships. A `tools.json` of your own is never overwritten: rename it, or choose another package. It is
    an error in a build and in `validate`. In these examples `garden/tools.json` is the author's own file.

    Bad:

    ```toml
    [tool.toollint]
    package = "garden"
    ```

    Good:

    ```toml
    [tool.toollint]
    package = "garden.agent"
    ```
    """
    return (finding for finding in context.catalog.findings if finding.check == "contract_placement")


def breaking_change(context: Context) -> Iterator[Finding]:
    """A tool has changed in a way that breaks the committed contract.

    The `compatible-with` setting names that contract, and changes are graded as `toollint diff` grades them. To accept
    a break, export the contract again. It is an error in a build and in `validate`. In these examples
    `released.json` has `count_snails`, without parameters.

    With:

    ```toml
    [tool.toollint]
    compatible-with = "released.json"
    ```

    Bad:

    ```python
    from toollint import tool

    @tool
    def count_snails(bed: str): ...
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def count_snails(bed: str | None = None): ...
    ```
    """
    return (finding for finding in context.catalog.findings if finding.check == "breaking_change")
