"""A file's bytes as rows, a block at a time, so that memory does not grow with the file."""

import codecs
import gzip
import io
import itertools
import json
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from typing import IO

from promptlab.core.errors import InputError
from promptlab.core.rows import Row, json_rows, unwrapped
from promptlab.core.text.encoding import detect_encoding

MAX_FILE_BYTES = 1000 * 2**20
MAX_RECORD_BYTES = 64 * 2**20
_BLOCK = 2**20
# A bracket that opens one array of records, and not the first of several lines that each hold one.
_ARRAY_START = re.compile(r"\s*\[(?![^\n]*\][ \t]*\n\s*\[)\s*?(\n[ \t]*)?(?=[{\[])")
_GAP = re.compile(r"[\s,]*")
_FOREIGN = {
    (
        b"\x28\xb5\x2f\xfd",
        b"\xfd7zXZ",
        b"BZh9",
    ): "compressed in another way than gzip. Unpack it first",
    (b"PAR1",): "a Parquet file. Save it as JSON Lines",
}


def too_large(name: str, limit: int, what: str = "") -> InputError:
    return InputError(
        f"{name} {what or 'is'} over {limit >> 20:,} MB, which is the limit. Split it."
    )


def unpacked(file: IO[bytes], name: str) -> IO[bytes]:
    """`file` must be seekable.

    Its size is checked before anything is read from it, after gzip too.
    """
    if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
        raise too_large(name, MAX_FILE_BYTES)
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    for marks, what in _FOREIGN.items():
        if start.startswith(marks):
            raise InputError(f"{name} is {what}.")
    if not start.startswith(b"\x1f\x8b"):
        return file
    inner = gzip.GzipFile(fileobj=file, mode="rb")
    try:
        while inner.read(_BLOCK):
            if inner.tell() > MAX_FILE_BYTES:
                raise too_large(name, MAX_FILE_BYTES, "unpacks to")
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from None
    inner.seek(0)
    return inner  # type: ignore[return-value]


def text_blocks(file: IO[bytes], name: str) -> Iterator[str]:
    """The whole file, decoded, with Unix line ends."""
    file.seek(0)
    encoding = detect_encoding(iter(lambda: file.readline(_BLOCK), b""))
    if encoding is None:
        raise InputError(f"{name} is binary data in no format that promptlab reads.")
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    for number, data in enumerate(iter(lambda: file.read(_BLOCK), b"")):
        is_last = len(data) < _BLOCK
        text = newlines.decode(data, final=is_last)
        yield unwrapped(text) if number == 0 else text.rstrip("\x1a" if is_last else "")


def text_lines(blocks: Iterable[str], name: str) -> Iterator[str]:
    """Each with its line end."""
    rest = ""
    for block in blocks:
        *lines, rest = (rest + block).split("\n")
        yield from (f"{line}\n" for line in lines)
        if len(rest) > MAX_RECORD_BYTES:
            raise too_large(name, MAX_RECORD_BYTES, "has a row that is")
    if rest:
        yield rest


def read_json(head: str, blocks: Iterator[str], name: str) -> Iterator[Row]:
    """JSON Lines, objects one after another, or the items of one array."""
    line, starts = 1, ("\n{", "\n[")
    text = head + next(blocks, "")
    array = _ARRAY_START.match(text) if len(text) > len(head) else None
    if array:
        line += text.count("\n", 0, array.end())
        text, line = yield from _items(text[array.end() :], line, blocks, name)
        # After a broken item, the next one is found by its indentation.
        indent = (array[1] or "\n")[1:]
        text, starts = indent + text, (f"\n{indent}{{", f"\n{indent}[")
    for block in itertools.chain(blocks, [None]):
        cut = len(text) if block is None else max(map(text.rfind, starts)) + 1
        if text[:cut].strip():
            yield from (row._replace(line=row.line + line - 1) for row in json_rows(text[:cut]))
        line += text.count("\n", 0, cut)
        text = text[cut:] + (block or "")
        if len(text) > MAX_RECORD_BYTES + 2 * _BLOCK:
            raise too_large(name, MAX_RECORD_BYTES, f"has a record at line {line:,} that is")


def _items(
    text: str, line: int, blocks: Iterator[str], name: str
) -> Generator[Row, None, tuple[str, int]]:
    """The items of a long array, which may be all on one line.

    Returns what is left after its end or a fault.
    """
    decoder, at = json.JSONDecoder(strict=False), 0
    while True:
        gap = _GAP.match(text, at)
        start = gap.end() if gap else at
        line, at = line + text.count("\n", at, start), start
        if text.startswith("]", at):
            return text[at + 1 :], line
        try:
            value, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            cut_short = isinstance(error, json.JSONDecodeError) and (
                error.pos > len(text) - 8 or error.msg.startswith("Unterminated")
            )
            # Each try doubles what is held, so a long record is not decoded once for every block.
            wanted = 1 + (len(text) - at) // _BLOCK if cut_short else 0
            more = "".join(itertools.islice(blocks, wanted))
            if not more:
                return text[at:], line
            if len(text) - at > MAX_RECORD_BYTES:
                raise too_large(
                    name, MAX_RECORD_BYTES, f"has a record at line {line:,} that is"
                ) from None
            text, at = text[at:] + more, 0
            continue
        yield Row(line, value)
        line, at = line + text.count("\n", at, end), end
