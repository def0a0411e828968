"""Storing traces, whose spans may come split, late or twice.

A trace is read and audited as soon as any of it arrives. Its steps are kept for a day, and when
more come it is read again and its interactions are replaced. `trace_backlog` says how soon.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import OperationalError, connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from promptlab.audits import deletion, store, trace_backlog
from promptlab.audits.bulk_insert import insert
from promptlab.audits.counts import Changes
from promptlab.audits.models import Channel, Interaction, Judge, LaterSteps, Outcome, PendingTrace
from promptlab.audits.preparation import PreparedInteraction, Preparer
from promptlab.audits.store import Stored
from promptlab.common.transactions import write_transaction
from promptlab.core.traces import steps
from promptlab.core.traces.audited import AuditedTrace, audit_traces

logger = logging.getLogger(__name__)

KEEP_STEPS = timedelta(days=1)
_BATCH = 250
_LOOK_SECONDS = 0.5
# One long trace at a time is in memory, and no two threads do the same reading.
_reading_waiting = threading.Lock()
_CONTENT = (
    "agent_id",
    "prompt",
    "response",
    "tools",
    "unfinished",
    "model",
    "task_id",
    "conversation_id",
    "context",
    "input_tokens",
    "output_tokens",
    "cost_nanos",
)


class _TraceReading(NamedTuple):
    basis: str  # the stored steps that it builds on
    later: list[int]  # the `LaterSteps` that it takes in
    arrived: datetime  # when the last of its steps did
    merged: str | None  # the steps to keep in place of all those; None leaves them as they are
    drafts: list[PreparedInteraction]


def record_traces(arrived: Mapping[str, AuditedTrace], preparer: Preparer) -> None:
    """When it returns, everything is on disk."""
    ids = list(arrived)
    for start in range(0, len(ids), _BATCH):
        some = {key: arrived[key] for key in ids[start : start + _BATCH]}
        deferred = trace_backlog.defer(some, preparer.default_agent)
        short = {key: trace for key, trace in some.items() if key not in deferred}
        batch = TraceBatch(short, preparer)
        with write_transaction():
            insert([row for row, _ in deferred.values()])
            batch.save()
        read_waiting([key for key in deferred if deferred[key].is_due])


def read_waiting(ids: Iterable[str]) -> None:
    """Read these traces again, if any of their steps wait."""
    for trace_id in ids:
        rows = LaterSteps.objects.filter(trace_id=trace_id, is_read=False).order_by("-due")
        if not rows.exists():
            continue
        with _reading_waiting:
            # Another thread may have read it while this one waited.
            if default_agent := rows.values_list("default_agent", flat=True).first():
                preparer = Preparer(Channel.OTLP, default_agent=default_agent)
                batch = TraceBatch({trace_id: None}, preparer)
                with write_transaction():
                    batch.save()


def read_before_a_look() -> None:
    """A trace that may have ended is read for whoever looks, and waits while nobody does."""
    deadline = time.monotonic() + _LOOK_SECONDS
    try:
        for trace_id in trace_backlog.maybe_ended_traces():
            read_waiting([trace_id])
            if time.monotonic() > deadline:
                return
    except Exception as error:
        # What is stored can still be shown. `read_quiet_traces` tries again, and reports it.
        logger.debug("Could not read a trace that waits", exc_info=error)


def read_quiet_traces() -> None:
    for trace_id in trace_backlog.quiet_traces():
        try:
            read_waiting([trace_id])
        except OperationalError:
            raise  # busy or full: they all wait for the next round
        except Exception:
            # Its steps stay, and hold up no other trace.
            logger.exception("Could not read the trace %s, and will try again", trace_id)
            later = timezone.now() + trace_backlog.LONGEST_QUIET
            with write_transaction():
                LaterSteps.objects.filter(trace_id=trace_id, is_read=False).update(due=later)


def forget_old_steps() -> None:
    has_waiting = Exists(LaterSteps.objects.filter(trace_id=OuterRef("pk"), is_read=False))
    old = PendingTrace.objects.filter(~has_waiting, updated__lt=timezone.now() - KEEP_STEPS)
    while keys := list(old.values_list("pk", flat=True)[:500]):
        with write_transaction():
            old.filter(pk__in=keys).delete()
            # A trace that has just had more steps is still there.
            still_kept = Exists(PendingTrace.objects.filter(pk=OuterRef("trace_id")))
            LaterSteps.objects.filter(~still_kept, trace_id__in=keys, is_read=True).delete()


class TraceBatch:
    """Reads each trace whole: what has arrived, if anything, with all that is stored of it.

    Making one does the slow work with no lock held. Call `save` in a write transaction.
    """

    def __init__(self, arrived: Mapping[str, AuditedTrace | None], preparer: Preparer) -> None:
        self._arrived = arrived
        self._preparer = preparer
        kept = dict(PendingTrace.objects.filter(pk__in=arrived).values_list("pk", "steps"))
        self._readings = self._read({key: kept.get(key, "") for key in arrived})

    def _read(self, bases: Mapping[str, str]) -> dict[str, _TraceReading]:
        """It leaves out a trace of which nothing is unread."""
        later: defaultdict[str, list[LaterSteps]] = defaultdict(list)
        for row in self._later_steps(bases).order_by("pk"):
            later[row.trace_id].append(row)
        return {
            key: self._reading(key, basis, later[key])
            for key, basis in bases.items()
            if self._arrived[key] or not all(row.is_read for row in later[key])
        }

    def _later_steps(self, bases: Mapping[str, str]) -> QuerySet[LaterSteps]:
        known = [key for key, basis in bases.items() if basis or not self._arrived[key]]
        return LaterSteps.objects.filter(trace_id__in=known)

    def _reading(self, trace_id: str, basis: str, later: list[LaterSteps]) -> _TraceReading:
        new, preparer = self._arrived[trace_id], self._preparer
        texts = [basis, *(row.steps for row in later), new.steps if new else ""]
        if new and not later and basis in ("", new.steps):
            whole = new
        else:
            together = [step for text in texts if text for step in steps.load(text)]
            whole = audit_traces(together, preparer.library, preparer.settings)[trace_id]
        # Writing a long trace again pays only when its spans repeat each other, as a history does.
        saves_half = 2 * len(whole.steps) < sum(map(len, texts))
        return _TraceReading(
            basis=basis,
            later=[row.pk for row in later],
            arrived=timezone.now() if new else later[-1].arrived,
            merged=whole.steps if new or saves_half or not basis else None,
            drafts=list(map(preparer.from_audit, whole.audits)),
        )

    def save(self) -> list[Stored]:
        if not self._readings:
            return []
        pending = self._catch_up(self._lock())
        old_rows = self._stored_rows()
        seen_before = {row.trace_id for row in old_rows}
        self._keep_steps(pending, seen_before)
        drafts = [draft for reading in self._readings.values() for draft in reading.drafts]
        fresh = [draft for draft in drafts if draft.row.trace_id not in seen_before]
        if not seen_before:
            return store.save(fresh)

        names = {draft.agent for draft in drafts} | {row.agent.name for row in old_rows}
        agents = store.lock_agents(names)
        for draft in drafts:
            draft.row.agent = agents[draft.agent]
        stored = store.save(fresh)
        stored += self._revise([trace for trace in pending if trace.pk in seen_before])
        # A trace's agent may be known only from its last span.
        in_use = {row.agent_id for row, _ in stored}
        deletion.drop_unused_agents({agent.pk for agent in agents.values()} - in_use)
        return stored

    def _catch_up(self, pending: list[PendingTrace]) -> list[PendingTrace]:
        """Read again those that another request has read meanwhile. Returns the ones to save."""
        bases = {trace.pk: trace.steps for trace in pending}
        taken_in = {key for reading in self._readings.values() for key in reading.later}
        read = self._later_steps(bases).filter(is_read=True).values_list("pk", "trace_id")
        stale = {trace_id for key, trace_id in read if key not in taken_in}
        stale |= {key for key in bases if bases[key] != self._readings[key].basis}
        for trace_id in stale:
            del self._readings[trace_id]
        self._readings |= self._read({key: bases[key] for key in stale})
        return [trace for trace in pending if trace.pk in self._readings]

    def _keep_steps(self, pending: list[PendingTrace], seen_before: set[str]) -> None:
        for trace in pending:
            reading = self._readings[trace.pk]
            steps_were_dropped = trace.pk in seen_before and not trace.steps
            if steps_were_dropped:
                trace.incomplete = True
            trace.steps = reading.merged or reading.basis
            trace.updated = reading.arrived
            for start in range(0, len(reading.later), _BATCH):
                rows = LaterSteps.objects.filter(pk__in=reading.later[start : start + _BATCH])
                if reading.merged:
                    rows.delete()
                else:
                    rows.filter(is_read=False).update(is_read=True)
        insert([trace for trace in pending if trace._state.adding])
        PendingTrace.objects.bulk_create(
            [trace for trace in pending if not trace._state.adding],
            update_conflicts=True,
            update_fields=["steps", "updated", "incomplete"],
            unique_fields=["id"],
        )

    def _lock(self) -> list[PendingTrace]:
        ids, now = sorted(self._readings), timezone.now()
        if connection.vendor == "sqlite":  # its one writer needs no row locks
            kept = PendingTrace.objects.in_bulk(ids)
            return [kept.get(key) or PendingTrace(key, now, False, "") for key in ids]
        # An upsert locks the rows that exist and makes those that do not, in one step.
        blanks = [PendingTrace(key, now, False, "") for key in ids]
        PendingTrace.objects.bulk_create(
            blanks, update_conflicts=True, update_fields=["updated"], unique_fields=["id"]
        )
        return list(PendingTrace.objects.filter(pk__in=ids))

    def _stored_rows(self) -> list[Interaction]:
        """Those that were read from these traces.

        One that a program posted may name a trace too.
        """
        rows = (
            Interaction.objects.filter(trace_id__in=self._readings)
            .select_related("agent")
            .order_by()
        )
        return [
            row
            for row in rows
            if row.key.startswith(row.trace_id) and row.source in (Channel.OTLP, Channel.IMPORT)
        ]

    def _revise(self, traces: list[PendingTrace]) -> list[Stored]:
        # Read again under the agents' locks, since a reviewer may have changed a verdict.
        old: defaultdict[str, dict[str, Interaction]] = defaultdict(dict)
        for row in self._stored_rows():
            old[row.trace_id][row.key] = row
        changes = Changes()
        stored, added, gone = [], [], []
        for trace in traces:
            rows = old[trace.pk]
            drafts = self._readings[trace.pk].drafts
            says_more = _fullness(draft.row for draft in drafts) > _fullness(rows.values())
            # A few late spans must not replace what was read from the whole trace.
            if trace.incomplete and not says_more:
                stored += [Stored(row, "known") for row in rows.values()]
                continue
            for draft in drafts:
                before = rows.pop(draft.row.key, None)
                if before is None:
                    added.append(draft)
                elif _says_the_same(draft.row, before):
                    stored.append(Stored(before, "known"))
                elif _is_taken(draft.row, before):
                    gone.append(before)
                else:
                    store.replace(before, draft.row, changes)
                    stored.append(Stored(draft.row, "updated"))
            gone += rows.values()
        changes.save()
        # A person's verdict outlasts any new reading of its trace.
        if unjudged := [row.pk for row in gone if row.judged_by != Judge.PERSON]:
            deletion.remove(unjudged)
        return store.joined(stored) + store.save(added)


def _says_the_same(new: Interaction, old: Interaction) -> bool:
    # A row may have learnt these two from elsewhere.
    nothing_new = new.project in ("", old.project) and new.verified in (None, old.verified)
    return nothing_new and all(getattr(old, name) == getattr(new, name) for name in _CONTENT)


def _is_taken(new: Interaction, old: Interaction) -> bool:
    """Whether a program has itself posted this turn, under the trace's id and the agent's real
    name.
    """
    if new.agent_id == old.agent_id:
        return False
    return Interaction.objects.filter(agent=new.agent, key=new.key).exists()


def _fullness(rows: Iterable[Interaction]) -> tuple[int, int]:
    sizes = [(row.auto_outcome != Outcome.UNFINISHED, len(row.tools or ())) for row in rows]
    return sum(finished for finished, _ in sizes), sum(calls for _, calls in sizes)
