"""Bytes to text."""

import io
from collections.abc import Iterable

from promptlab.core.errors import InputError

# Text copied from a terminal, or saved by DOS, has these, and chardet would call it binary.
_BLANK_CONTROLS = bytes.maketrans(b"\a\b\x1a\x1b\x1e", b"     ")
_SAMPLE_BYTES = 32_000


def detect_encoding(lines: Iterable[bytes]) -> str | None:
    """The codec that reads a file with these lines. None for binary data."""
    import chardet  # with its first call, about 0.1 s

    # chardet weighs only the start of what it is given, and plain ASCII tells it nothing.
    sample = bytearray()
    for line in lines:
        if not line.isascii() or b"\0" in line:
            sample += line
        if len(sample) > _SAMPLE_BYTES:
            break
    found = chardet.detect(
        sample.translate(_BLANK_CONTROLS),
        max_bytes=len(sample) + 1,
        prefer_superset=True,
        compat_names=False,
        # With the old Mac and DOS code pages in the running, "It’s" from Excel is misread.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    return found["encoding"]


def stream_encoding(head: bytes) -> str:
    """The codec for a log that starts with `head`, to be read with bad bytes replaced.

    Many programs write to one log, so a few bad bytes must not turn its UTF-8 into a code page.
    """
    as_utf8 = head.decode("utf-8", "replace")
    unreadable = as_utf8.count("\ufffd")
    readable = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - unreadable
    may_be_utf16 = b"\0" in head[:4096]
    if readable >= unreadable and not may_be_utf16:
        return "utf-8-sig"
    return detect_encoding(io.BytesIO(head)) or "utf-8"


def decode(data: bytes, source: str = "The file") -> str:
    """Read text in whatever encoding it was saved."""
    encoding = detect_encoding(io.BytesIO(data))
    if encoding is None:
        raise InputError(f"{source} is binary data, not text. Save it as UTF-8 text.")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source} is not readable text (line {line}). Save it as UTF-8."
        ) from None
