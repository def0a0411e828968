"""When a trace is read again.

A reading costs as much as the whole trace, so only a short one is read at each request. The new
steps of a long one wait in rows of their own until its first root or answer comes, it has grown
tenfold, or it goes quiet. All its readings together then cost a few times its size.

Requests that race may each build on the same row. That can move a reading, and loses no steps.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Max, OuterRef, Subquery
from django.utils import timezone

from promptlab.audits.models import LaterSteps, PendingTrace
from promptlab.core.traces import steps
from promptlab.core.traces.audited import AuditedTrace
from promptlab.core.traces.steps import Step
from promptlab.core.traces.turns import ending

SHORT_STEPS = 64
SHORT_CHARACTERS = 250_000
GROWTH = 10
# Quiet is measured against the trace's own pauses, or a slow agent would be read at every span.
QUIET = timedelta(seconds=2)
LONGEST_QUIET = timedelta(minutes=5)

LOOK_CHARACTERS = 5_000_000  # a larger trace would hold up a page for seconds


class Deferred(NamedTuple):
    row: LaterSteps  # not saved
    is_due: bool  # its trace should be read as soon as the row is stored


def defer(arrived: Mapping[str, AuditedTrace], default_agent: str) -> dict[str, Deferred]:
    """What has arrived for traces that are already long, by their ids."""
    deferred = {}
    for trace_id, before in _long_traces(arrived).items():
        text, now = arrived[trace_id].steps, timezone.now()
        patience = max(before.due - before.arrived, QUIET + 2 * (now - before.arrived))
        size = before.size + len(text)
        milestones = sorted({*before.milestones, *_milestones(steps.load(text))})
        is_due = size >= before.size_when_read * GROWTH or milestones != before.milestones
        row = LaterSteps(
            trace_id=trace_id,
            arrived=now,
            due=now + min(patience, LONGEST_QUIET),
            size=size,
            size_when_read=size if is_due else before.size_when_read,
            milestones=milestones,
            default_agent=default_agent,
            steps=text,
        )
        deferred[trace_id] = Deferred(row, is_due)
    return deferred


def quiet_traces() -> list[str]:
    """Those that have waited longest come first."""
    traces = (
        LaterSteps.objects.filter(is_read=False).values("trace_id").annotate(last_due=Max("due"))
    )
    quiet = traces.filter(last_due__lte=timezone.now()).order_by("last_due")
    return list(quiet.values_list("trace_id", flat=True))


def maybe_ended_traces() -> list[str]:
    """Those with steps that wait, and with a root or an answer. The oldest steps come first."""
    rows = LaterSteps.objects.filter(is_read=False).order_by("pk")
    latest = {
        trace_id: (size, milestones)
        for trace_id, size, milestones in rows.values_list("trace_id", "size", "milestones")
    }
    return [key for key, (size, reached) in latest.items() if reached and size <= LOOK_CHARACTERS]


def _long_traces(ids: Iterable[str]) -> dict[str, LaterSteps]:
    """The state of each: its latest row, or one that stands for its last reading."""
    known = PendingTrace.objects.filter(pk__in=list(ids))
    if not known.exists():
        return {}
    rows = LaterSteps.objects.filter(trace_id=OuterRef("pk")).order_by("-due", "-pk")
    latest = dict(known.values_list("pk", Subquery(rows.values("pk")[:1])))
    later = LaterSteps.objects.filter(pk__in=list(filter(None, latest.values())))
    states = {row.trace_id: row for row in later.defer("steps")}
    for trace in PendingTrace.objects.filter(pk__in=latest.keys() - states.keys()):
        if state := _as_read(trace.steps, trace.updated):
            states[trace.pk] = state
    return states


def _as_read(text: str, arrived: datetime) -> LaterSteps | None:
    """None for a short trace."""
    found = steps.load(text) if text else []
    if len(found) < SHORT_STEPS and len(text) < SHORT_CHARACTERS:
        return None
    return LaterSteps(
        arrived=arrived,
        due=arrived,
        size=len(text),
        size_when_read=len(text),
        milestones=sorted(_milestones(found)),
    )


def _milestones(found: Iterable[Step]) -> set[str]:
    """Signs of a trace's end: a root, and each kind of step that holds a final reply."""
    reached: set[str] = set()
    for step in found:
        if not step.parent_id and step.kind not in steps.RECORDS:  # these never name a parent
            reached.add("root")
        if not ending(step.outputs).unfinished:
            reached.add(step.kind)
    return reached
