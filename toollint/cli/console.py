"""Write to stdout and stderr, coping with a narrow encoding or a closed pipe."""

import codecs
import io
import os
import sys

import click

from toollint.core.errors import InputError
from toollint.core.files import encode
from toollint.output.text import printable

_PLAIN_MARKS = {"✓": "ok:", "✗": "x", "⚠": "!", "•": "-"}
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}
"""The control codes that JSON may leave as they are, and that a terminal obeys."""


def tolerate_narrow_encodings() -> None:
    """Make both streams spell out what their encoding lacks, instead of failing on it."""
    codecs.register_error("toollint.spell-out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="toollint.spell-out")


def wants_color() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    terminal = sys.stdout is not None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return terminal or os.environ.get("FORCE_COLOR", "0") not in ("", "0")


def show(text: str) -> None:
    """Print a report for people on stdout."""
    _write(f"{text}\n", to_stderr=False)


def emit(text: str) -> None:
    """Print data for programs on stdout, always as UTF-8."""
    if sys.stdout is not None and sys.stdout.isatty():
        text = text.translate(_JSON_ESCAPES)
    _write(encode(f"{text.rstrip()}\n"), to_stderr=False)


def emit_patch(patch: bytes) -> None:
    """Print a diff byte for byte, but on a terminal as text that cannot act on it."""
    if sys.stdout is not None and sys.stdout.isatty():
        lines = patch.decode(errors="backslashreplace").replace("\r\n", "\n").removesuffix("\n").split("\n")
        return show("\n".join(printable(line.expandtabs()) for line in lines))
    return _write(patch, to_stderr=False)


def remark(text: str, *, label: str | None = None) -> None:
    """Print on stderr. The text may quote users' files."""
    prefix = f"{label}: " if label else ""
    _write("".join(f"{prefix}{printable(line)}\n" for line in text.rstrip().split("\n")), to_stderr=True)


def _write(message: str | bytes, *, to_stderr: bool) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    try:
        # Left to choose the stream, click would write UTF-8 to an ASCII one.
        click.echo(message, stream, nl=False, err=to_stderr, color=wants_color())
    except OSError as error:
        # Python flushes the stream again at exit, and would fail there and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader such as `head` may close the pipe early. That must not change the exit status.
        if not to_stderr and not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write to standard output ({error.strerror}).") from error


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    characters = error.object[error.start : error.end]
    return "".join(_PLAIN_MARKS.get(character) or ascii(character)[1:-1] for character in characters), error.end
