"""What goes back to the model."""

from typing import NamedTuple


class Reply(NamedTuple):
    """The answer to one call: the result as JSON text or, with `is_error`, an error in words for the model."""

    text: str
    is_error: bool = False
