"""The rows of a table under its header, from CSV as people save it or from a workbook."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from promptlab.core import workbooks
from promptlab.core.columns import RESPONSE, column_name, first_name
from promptlab.core.errors import InputError
from promptlab.core.rows import Row
from promptlab.core.text import plural, shorten

_DELIMITERS = ",;\t|"
_TITLE_LINES = 30
_MAX_HEADER = 10_000
_MAX_CELL = 64 * 2**20


class _Header(NamedTuple):
    at: int
    names: list[str]
    delimiter: str = ""


def is_table(head: str, filename: str, columns: Sequence[str]) -> bool:
    """By the file's extension, or else by a header that could not be a line of prose."""
    if filename.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        return True
    lines = head.split("\n", _TITLE_LINES)[:_TITLE_LINES]
    header = _find_header(_readings(lines), columns)
    if header is None:
        return False
    if columns[0] in header.names or first_name(header.names, RESPONSE):
        return True
    # The other names are everyday words, as in "Question: why?" or "Input, then output".
    is_tabbed = header.delimiter == "\t" and len(header.names) > 1
    return is_tabbed or (header.at == 0 and not re.search(r"[,;] |[:#*]", lines[0]))


def csv_rows(lines: Iterable[str], filename: str, columns: Sequence[str]) -> Iterator[Row]:
    """The rows under the line that names one of `columns`. Each line has its line end."""
    csv.field_size_limit(_MAX_CELL)
    rest = iter(lines)
    top = list(itertools.islice(rest, _TITLE_LINES))
    header = _find_header(_readings(top), columns)
    if header is None:
        written = (line for line in top if line.strip() and not line.startswith("sep="))
        raise _no_header(filename, columns, next(written, ""))
    is_spaced = f"{header.delimiter} " in top[header.at]
    body = itertools.chain(top[header.at + 1 :], rest)
    yield from _under(header, _csv_cells(body, header, is_spaced), filename, columns)


def workbook_rows(file: IO[bytes], filename: str, columns: Sequence[str]) -> Iterator[Row]:
    """The rows of every sheet that has one of `columns`."""
    has_header, beginning = False, ""
    for sheet, rows in workbooks.sheets(file, filename):
        top = list(itertools.islice(rows, _TITLE_LINES))
        beginning = beginning or next((" ".join(cells) for cells in top if any(cells)), "")
        readings = [_Header(at, _names(cells)) for at, cells in enumerate(top)]
        header = _find_header(readings, columns)
        if header is None:
            continue
        has_header = True
        body = itertools.chain(top[header.at + 1 :], rows)
        named = header._replace(names=[name for name in header.names if name])
        for row in _under(named, _named_cells(body, header), filename, columns):
            yield row._replace(sheet=sheet)
    if not has_header:
        raise _no_header(filename, columns, beginning)


def _named_cells(body: Iterable[list[str]], header: _Header) -> Iterator[Row]:
    """A sheet's cells cannot shift, so one under no heading is only a note."""
    places = [place for place, name in enumerate(header.names) if name]
    for line, cells in enumerate(body, header.at + 2):
        if any(cells):
            yield Row(line, [cells[place] if place < len(cells) else "" for place in places])


def _no_header(filename: str, columns: Sequence[str], beginning: str) -> InputError:
    return InputError(
        f"{filename} has no '{columns[0]}' column; it begins with "
        f"{shorten(beginning.strip(), 60)!r}. Add that heading."
    )


def _names(cells: Iterable[str]) -> list[str]:
    return [column_name(cell[:100]) for cell in cells]


def _readings(lines: list[str]) -> list[_Header]:
    """Each line as a header, with each delimiter that it might have."""
    declared = re.match(r'"?sep=(.)', "".join(lines[:1]), re.IGNORECASE)
    delimiters = declared[1] if declared and declared[1] in _DELIMITERS else _DELIMITERS
    return [
        _Header(at, _names(_split(line[:_MAX_HEADER], delimiter)), delimiter)
        for at, line in enumerate(lines)
        for delimiter in delimiters
    ]


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(readings: list[_Header], columns: Sequence[str]) -> _Header | None:
    found = [reading for reading in readings if first_name(reading.names, columns)]
    found.sort(key=lambda reading: (reading.at, -len(reading.names)))

    def preference(reading: _Header) -> int:
        return min(columns.index(name) for name in reading.names if name in columns)

    header = next(iter(found), None)
    for later in found[1:]:
        # A word alone on its line, such as "Questions", may be a title above the header.
        may_be_title = header and sum(map(bool, header.names)) == 1
        if header and may_be_title and preference(later) < preference(header):
            header = later
    return header


def _under(
    header: _Header, rows: Iterable[Row], filename: str, columns: Sequence[str]
) -> Iterator[Row]:
    """Lists of cells become dicts."""
    for name in (first_name(header.names, columns), first_name(header.names, RESPONSE)):
        if name and header.names.count(name) > 1:
            raise InputError(
                f"{filename} has two '{name}' columns (line {header.at + 1}). Rename one."
            )
    for row in rows:
        if row.error:
            yield row
        elif "".join(row.value[len(header.names) :]).strip():
            counts = f"{plural(len(row.value), 'cell')} and the header has {len(header.names)}"
            advice = f"Put quotes around text that holds {header.delimiter!r}."
            yield Row(row.line, error=f"This row has {counts}. {advice}")
        elif _holds_data(row.value, header):
            yield Row(row.line, dict(zip(header.names, row.value, strict=False)))


def _holds_data(cells: list[str], header: _Header) -> bool:
    """False for an empty row, and for the header where files that were joined repeat it."""
    if not any(map(str.strip, cells)):
        return False
    if header.names[0][:1] not in cells[0].lower():  # settles most rows at little cost
        return True
    pairs = itertools.zip_longest(cells, header.names, fillvalue="")
    return any(column_name(cell[:100]) != name for cell, name in pairs)


class _Lines(Iterator[str]):
    """Feeds `csv.reader`, and takes back the lines that a quote left open has swallowed."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.taken: list[str] = []
        self._lines = lines
        self._returned: deque[str] = deque()

    def __next__(self) -> str:
        self.taken.append(self._returned.popleft() if self._returned else next(self._lines))
        return self.taken[-1]

    def keep_only_first(self) -> None:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def _csv_cells(body: Iterator[str], header: _Header, is_spaced: bool) -> Iterator[Row]:
    lines = _Lines(body)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=is_spaced, strict=True)
    number = header.at + 2
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
            lines.keep_only_first()
        # In a single column there is nothing to separate, so people leave commas and inner quotes
        # as they are.
        if len(header.names) == 1 and _is_bare(lines.taken, cells):
            line = lines.taken[0].removesuffix("\n")
            cells = [line if line.strip(_DELIMITERS) else ""]
        if cells is None:
            advice = "Close it, and double any quote inside it."
            yield Row(number, error=f"A quote in this row is not closed. {advice}")
        else:
            yield Row(number, cells)
        number += len(lines.taken)
        lines.taken.clear()


def _is_bare(lines: list[str], cells: list[str] | None) -> bool:
    if cells is None:
        return lines[0].count('"') % 2 == 0
    return len(lines) == 1 and not lines[0].startswith('"')
