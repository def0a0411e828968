"""Storing interactions, each once. Every way in ends here."""

import secrets
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from promptlab.audits import evidence, same_turn
from promptlab.audits.bulk_insert import insert
from promptlab.audits.counts import Changes
from promptlab.audits.import_tallies import count_batch
from promptlab.audits.models import Agent, Channel, ImportJob, Interaction, Judge, Nudge, Outcome
from promptlab.audits.preparation import PreparedInteraction, Preparer
from promptlab.common.models import FormerName
from promptlab.common.transactions import write_transaction
from promptlab.core.audit.interaction import Interaction as CoreInteraction
from promptlab.core.audit.verdict import Audit
from promptlab.core.settings.audit import AuditSettings
from promptlab.core.traces.batches import BatchResult, conflict
from promptlab.core.traces.ids import earlier_ids, is_made, may_grow
from promptlab.core.traces.records import UnreadRow
from promptlab.core.traces.redaction import identifier

_SECOND_LOOKS = (
    "teacher_verdict",
    "judged_by",
    "judged_outcome",
    "lazy",
    "only_read",
    "judged",
    "reviewer_id",
    "note",
)
# What a row has learnt from outside its own record.
_LATER_EVIDENCE = (*_SECOND_LOOKS, "task_verified", "gates", "import_job_id", "drawn")


class Stored(NamedTuple):
    row: Interaction
    # In a conflict, `row` is another turn that already has the id.
    state: Literal["added", "updated", "known", "conflict"]


def record(
    interactions: Sequence[CoreInteraction],
    *,
    source: Channel,
    default_agent: str = "",
    nudge: bool = False,
    is_sample: bool = False,
    job: ImportJob | None = None,
) -> list[Stored]:
    """Audit and store a batch.

    Pass `nudge` only where a nudge can reach the agent; it is then `row.nudge`.
    """
    preparer = Preparer(source, default_agent=default_agent, is_sample=is_sample, job=job)
    drafts = [preparer.draft(interaction) for interaction in interactions]
    with write_transaction():
        stored = save(drafts, former_keys(interactions))
        for draft, (row, state) in zip(drafts, stored, strict=True):
            if nudge and state == "added":
                issue_nudge(row, draft.audit, preparer.settings, row.task_id or row.key)
        if job:
            count_batch(job, batch_result(len(stored), stored, conflicts(interactions, stored)))
    return stored


def batch_result(records: int, stored: list[Stored], unread: list[UnreadRow]) -> BatchResult:
    agents = Counter(row.agent.name for row, state in stored if state == "added")
    states: Counter[str] = Counter(state for _, state in stored if state != "conflict")
    return BatchResult(records, states, unread, agents)


def conflicts(sent: Sequence[CoreInteraction], stored: Sequence[Stored]) -> list[UnreadRow]:
    pairs = zip(sent, stored, strict=True)
    return [conflict(turn, row.agent.name) for turn, (row, state) in pairs if state == "conflict"]


def former_keys(sent: Sequence[CoreInteraction]) -> dict[str, str]:
    """Only an id that was made from a row's content shows that the sender has that row."""
    pairs = ((identifier(turn.id), turn.former_id or "") for turn in sent)
    return {key: former for key, former in pairs if is_made(former)}


def lock_agents(names: Collection[str]) -> dict[str, Agent]:
    """The agents by these names, former ones included, made if need be.

    Every change to an agent's rows holds this lock, so none of them can race.
    """
    current = {name: name for name in names}
    while True:
        locked = Agent.objects.select_for_update().filter(name__in=current.values())
        agents = {agent.name: agent for agent in locked.order_by("name")}
        missing = [name for name in current if current[name] not in agents]
        if not missing:
            return {name: agents[current[name]] for name in current}
        former = dict(FormerName.objects.filter(name__in=missing).values_list("name", "current"))
        current |= {name: former.get(name, name) for name in missing}
        wanted = sorted({current[name] for name in missing})
        Agent.objects.bulk_create([Agent(name=name) for name in wanted], ignore_conflicts=True)


def save(
    drafts: Sequence[PreparedInteraction], former: Mapping[str, str] | None = None
) -> list[Stored]:
    """Call it in a write transaction. `former` has the keys that 0.1.0 gave the same rows."""
    former = former or {}
    agents = lock_agents({draft.agent for draft in drafts})
    keys = {key for draft in drafts for key in (draft.row.key, *earlier_ids(draft.row.key))}
    keys.update(former.values())
    found = Interaction.objects.filter(agent__in=agents.values(), key__in=keys).order_by()
    known = {(row.agent_id, row.key): row for row in found}
    changes, results = Changes(), []
    for draft in drafts:
        row = draft.row
        row.agent = agents[draft.agent]
        old = _stored_copy(row, known)
        date = same_turn.compare_dates(old, row, draft.audit.interaction.timestamp)
        gains_date = date == "gained"
        misread = None if old else _misread(known.get((row.agent_id, former.get(row.key, ""))))
        if misread:
            replace(known.pop((misread.agent_id, misread.key)), row, changes)
            known[row.agent_id, row.key] = row
            results.append(Stored(row, "updated"))
        elif old is None:
            changes.interaction(row, +1)
            known[row.agent_id, row.key] = row
            results.append(Stored(row, "added"))
        elif date == "other" or _is_other_turn(old, row):
            old.agent = row.agent
            results.append(Stored(old, "conflict"))
        elif old.pk and _has_grown(old, row):
            replace(known.pop((old.agent_id, old.key)), row, changes)
            known[row.agent_id, row.key] = row
            results.append(Stored(row, "updated"))
        elif old.pk and (gains_date or _has_news(old, row)):
            with evidence.changing(old):
                old.created = row.created if gains_date else old.created
                old.verified = old.verified if row.verified is None else row.verified
                old.reopened |= row.reopened
            old.agent = row.agent
            results.append(Stored(old, "updated"))
        else:
            old.agent = row.agent
            results.append(Stored(old, "known"))
    _insert([row for row, state in results if state == "added"])
    changes.save()
    return joined(results)


def joined(results: list[Stored]) -> list[Stored]:
    """With the evidence that their tasks and conversations already hold."""
    rows = [row for row, state in results if state in ("added", "updated")]
    changed = evidence.join_tasks({row.task_id for row in rows}, only_added=True)
    changed |= evidence.join_conversations({row.conversation_id for row in rows})
    return [Stored(changed.get(row.pk, row), state) for row, state in results]


def _misread(row: Interaction | None) -> Interaction | None:
    """The row, if 0.1.0 imported it. Later imports note their job."""
    is_early = row and row.pk and row.source == Channel.IMPORT and row.import_job_id is None
    return row if is_early else None


def _is_other_turn(old: Interaction, new: Interaction) -> bool:
    if not same_turn.has_given_id(new):
        return False
    if same_turn.is_other_request(old, new):
        return True
    if old.pk and old.auto_outcome == Outcome.UNFINISHED and _has_grown(old, new):
        return False
    return same_turn.is_other_work(old, new)


def _has_news(old: Interaction, new: Interaction) -> bool:
    """Whether the same reply has come again, now with its check or the complaint after it."""
    now_checked = new.verified not in (None, old.verified)
    now_reopened = new.reopened and not old.reopened
    return (now_checked or now_reopened) and same_turn.same_text(old.response, new.response)


def _insert(rows: list[Interaction]) -> None:
    insert(rows)
    by_key = {(row.agent_id, row.key): row for row in rows}
    stored = Interaction.objects.filter(
        agent__in={row.agent_id for row in rows}, key__in={row.key for row in rows}
    )
    for agent_id, key, pk in stored.order_by().values_list("agent_id", "key", "pk"):
        if row := by_key.get((agent_id, key)):
            row.pk, row._state.adding = pk, False


def _stored_copy(row: Interaction, known: dict[tuple[int, str], Interaction]) -> Interaction | None:
    for key in (row.key, *reversed(earlier_ids(row.key))):
        old = known.get((row.agent_id, key))
        if old and (old.pk or key == row.key):
            return old
    if not may_grow(row.key):
        return None
    # An older copy of a conversation that is already stored in full. The ids go on in hex digits.
    return (
        Interaction.objects.filter(agent=row.agent, key__gt=row.key, key__lt=f"{row.key}g")
        .order_by("key")
        .first()
    )


def _has_grown(old: Interaction, new: Interaction) -> bool:
    """Whether `new` is the same turn of a transcript, read after more was written."""
    if new.source != Channel.IMPORT or old.source not in (Channel.IMPORT, Channel.OTLP):
        return False
    if len(new.key) < len(old.key):
        return False
    if new.key != old.key:  # a conversation's id grows with it
        return True
    more_calls = len(new.tools or ()) - len(old.tools or ())
    ended = old.auto_outcome == Outcome.UNFINISHED and new.auto_outcome != Outcome.UNFINISHED
    # A turn that was called off has its reply, and is unfinished all the same.
    replied = bool(old.unfinished) and not new.unfinished
    typed_more = len(new.prompt) > len(old.prompt) and new.prompt.startswith(old.prompt)
    # This also gives its tokens to a turn that was stored without them.
    more_tokens = (new.input_tokens or 0) > (old.input_tokens or 0)
    went_on = more_calls > 0 or (
        (ended or replied or typed_more or more_tokens) and more_calls == 0
    )
    if not went_on:
        return False
    return new.prompt.startswith(old.prompt) or same_turn.same_text(old.prompt, new.prompt)


def replace(old: Interaction, new: Interaction, changes: Changes) -> None:
    """`new` takes over the row of `old`, which has no nudge.

    Evidence from elsewhere stands, but for a teacher's reading of a reply that has since changed.
    """
    for name in _LATER_EVIDENCE:
        setattr(new, name, getattr(old, name))
    if new.response != old.response:
        new.teacher_verdict = None
        if new.judged_by == Judge.TEACHER:
            new.show_second_look(Judge.RULES, None)
    new.project = new.project or old.project
    new.reopened |= old.reopened
    if new.verified is None:
        new.verified = old.verified
    new.settle()
    new.pk = old.pk
    new.save(force_update=True)
    changes.interaction(old, -1)
    changes.interaction(new, +1)


def issue_nudge(row: Interaction, verdict: Audit, settings: AuditSettings, task: str) -> None:
    """Call it under the agent's lock, which keeps two requests from both taking the last nudge."""
    if verdict.nudge_prompt and settings.auto_nudge and row.outcome == Outcome.GIVE_UP:
        issued = Nudge.objects.filter(agent=row.agent, task=task).count()
        if issued < settings.max_nudges:
            add_nudge(row, verdict, secrets.token_hex(16), task)


def add_nudge(row: Interaction, verdict: Audit, nudge_id: str, task: str) -> None:
    nudge = Nudge.objects.create(
        id=nudge_id,
        interaction=row,
        agent=row.agent,
        task=task,
        prompt=verdict.nudge_prompt or "",
        template=identifier(verdict.nudge_template),
        template_version=verdict.nudge_template_version,
    )
    changes = Changes()
    changes.nudge(nudge, +1)
    changes.save()
