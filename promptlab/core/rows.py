"""Rows with their line numbers, from JSON Lines or JSON as people save them.

A row that cannot be read carries an error and the rest go through. Only a fault of the whole file
raises InputError.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from promptlab.core.columns import column_name
from promptlab.core.text.blocks import sole_block

# Not strict, so that a tab pasted into a string is read as a tab.
_DECODER = json.JSONDecoder(strict=False)
_DATA_LANGUAGES = ("", "json", "jsonl", "ndjson", "csv", "tsv")
_TOP_COMMENTS = re.compile(r"(?:(?:#|//).*\n)*")
_BETWEEN = re.compile(r"[\s,\ufeff\x1a\x1e]*")


class Row(NamedTuple):
    line: int
    value: Any = None  # any JSON value; from a table, a dict of text keyed by `column_name`
    error: str | None = None
    sheet: str = ""  # in a workbook that has several


def unwrapped(text: str) -> str:
    """Without a byte-order mark, DOS's end mark, or the code fence of data copied from a chat."""
    text = text.lstrip("\ufeff").rstrip("\x1a")
    block = sole_block(text) if text.startswith("```") else None
    # The fence's line stays, so that numbers still match.
    return f"\n{block.body}\n" if block and block.language in _DATA_LANGUAGES else text


def json_rows(text: str, *, lists: Sequence[str] = ()) -> Iterator[Row]:
    """Each line of JSON Lines, or each item of an array or under one of the `lists` keys."""
    text = _TOP_COMMENTS.sub(lambda comments: "\n" * comments[0].count("\n"), text, count=1)
    start = len(text) - len(text.lstrip())
    try:
        document = _DECODER.decode(text)
    except (ValueError, RecursionError):
        yield from _loose_rows(text)
        return
    if isinstance(document, dict):
        for key, at in _members(text, start):
            if column_name(key) in lists and text[at] == "[":
                start = at
                break
    if text[start] == "[":
        yield from _values(text, start + 1, 1)
    else:
        yield Row(text.count("\n", 0, start) + 1, document)


def _skip(text: str, at: int) -> int:
    gap = _BETWEEN.match(text, at)
    return gap.end() if gap else at


def _members(text: str, start: int) -> Iterator[tuple[str, int]]:
    """Each key of a valid object, and where its value begins."""
    at = _skip(text, start + 1)
    while text[at] != "}":
        key, at = _DECODER.raw_decode(text, at)
        at = _skip(text, text.index(":", at) + 1)
        yield key, at
        at = _skip(text, _DECODER.raw_decode(text, at)[1])


def _values(text: str, at: int, line: int) -> Iterator[Row]:
    """The values from `at` to the end of the text or array, or to the first fault.

    `line` is the text's first.
    """
    first, counted = line, 0
    at = _skip(text, at)
    while at < len(text) and text[at] != "]":
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            place = first + error.lineno - 1
            where = f"column {error.colno}" if place == line else f"line {place}"
            yield Row(
                line, error=f"This is not valid JSON: {error.msg.removesuffix(' at')} at {where}."
            )
            return
        except (ValueError, RecursionError):
            yield Row(line, error="This JSON is nested too deeply, or holds too long a number.")
            return
        yield Row(line, value)
        at = _skip(text, at)


def _loose_rows(text: str) -> Iterator[Row]:
    """JSON Lines, indented objects one after another, or an array with a broken item."""
    if re.match(r'\s*\[\s*[{"]', text) and not re.match(r"\s*\[.*\][ \t]*\n\s*\[", text):
        text = text.replace("[", " ", 1)
    lines, start = text.split("\n"), 0
    while start < len(lines):
        end = _record_end(lines, start)
        if not lines[start].lstrip().startswith(("#", "//")):
            rows = list(_values("\n".join(lines[start:end]), 0, start + 1))
            # A title such as `2024 prompts` begins with a valid number, and is still one bad row.
            yield from (
                row
                for row in rows
                if row.error or not rows[-1].error or isinstance(row.value, dict)
            )
        start = end


def _record_end(lines: list[str], start: int) -> int:
    """A record that does not close on its line goes on through the lines indented under it."""
    opening, end = lines[start].strip(), start + 1
    if not opening.startswith(("{", "[")) or opening.rstrip(",").endswith(("}", "]")):
        return end
    depth = _indent(lines[start])
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > depth):
        end += 1
    return end + 1 if end < len(lines) and lines[end].lstrip().startswith(("}", "]")) else end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
