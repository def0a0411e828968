"""A file's copy without its secrets, which the file itself can give back later.

The copy begins with a checksum of each line that was masked. A line is taken back only if it is
still the same, so a test whose expected password was changed does not pass for unchanged.
"""

import json
import zlib

from promptlab.core.secrets import mask

_HEADER = b"\0masked "


def masked_copy(data: bytes) -> bytes:
    masked = _masked(data)
    if masked == data:
        return data
    lines, kept = data.splitlines(keepends=True), masked.splitlines(keepends=True)
    if len(kept) != len(lines):  # a private key became one line
        by_masked = {_masked(line): line for line in lines}
        lines = [by_masked.get(line, line) for line in kept]
    sums = [(number, zlib.crc32(line)) for number, line in enumerate(lines) if line != kept[number]]
    return _HEADER + json.dumps(sums).encode() + b"\n" + masked


def unmasked(copy: bytes, current: bytes) -> bytes:
    """A line that is no longer in `current` stays masked."""
    if not copy.startswith(_HEADER):
        return copy
    sums, _, masked = copy.removeprefix(_HEADER).partition(b"\n")
    lines = masked.splitlines(keepends=True)
    by_sum = {zlib.crc32(line): line for line in current.splitlines(keepends=True)}
    for number, checksum in json.loads(sums):
        lines[number] = by_sum.get(checksum, lines[number])
    return b"".join(lines)


def _masked(data: bytes) -> bytes:
    # A masked line that is then edited costs the proof, and a test repeats its made-up password
    # in the very assertion that an agent might edit.
    text = mask(data.decode(errors="surrogateescape"), repeats=False)
    return text.encode(errors="surrogateescape")
