"""What every transport does with a server's bytes: count them against a limit, and mend half characters."""

from collections.abc import AsyncGenerator, AsyncIterable

import anyio

from toollint.core.files import MAX_BYTES
from toollint.sources.documents.json_document import without_half_characters

_ESCAPE_BYTES = b"\\u0123456789abcdefABCDEF"


class Intake:
    """All that one server sends, over every request and page."""

    def __init__(self) -> None:
        self.scope = anyio.CancelScope()
        """Cancelled at the limit. An exception would not do: the SDK catches it, and waits or reconnects."""
        self._received = 0

    @property
    def is_over_limit(self) -> bool:
        return self._received > MAX_BYTES

    async def count(self, data: bytes) -> None:
        self._received += len(data)
        if self.is_over_limit:
            self.scope.cancel()
            await anyio.sleep_forever()

    async def body(self, chunks: AsyncIterable[bytes]) -> AsyncGenerator[bytes, None]:
        """Pass on an HTTP body. The end of a chunk is held back while it may be part of an escape."""
        held = bytearray()
        async for chunk in chunks:
            await self.count(chunk)
            if end := len(chunk.rstrip(_ESCAPE_BYTES)):
                yield mended(bytes(held) + chunk[:end])
                held.clear()
            held += chunk[end:]
        if held:
            yield bytes(held)


def mended(data: bytes) -> bytes:
    # Latin-1 maps each byte to itself, so a character that is split between chunks comes through whole.
    return without_half_characters(data.decode("latin-1")).encode("latin-1")
