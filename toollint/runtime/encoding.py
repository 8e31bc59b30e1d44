"""Turn text into bytes. This lives here because the runtime ships alone; other packages take it from `core.files`."""


def encode(text: str, encoding: str = "utf-8") -> bytes:
    """Encode any text. What the encoding lacks, such as a lone surrogate, is written as a backslash escape."""
    return text.encode(encoding, "backslashreplace")
