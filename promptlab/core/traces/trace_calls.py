"""A trace shows a call in the model's output, in every later input, and as a span.

It is counted once.
"""

from collections.abc import Iterable

from promptlab.core.traces.calls import PairedCall, pair
from promptlab.core.traces.steps import TOOLS, Step

_TOOL_EVENTS = ("called", "returned")


def trace_calls(steps: Iterable[Step]) -> list[PairedCall]:
    calls: list[PairedCall] = []
    by_id: dict[str, PairedCall] = {}
    started: dict[int, int] = {}
    executed: set[int] = set()
    for step in sorted(steps, key=_precedence):
        if not any(event.kind in _TOOL_EVENTS for event in (*step.inputs, *step.outputs)):
            continue
        since_prompt = max(
            (at for at, event in enumerate(step.inputs) if event.kind == "asked"), default=0
        )
        # Two spans that each made a call and had its result are two calls.
        is_execution = step.kind in TOOLS and bool(step.inputs and step.outputs)
        taken = executed if is_execution else set()
        for call in pair((*step.inputs[since_prompt:], *step.outputs)):
            known = _same_call(call, by_id, calls, taken)
            if known is None:
                known = call
                calls.append(call)
                started[id(call)] = step.start if call.result else step.end
            elif call.result:
                known.answer(call.result)
            known.name, known.call_id = known.name or call.name, known.call_id or call.call_id
            known.arguments = call.arguments if known.arguments is None else known.arguments
            taken.add(id(known))
            if call.call_id:
                by_id[call.call_id] = known
    return sorted(calls, key=lambda call: started[id(call)])


def _precedence(step: Step) -> tuple[int, int]:
    """Tool spans come first, since they know best how a call went. One with half a call joins
    those that have both.
    """
    if step.kind not in TOOLS:
        return 2, step.end
    return (0 if step.inputs and step.outputs else 1), step.end


def _same_call(
    call: PairedCall, by_id: dict[str, PairedCall], calls: list[PairedCall], taken: set[int]
) -> PairedCall | None:
    known = by_id.get(call.call_id)
    if known and id(known) not in taken and call.name in ("", known.name):
        return known
    free = [
        other
        for other in calls
        if other.name == call.name and id(other) not in taken
        if not (other.call_id and call.call_id) or other.call_id == call.call_id
    ]
    return next(
        (other for other in free if other.arguments == call.arguments), free[0] if free else None
    )
