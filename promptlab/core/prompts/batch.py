"""A file of prompts: JSON Lines, JSON, CSV or a workbook with a prompt column, or text."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from promptlab.core import columns, rows, tables
from promptlab.core.errors import InputError
from promptlab.core.text import decode, unix_newlines
from promptlab.core.workbooks import is_workbook

_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LISTS = ("prompts", "questions", "items", "rows", "data")
_SEPARATOR = "---"


class PromptRow(NamedTuple):
    line: int
    prompt: str | None
    error: str | None = None


def read_prompts(data: bytes, filename: str) -> Iterator[PromptRow]:
    """Every row in order, each with a prompt or an error.

    A file that holds no rows at all raises InputError.
    """
    found = False
    for row in _rows(data, filename):
        found = True
        read = _prompt_of(row)
        if read.error and row.sheet:
            read = read._replace(error=f"In the sheet {row.sheet!r}: {read.error}")
        yield read
    if not found:
        raise InputError(f"{filename} holds no prompts.")


def _rows(data: bytes, filename: str) -> Iterator[rows.Row]:
    if is_workbook(data):
        return tables.workbook_rows(io.BytesIO(data), filename, columns.PROMPT)
    text = rows.unwrapped(unix_newlines(decode(data, filename)))
    if not text.strip():
        return iter(())
    if _JSON_START.match(text) or filename.lower().endswith(_JSON_SUFFIXES):
        return rows.json_rows(text, lists=_LISTS)
    if tables.is_table(text, filename, columns.PROMPT):
        return tables.csv_rows(io.StringIO(text), filename, columns.PROMPT)
    return _text_rows(text.split("\n"))


def _text_rows(lines: list[str]) -> Iterator[rows.Row]:
    """One prompt a line, unless lines of `---` divide the file into longer ones."""
    dividers = [at for at, line in enumerate(lines) if line.rstrip() == _SEPARATOR]
    if not dividers:
        yield from (
            rows.Row(at + 1, line.rstrip()) for at, line in enumerate(lines) if line.strip()
        )
        return
    for before, after in zip([-1, *dividers], [*dividers, len(lines)], strict=True):
        if filled := [at for at in range(before + 1, after) if lines[at].strip()]:
            yield rows.Row(filled[0] + 1, "\n".join(lines[filled[0] : filled[-1] + 1]))


def _prompt_of(row: rows.Row) -> PromptRow:
    if row.error:
        return PromptRow(row.line, None, row.error)
    prompt = row.value
    if isinstance(prompt, dict):
        fields = columns.named(prompt)
        name = columns.first_name(fields, columns.PROMPT)
        if name is None:
            return PromptRow(row.line, None, "This row has no 'prompt'.")
        prompt = columns.prompt_in(fields, name)
    if prompt is None or (isinstance(prompt, str) and not prompt.strip()):
        return PromptRow(row.line, None, "The prompt is empty.")
    if not isinstance(prompt, str):
        return PromptRow(row.line, None, 'The prompt is not text. Write it as {"prompt": "..."}.')
    return PromptRow(row.line, prompt)
