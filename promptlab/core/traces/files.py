"""Reading a file of any supported format. Its name does not matter."""

import itertools
import re
import sqlite3
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from typing import IO, Any

from promptlab.core import columns, tables
from promptlab.core.audit.interaction import Interaction
from promptlab.core.dates import Dates, DateSurvey, Order
from promptlab.core.errors import InputError
from promptlab.core.rows import Row
from promptlab.core.text import plural
from promptlab.core.traces import assembly, otlp, source, steps
from promptlab.core.traces.ids import earlier_ids, may_grow
from promptlab.core.traces.records import Item, Records, UnreadRow, from_export, guarded
from promptlab.core.traces.steps import Step
from promptlab.core.workbooks import is_workbook

_COLUMNS = (*columns.PROMPT, "messages")
_MAX_FAULTS_AT_START = 1000


class Reader:
    """Iterate over it once.

    A fault of the whole file raises InputError. `file` must be seekable.
    """

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.formats: set[str] = set()
        self._file, self._name = file, name

    def __iter__(self) -> Iterator[Item]:
        items = _once_each(self._read())
        faults: list[UnreadRow] = []
        for item in items:
            if not isinstance(item, UnreadRow):
                yield from itertools.chain(faults, [item], items)
                return
            faults.append(item)
            if len(faults) > _MAX_FAULTS_AT_START:
                break
        if faults:
            raise InputError(_all_failed(faults))
        if not self.formats:
            raise InputError(f"{self._name} holds no interactions.")

    def _read(self) -> Iterator[Item]:
        file = source.unpacked(self._file, self._name)
        start = file.read(4096)
        file.seek(0)
        if _is_protobuf(start):
            self.formats.add("OTLP")
            for request in _protobuf_requests(file, self._name, framed=not start.startswith(b"\n")):
                yield from guarded(self._name, _from_protobuf, request)
            return
        yield from self._read_records(file, Dates(lambda: self._date_orders(file)))

    def _date_orders(self, file: IO[bytes]) -> set[Order]:
        """A reading of the whole file for its dates alone, in the middle of the real one."""
        survey, position = DateSurvey(), file.tell()
        with suppress(InputError):  # the real reading will meet the same fault
            deque(self._read_records(file, survey), maxlen=0)
        file.seek(position)
        return survey.orders

    def _read_records(self, file: IO[bytes], dates: Dates) -> Iterator[Item]:
        with Records(dates, self.formats) as records:
            rows, read = self._rows(file, records)
            for (sheet, line), on_line in itertools.groupby(rows, lambda r: (r.sheet, r.line)):
                where = f"{self._name}, sheet {sheet!r}" if sheet else self._name
                for number, row in enumerate(on_line, 1):
                    place = f"{where}, line {line}" + (f", item {number}" if number > 1 else "")
                    if row.error:
                        yield UnreadRow(place, row.error)
                    else:
                        yield from guarded(place, read, row.value)
            yield from guarded(self._name, lambda _: records.finish(), None)

    def _rows(
        self, file: IO[bytes], records: Records
    ) -> tuple[Iterator[Row], Callable[[Any], Iterable[Item]]]:
        """The file's rows, and what reads each."""
        name = self._name
        file.seek(0)
        if is_workbook(file.read(8)):
            return tables.workbook_rows(file, name, _COLUMNS), records.read_cells
        blocks = source.text_blocks(file, name)
        head = next(blocks, "")
        if not head.strip():
            raise InputError(f"{name} is empty.")
        opens_as_json = re.match(r'\s*[{\[]\s*["{\[\]}]', head)
        has_json_line = re.search(r'(?m)^\s*\{\s*"', head[:4096])
        if opens_as_json or (has_json_line and not tables.is_table(head, "", _COLUMNS)):
            return source.read_json(head, blocks, name), records.read
        if tables.is_table(head, name, _COLUMNS):
            lines = source.text_lines(itertools.chain([head], blocks), name)
            return tables.csv_rows(lines, name, _COLUMNS), records.read_cells
        raise InputError(f"{name} is not JSON, JSON Lines, OTLP, or CSV with a 'prompt' column.")


def _is_protobuf(start: bytes) -> bool:
    """A request begins with a field that looks like a line end.

    The Collector's files put a length before each.
    """
    return b"\n" in (start[:1], start[4:5] if start[:1] < b"\x04" else b"") and b"\x12" in start


def _protobuf_requests(file: IO[bytes], name: str, *, framed: bool) -> Iterator[bytes]:
    while size := int.from_bytes(file.read(4)) if framed else source.MAX_RECORD_BYTES + 1:
        data = file.read(min(size, source.MAX_RECORD_BYTES + 1))
        if len(data) > source.MAX_RECORD_BYTES:
            raise source.too_large(name, source.MAX_RECORD_BYTES, "has a request that is")
        if not data:
            return
        yield data


def _from_protobuf(request: bytes) -> Iterator[Item]:
    return from_export(otlp.read_trace_protobuf(request))


def _once_each(items: Iterator[Item]) -> Iterator[Item]:
    """In a log of requests each repeats the conversation so far, so a turn shows many times."""
    recent: OrderedDict[str, None] = OrderedDict()
    still_open: dict[str, Interaction] = {}
    for item in items:
        if not isinstance(item, Interaction) or not item.id or not item.id.startswith("turn-"):
            yield item
            continue
        for key in earlier_ids(item.id):
            still_open.pop(key, None)
        if may_grow(item.id):
            still_open[item.id] = item
        elif item.id not in recent:
            recent[item.id] = None
            yield item
        if len(recent) > 10_000:
            recent.popitem(last=False)
        if len(still_open) > 100:
            yield still_open.pop(next(iter(still_open)))
    yield from still_open.values()


def by_trace(items: Iterable[Item]) -> Iterator[Interaction | UnreadRow | list[Step]]:
    """Each trace's steps come together, after everything else.

    Until then they wait in a temporary file.
    """
    with closing(sqlite3.connect("")) as waiting:
        waiting.execute("CREATE TABLE steps (trace_id TEXT, step TEXT)")
        waiting.execute("CREATE INDEX by_trace ON steps (trace_id)")
        for item in items:
            if isinstance(item, Step):
                waiting.execute(
                    "INSERT INTO steps VALUES (?, ?)", (item.trace_id, steps.dump([item]))
                )
            else:
                yield item
        for (trace_id,) in waiting.execute(
            "SELECT trace_id FROM steps GROUP BY trace_id ORDER BY min(rowid)"
        ):
            rows = waiting.execute(
                "SELECT step FROM steps WHERE trace_id = ? ORDER BY rowid", (trace_id,)
            )
            yield [step for (text,) in rows for step in steps.load(text)]


def assembled(items: Iterable[Item]) -> Iterator[Interaction | UnreadRow]:
    for item in by_trace(items):
        yield from assembly.interactions(steps.merged(item)) if isinstance(item, list) else [item]


def _all_failed(faults: list[UnreadRow]) -> str:
    if len(faults) == 1:
        return str(faults[0])
    if len(faults) > _MAX_FAULTS_AT_START:
        return f"{faults[0]} The rows after it failed too."
    return f"{faults[0]} {plural(len(faults) - 1, 'other row')} failed too."
