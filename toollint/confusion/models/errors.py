"""The ways in which asking a model ends without an answer. No message holds a key."""

from toollint.core.errors import InputError

NEEDS_EXTRA = "Asking a model needs Python 3.11 or later, and an extra: pip install 'toollint-build[eval]'"


class ModelError(InputError):
    """A model cannot be used, so asking it again is pointless."""


class QuotaError(ModelError):
    """The account's quota or credit is spent."""


class RequestFailed(Exception):
    """One request got no usable answer, though others may."""
