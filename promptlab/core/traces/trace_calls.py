"""A trace shows a call in the model's output, in every later input, and as a span.

It is counted once.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from itertools import chain, islice

from promptlab.core.traces.calls import PairedCall, pair
from promptlab.core.traces.steps import TOOLS, Step

_TOOL_EVENTS = ("called", "returned")
# Calls are matched in order, so the right one is near the front. This keeps a long run linear.
_CANDIDATES = 100


class _KnownCalls:
    def __init__(self) -> None:
        self._by_id: dict[str, PairedCall] = {}
        self._by_name: defaultdict[str, list[PairedCall]] = defaultdict(list)
        self._by_both: defaultdict[tuple[str, str], OrderedDict[int, PairedCall]]
        self._by_both = defaultdict(OrderedDict)

    def add(self, call: PairedCall) -> None:
        self._by_name[call.name].append(call)
        self._by_both[call.name, call.call_id][id(call)] = call
        if call.call_id:
            self._by_id[call.call_id] = call

    def merge(self, known: PairedCall, call: PairedCall) -> None:
        """`call` is another record of `known`, and may tell more."""
        if call.result:
            known.answer(call.result)
        if known.arguments is None:
            known.arguments = call.arguments
        if call.call_id:
            self._by_id[call.call_id] = known
        if call.call_id and not known.call_id:
            del self._by_both[known.name, ""][id(known)]
            known.call_id = call.call_id
            self._by_both[known.name, known.call_id][id(known)] = known

    def find(self, call: PairedCall, taken: set[int]) -> PairedCall | None:
        known = self._by_id.get(call.call_id)
        if known and id(known) not in taken and call.name in ("", known.name):
            return known
        others: Iterable[PairedCall] = self._by_name[call.name]
        if call.call_id:
            groups = (self._by_both[call.name, key].values() for key in (call.call_id, ""))
            others = islice(chain(*groups), _CANDIDATES + len(taken))
        free = [other for other in others if id(other) not in taken]
        same_arguments = (other for other in free if other.arguments == call.arguments)
        return next(same_arguments, free[0] if free else None)


def trace_calls(steps: Iterable[Step]) -> list[PairedCall]:
    known_calls = _KnownCalls()
    started: list[tuple[int, PairedCall]] = []
    for step in sorted(_without_waits(list(steps)), key=_precedence):
        if not any(event.kind in _TOOL_EVENTS for event in (*step.inputs, *step.outputs)):
            continue
        since_prompt = max(
            (at for at, event in enumerate(step.inputs) if event.kind == "asked"), default=0
        )
        taken: set[int] = set()
        for call in pair((*step.inputs[since_prompt:], *step.outputs)):
            known = None if _is_execution(step) else known_calls.find(call, taken)
            if known:
                known_calls.merge(known, call)
            else:
                known_calls.add(call)
                started.append((step.start if call.result else step.end, call))
            taken.add(id(known or call))
    return [call for _, call in sorted(started, key=lambda entry: entry[0])]


def _without_waits(steps: list[Step]) -> list[Step]:
    """A call that waits for approval may leave a span with no outcome, and another when it runs.

    A true repeat would need a model to ask for it in between.
    """
    waits: set[str] = set()
    open_calls: dict[str, Step] = {}
    for step in steps:
        if step.kind == "model":
            open_calls.clear()
        elif step.kind == "tool" and _is_execution(step):
            name, outcome = step.inputs[0].name, step.outputs[0]
            has_outcome = outcome.value is not None or outcome.failed is not None
            if not has_outcome:
                open_calls[name] = step
            elif (wait := open_calls.pop(name, None)) and wait.inputs == step.inputs:
                waits.add(wait.span_id)
    return [step for step in steps if step.span_id not in waits] if waits else steps


def _is_execution(step: Step) -> bool:
    """A span with a call and its result is a call of its own. One with half of that joins it."""
    return step.kind in TOOLS and bool(step.inputs and step.outputs)


def _precedence(step: Step) -> tuple[bool, bool, int]:
    """Tool spans come first, since they know best how a call went."""
    return step.kind not in TOOLS, not _is_execution(step), step.end
