"""The error that stops a run before it has a verdict."""


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message gives the file, the place and the remedy."""
