"""The manuals of the rules that judge a capture. Each example is the module `garden`, whose `tools` are captured."""

_PROFILE = """With:

    ```toml
    [tool.toollint.capture.default]
    object = "garden:tools"
    ```"""

MANUALS = {
    "stale_capture": f"""`toollint-capture.json` no longer describes the code.

    Something that the captured run depended on has changed: code that ran, a file that it read, a folder that it
    listed, its profile, or the framework versions that the requirements admit. A file that is missing, edited or
    merged is stale too. It is always an error, and nothing turns it down. Run `toollint capture` and commit the file.
    In these examples the capture was taken of the good code.

    {_PROFILE}

    Bad:

    ```python
    tools = [dict(name="count_" + pest, description="Count the pests in a trap.") for pest in ("snails", "slugs")]
    ```

    Good:

    ```python
    tools = [dict(name="count_" + pest, description="Count the pests in a trap.") for pest in ("snails",)]
    ```
    """,
    "unshipped_file": f"""The captured run needed a file of the package that the wheel lacks.

    The installed package would crash, or list other tools than its contract has, so it is an error. Have the backend
    ship the file. In these examples `garden/` holds `pests.txt` and `beds.txt`.

    {_PROFILE.removesuffix("```")}
    [tool.hatch.build.targets.wheel]
    exclude = ["pests.txt"]
    ```

    Bad:

    ```python
    from pathlib import Path

    tools = [dict(name="count_pests", description=Path(__file__).with_name("pests.txt").read_text())]
    ```

    Good:

    ```python
    from pathlib import Path

    tools = [dict(name="count_beds", description=Path(__file__).with_name("beds.txt").read_text())]
    ```
    """,
    "unlisted_tool": f"""The code defines a tool that no profile of the capture lists.

    It may be behind a switch, or never be registered. The contract marks it `conditional`, or leaves it out if the
    scan cannot prove its definition. It is a warning. Add a profile that serves the tool, or list it in `omit`.

    {_PROFILE}

    Bad:

    ```python
    from toollint import tool

    @tool
    def count_snails(): ...

    @tool
    def count_slugs(): ...

    tools = [count_snails]
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def count_snails(): ...

    tools = [count_snails]
    ```
    """,
    "incomplete_capture": f"""A capture may have missed something.

    The run was refused a connection, so it may list more with a network. Or it started a program that could not be
    traced, so a change may go unseen. Or the lock file has another framework version than the one that ran. It is a
    warning.

    {_PROFILE}

    Bad:

    ```python
    import socket

    tools = [dict(name="count_snails", description="Count the snails in a trap.")]
    try:
        socket.create_connection(("127.0.0.1", 9))
        tools.append(dict(name="count_slugs", description="Count the slugs in a trap."))
    except OSError:
        pass
    ```

    Good:

    ```python
    tools = [dict(name="count_snails", description="Count the snails in a trap.")]
    ```
    """,
}
