"""Pairing tool calls with their results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from promptlab.core.audit.interaction import ToolCall, infer_status
from promptlab.core.audit.status import ToolStatus
from promptlab.core.text import shorten
from promptlab.core.traces.events import Event
from promptlab.core.traces.values import as_text


@dataclass
class PairedCall:
    """A tool call, and its result once that has come."""

    call_id: str
    name: str
    arguments: Any = None
    result: Event | None = None
    skipped: bool = False  # the turn ended before it could run

    def answer(self, result: Event) -> None:
        """A result may be recorded twice. Each field is taken from the first record that has it."""
        old = self.result
        self.result = result
        if old:
            self.result = old._replace(
                text=old.text or result.text,
                value=result.value if old.value is None else old.value,
                failed=result.failed if old.failed is None else old.failed,
                duration_ms=result.duration_ms if old.duration_ms is None else old.duration_ms,
            )

    def tool_call(self) -> ToolCall:
        name, result = self.name or "tool", self.result
        if result is None:
            return ToolCall(
                name,
                "not_called" if self.skipped else "success",
                arguments=self.arguments,
                inferred=True,
            )
        status = _status(result)
        error = shorten(result.text or as_text(result.value), 500) if status == "error" else ""
        inferred = result.failed is None and result.value is not None
        return ToolCall(
            name, status, result.value, result.duration_ms, error or None, self.arguments, inferred
        )


def pair(events: Iterable[Event]) -> list[PairedCall]:
    """The calls in order.

    Results find their call by id, or failing that by name and then by position.
    """
    calls: list[PairedCall] = []
    by_id: dict[str, PairedCall] = {}
    waiting: list[PairedCall] = []  # made since the agent last heard back or spoke
    answered = 0
    for event in events:
        if event.kind == "called":
            known = by_id.get(event.call_id)
            # Some models number their calls afresh in each message, so an id that was answered
            # starts a new call.
            if known and not known.result and _is_repeat(event, known):
                continue
            if answered:
                waiting, answered = [], 0
            calls.append(PairedCall(event.call_id, event.name, event.value))
            waiting.append(calls[-1])
            if event.call_id:
                by_id[event.call_id] = calls[-1]
        elif event.kind == "returned":
            call = _owner(event, by_id, waiting)
            if call is None:
                call = PairedCall(event.call_id, event.name)
                calls.append(call)
            call.answer(event)
            answered += 1
    return calls


def _is_repeat(event: Event, known: PairedCall) -> bool:
    """Some models give parallel calls one id, and only their arguments tell them apart."""
    is_other = event.value and known.arguments and event.value != known.arguments
    return known.name == event.name and not is_other


def _owner(
    result: Event, by_id: dict[str, PairedCall], waiting: list[PairedCall]
) -> PairedCall | None:
    if result.call_id in by_id:
        sharing = (call for call in waiting if call.call_id == result.call_id and not call.result)
        return next(
            (call for call in sharing if result.name in ("", call.name)), by_id[result.call_id]
        )
    free = [call for call in waiting if not call.result and not (call.call_id and result.call_id)]
    return next((call for call in free if call.name == result.name), free[0] if free else None)


def _status(result: Event) -> ToolStatus:
    """The trace's own word on a failure counts for more than how the result looks."""
    if result.failed:
        return "error"
    if result.value is None:  # a result that was not captured is not an empty one
        return "success"
    status = infer_status(result.value)
    return "success" if status == "error" and result.failed is False else status
