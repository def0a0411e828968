"""What is kept of a span until its trace is whole: small JSON, the same for every convention."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from promptlab.core.audit.usage import Usage
from promptlab.core.traces.events import Event

# `aside` is a guardrail or an evaluator, `log` is a message that was sent apart from its span, and
# `event` is a line of a coding client's log.
Kind = Literal["agent", "chain", "model", "tool", "retriever", "aside", "other", "log", "event"]
RECORDS = ("log", "event")
TOOLS = ("tool", "retriever")
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class Step(NamedTuple):
    trace_id: str
    span_id: str
    parent_id: str
    kind: Kind
    start: int
    end: int
    inputs: Sequence[Event] = ()
    outputs: Sequence[Event] = ()
    error: str | None = None
    agent: str = ""
    service: str = ""
    model: str = ""
    conversation_id: str = ""
    task_id: str = ""
    name: str = ""
    usage: Usage | None = None
    project: str = ""
    verified: bool | None = None
    halt: str = ""  # why the run was stopped here on purpose: a reason of an unfinished turn


def dump(steps: Sequence[Step]) -> str:
    return _ENCODER.encode(steps)


def load(text: str) -> list[Step]:
    steps = [Step(*fields) for fields in json.loads(text)]
    return [
        step._replace(
            inputs=_events(step.inputs), outputs=_events(step.outputs), usage=_usage(step.usage)
        )
        for step in steps
    ]


def _events(rows: Sequence[Sequence[Any]]) -> list[Event]:
    return [Event(*row) for row in rows]


def _usage(fields: Sequence[Any] | None) -> Usage | None:
    return Usage(*fields)._replace(calls=()) if fields else None


def merged(steps: Iterable[Step]) -> list[Step]:
    """One trace's steps, each once, in order of starting."""
    unique: dict[tuple[str, str], Step] = {}
    for step in steps:
        unique.setdefault((step.span_id, step.name if step.kind in RECORDS else ""), step)
    # Each model call repeats the tool calls before it,
    # which would make a long run's size grow with its square.
    seen: dict[tuple[str, str], Event] = {}
    ordered = sorted(unique.values(), key=lambda step: step.start)
    for index, step in enumerate(ordered):
        if step.kind == "model" and len(step.inputs) > 8:
            ordered[index] = step._replace(
                inputs=[event for event in step.inputs if _is_new(event, seen)]
            )
    return ordered


def _is_new(event: Event, seen: dict[tuple[str, str], Event]) -> bool:
    first = seen.setdefault((event.kind, event.call_id), event)
    return not event.call_id or first is event or first != event
