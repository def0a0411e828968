"""Telling a record's format from its content, and handing it to that format's reader."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple, Protocol, Self

from promptlab.core.audit.interaction import Interaction
from promptlab.core.dates import Dates, DateSurvey, future_fault
from promptlab.core.errors import InputError
from promptlab.core.secrets import mask
from promptlab.core.text import plural, shorten
from promptlab.core.traces import (
    atif,
    chat,
    claude_code,
    codex,
    copilot,
    gemini_cli,
    langfuse,
    langsmith,
    native,
    omissions,
    otlp,
    spans,
    swe_agent,
)
from promptlab.core.traces.conventions import log_step, span_step
from promptlab.core.traces.ids import is_made
from promptlab.core.traces.messages import is_message, role_of
from promptlab.core.traces.rewards import with_outcome
from promptlab.core.traces.row_ids import RowIds
from promptlab.core.traces.steps import Step
from promptlab.core.traces.values import Object, as_object, label, moment, objects, time_fault

_CONTAINERS = (
    "interactions",
    "spans",
    "traces",
    "trace",
    "runs",
    "data",
    "items",
    "records",
    "results",
    "rows",
    "result",
)
_ROW_KEYS = {"prompt", "response", "question", "answer", "completion"}
# Claude Code may write these before the first line that shows whose transcript it is.
_CLIENT_NOTES = ("queue-operation", "last-prompt", "summary")


class TranscriptReader(Protocol):
    def add(self, record: Object) -> Iterator[Interaction]: ...
    def close(self) -> Iterator[Interaction]: ...


class _Client(NamedTuple):
    is_record: Callable[[Object], bool]  # for a record that only this client writes
    reader: Callable[[], TranscriptReader]
    left_out: Callable[[Object], Iterable[str]]  # what its reader passes over in a record


def _in_own_message(record: Object) -> Iterable[str]:
    message = record.get("message")
    return omissions.in_message(message) if isinstance(message, dict) else ()


_CLIENTS = {
    "Gemini CLI": _Client(gemini_cli.is_record, gemini_cli.Session, gemini_cli.left_out),
    "Copilot CLI": _Client(copilot.is_record, copilot.EventLog, lambda _: ()),
    "Claude Code": _Client(claude_code.is_record, claude_code.Transcript, _in_own_message),
    "Codex": _Client(codex.is_record, codex.Rollout, codex.left_out),
}


class UnreadRow(NamedTuple):
    """A row, or a part of one, that could not be read. The rest of its file goes through."""

    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


# A trace may go on in another file or request, so its spans are given out as steps;
# `assembled` joins them.
Item = Interaction | Step | UnreadRow


def guarded(place: str, read: Callable[[Any], Iterable[Item]], value: Any) -> Iterator[Item]:
    """What `read` gives, each with its place. A fault becomes an UnreadRow."""
    try:
        for item in read(value):
            if isinstance(item, UnreadRow):
                yield item._replace(place=place + item.place)
            elif not isinstance(item, Interaction):
                yield item
            elif fault := future_fault(item.timestamp):
                yield UnreadRow(place + item.place, fault)
            elif is_made(item.id or ""):
                yield item  # it can be in no conflict, so it needs no place
            else:
                yield item.noting(place=place + item.place)
    except InputError as error:
        yield UnreadRow(place, str(error))
    except RecursionError:
        yield UnreadRow(place, "This record is nested too deeply.")


class Records:
    """Takes the records of one file in order. Transcripts and loose messages span many records.

    The name of each format that it meets is added to `formats`.
    """

    def __init__(self, dates: Dates, formats: set[str]) -> None:
        self.formats = formats
        self._dates = dates
        self._ids = RowIds()
        self._transcript: TranscriptReader | None = None
        self._client = ""
        self._time_fault = ""  # the latest in the transcript
        self._last_time: datetime | None = None  # of a turn of the transcript
        self._messages: list[Object] = []
        self._request: Object | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ids.close()

    def read_cells(self, cells: dict[str, str]) -> Iterator[Item]:
        other_formats = (langfuse.is_record, langsmith.is_run, chat.has_messages)
        if not native.is_row(cells) and any(fits(cells) for fits in other_formats):
            yield from self.read(cells)
        else:
            self.formats.add("a table")
            yield native.read_row(native.from_table(cells), self._dates, self._ids)

    def read(self, value: Any) -> Iterator[Item]:
        if isinstance(value, list):
            yield from self._read_list(value)
        elif not isinstance(value, dict) or native.is_row(value):
            yield from self._read_own(value)
        elif langfuse.is_record(value):  # before Claude Code, whose lines have a session id too
            self.formats.add("Langfuse")
            yield from langfuse.read_record(value, self._dates)
        elif client := self._client_of(value):
            yield from self._read_transcript(client, value)
        elif self._request and chat.is_response(value):
            request, self._request = self._request, None
            yield from chat.read_conversation({"request": request, "response": value}, self._dates)
        elif found := self._whole_record(value):
            self.formats.add(found[0])
            yield from found[1]
            # A log may hold the response in the next record.
            # The open turn that was just given out then grows.
            self._request = value if found[0] == "messages" and chat.lacks_response(value) else None
        elif self._transcript:
            yield from self._dated(self._transcript.add(value))
        elif is_message(value) or "role" in value or (self._messages and "type" in value):
            yield from self._read_message(value)
        else:
            yield from self._read_other(value)

    def _whole_record(self, record: Object) -> tuple[str, Iterable[Item]] | None:
        """The format's name and the items, for a record that stands alone."""
        if langsmith.is_run(record):
            return "LangSmith", langsmith.read_run(record, self._dates)
        if found := _span_record(record):
            return found
        if atif.is_trajectory(record):
            return "ATIF", _run(
                record, atif.read_trajectory(record, self._dates), atif.left_out(record)
            )
        if swe_agent.is_trajectory(record):
            return "SWE-agent", with_outcome(record, swe_agent.read_trajectory(record))
        row = None if chat.is_model_call(record) else native.under_usual_names(record)
        if row:
            return "promptlab", with_outcome(record, self._read_renamed(record, row))
        if chat.is_conversation(record):
            turns = chat.read_conversation(record, self._dates)
            return "messages", _run(record, turns, chat.left_out(record))
        return None

    def _read_renamed(self, record: Object, row: Object) -> Iterator[Interaction]:
        # 0.1.0 took an `input` and its `output` for a request to a model.
        is_request = chat.is_conversation(record)
        former = chat.read_conversation(record, DateSurvey()) if is_request else iter(())
        found = native.read_row(row, self._dates, self._ids)
        yield found.noting(former_id=next((turn.id for turn in former), None))

    def _read_other(self, record: Object) -> Iterator[Item]:
        key = next((key for key in _CONTAINERS if isinstance(record.get(key), list | dict)), "")
        if key:
            yield from self.read(_contents(record, key))
        elif not record.keys() & {"type", "subtype"} or record.keys() & _ROW_KEYS:
            yield from self._read_own(record)
        elif record.get("type") not in _CLIENT_NOTES:
            yield from _named(omissions.in_message(record))

    def _read_own(self, value: Any) -> Iterator[Item]:
        own_keys = {"prompt", "response", "user_prompt", "agent_response"}
        if isinstance(value, dict) and own_keys.isdisjoint(value):
            raise InputError(
                "This record is in no format that promptlab reads. Its own needs 'prompt' and "
                "'response'."
            )
        yield native.read_row(value, self._dates, self._ids)
        self.formats.add("promptlab")

    def _read_list(self, values: list[Any]) -> Iterator[Item]:
        yield from self._end_messages()
        for number, value in enumerate(values, 1):
            yield from guarded(f", item {number}", self.read, value)
        yield from self._end_messages()

    def _client_of(self, record: Object) -> str:
        # Copilot's last line has a session id, as Claude Code's lines do.
        if self._client == "Copilot CLI" and record.get("type") == "result":
            return self._client
        # Only Claude Code marks every line. The others' lines may pass for loose messages.
        following = "" if self._client == "Claude Code" else self._client
        names = (name for name, client in _CLIENTS.items() if client.is_record(record))
        return next(names, following)

    def _read_transcript(self, client: str, record: Object) -> Iterator[Item]:
        if client != self._client or not self._transcript:
            yield from self.finish()
            self._client, self._transcript = client, _CLIENTS[client].reader()
            self.formats.add(client)
        yield from self._dated(self._transcript.add(record))
        self._time_fault = time_fault(record, "timestamp") or self._time_fault
        yield from _named(_CLIENTS[client].left_out(record))

    def _dated(self, turns: Iterable[Interaction]) -> Iterator[Item]:
        """A turn whose time could not be read would be stored as if it had happened now.

        A transcript is in order, so the turn before it shows when it was.
        """
        for turn in turns:
            self._last_time = turn.timestamp or self._last_time
            if turn.timestamp or not self._time_fault:
                yield turn
            elif self._last_time:
                yield replace(turn, timestamp=self._last_time)
            else:
                opening = shorten(mask(turn.prompt), 40)
                yield UnreadRow("", f"The turn {opening!r} was left out: {self._time_fault}")

    def _read_message(self, message: Object) -> Iterator[Item]:
        """Loose messages are one conversation until another name or system prompt comes."""
        if self._messages:
            opening = self._messages[0]
            restarts = role_of(message) == "system" and message == opening
            if restarts or _conversation_of(message) not in ("", _conversation_of(opening)):
                yield from self._end_messages()
        self._messages.append(message)
        yield from _named(omissions.in_message(message))

    def _end_messages(self) -> Iterator[Item]:
        messages, self._messages = self._messages, []
        if messages:
            self.formats.add("messages")
            about = {"conversation_id": _conversation_of(messages[0]), "messages": messages}
            yield from chat.read_conversation(about, self._dates)
            yield from _named(chat.calls_before_prompt(messages))

    def finish(self) -> Iterator[Item]:
        yield from self._end_messages()
        if self._transcript:
            yield from self._dated(self._transcript.close())


def _named(omitted: Iterable[str]) -> Iterator[UnreadRow]:
    return (UnreadRow("", message) for message in dict.fromkeys(omitted))


def _run(record: Object, turns: Iterable[Interaction], omitted: Iterable[str]) -> Iterator[Item]:
    yield from with_outcome(record, turns)
    yield from _named(omitted)


def _span_record(record: Object) -> tuple[str, Iterable[Item]] | None:
    if otlp.is_export(record):
        return "OTLP", from_export(otlp.read_json(record))
    if spans.is_log_record(record):
        step = log_step(spans.read_log_record(record))
        return "spans", [step] if step and step.trace_id and step.span_id else []
    if spans.is_span(record):
        return "spans", map(_dumped_span, spans.with_children(record))
    return None


def _dumped_span(record: Object) -> Item:
    span = spans.read_span(record)
    fault = time_fault(record, "start_time", "startTime", "timestamp")
    fault = fault or future_fault(moment(span.start))
    return UnreadRow("", fault) if fault else span_step(span)


def _contents(record: Object, key: str) -> Any:
    # Jaeger keeps each span's service beside the spans.
    if key == "spans" and (processes := as_object(record.get("processes"))):
        return [
            {"process": processes.get(label(span, "processID")), **span}
            for span in objects(record[key])
        ]
    return record[key]


def _conversation_of(message: Object) -> str:
    return label(message, "conversation_id", "session_id", "thread_id")


def from_export(export: otlp.Export) -> Iterator[Item]:
    yield from export.steps
    if export.rejected:
        yield UnreadRow("", f"{plural(export.rejected, 'span')} had no usable trace id or span id.")
