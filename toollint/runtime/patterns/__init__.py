"""The regular expressions in a schema: their syntax, and matching them in bounded time."""
