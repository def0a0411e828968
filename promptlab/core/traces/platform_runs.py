"""What the exports of Langfuse and LangSmith share: a tree of runs, each with an input and output.

A run becomes a span, so that it is assembled like any other trace.
"""

from collections.abc import Iterator
from typing import Any

from promptlab.core.dates import Dates, future_fault
from promptlab.core.errors import InputError
from promptlab.core.traces.conventions import span_step
from promptlab.core.traces.events import Event
from promptlab.core.traces.spans import Span, hex_id
from promptlab.core.traces.steps import Step
from promptlab.core.traces.values import Object, as_text, digest, nanoseconds, parsed, unquoted

_LAST = 2**63 - 1


def decoded(value: Any) -> Any:
    """Exports write a value as JSON, some of them twice over."""
    return parsed(unquoted(unquoted(value)))


def step_id(value: str) -> str:
    """A caller may choose any text for an id."""
    return value and (hex_id(value, 16) or digest(value))


def time_of(fields: Object, key: str, dates: Dates) -> int:
    moment = dates.read(unquoted(fields.get(key)), key)
    if fault := future_fault(moment):
        raise InputError(fault)
    return nanoseconds(moment.isoformat()) if moment else 0


def sole_value(value: Any) -> Any:
    """What `{"output": …}` and its like wrap."""
    return next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value


def run_steps(span: Span, given: Any, returned: Any) -> Iterator[Step]:
    """`given` and `returned` are the run's input and output, in any form that the app likes."""
    values = {"input.value": given, "output.value": returned}
    texts = {key: as_text(value) for key, value in values.items() if value is not None}
    step = span_step(span._replace(attributes=span.attributes | texts))
    if step.kind != "agent":
        yield step
        return
    if returned and not step.outputs:
        step = step._replace(outputs=[Event("said", as_text(sole_value(returned)))])
    yield step
    if given and not step.inputs:
        # It starts last, so that it is the prompt only if no model's call shows a better one.
        asked = [Event("asked", as_text(sole_value(given)))]
        yield Step(step.trace_id, digest(step.span_id), step.span_id, "agent", _LAST, 0, asked)
