"""Removing interactions with their text, their nudges and their part in the counts."""

from collections.abc import Callable, Collection

from django.db.models import Exists, OuterRef, QuerySet

from promptlab.audits.counts import Changes
from promptlab.audits.import_tallies import move_tallies
from promptlab.audits.models import (
    Agent,
    Interaction,
    LaterSteps,
    Nudge,
    PendingTrace,
    TaskOutcome,
)
from promptlab.common.models import FormerName
from promptlab.common.retention import erase, scrub
from promptlab.common.transactions import write_transaction

_BATCH = 500
_TEXT = ("prompt", "response", "context", "tools", "evidence", "semantic")
_erasers: list[Callable[[str], object]] = []


def extend(eraser: Callable[[str], object]) -> None:
    """Let another app delete what it holds under an agent's name, before its interactions go."""
    _erasers.append(eraser)


def delete_agent(agent: Agent) -> int:
    """Returns how many interactions went with it."""
    replies = Interaction.objects.filter(task_id=OuterRef("task_id"))
    only_its_own = Exists(replies.filter(agent=agent)) & ~Exists(replies.exclude(agent=agent))
    erase(TaskOutcome.objects.filter(only_its_own))
    for eraser in _erasers:
        eraser(agent.name)
    deleted = delete_interactions(agent.interactions.all())
    with write_transaction():
        Agent.objects.filter(pk=agent.pk).delete()
        FormerName.objects.filter(current=agent.name).delete()
        move_tallies(agent.name, None)
        scrub()
    return deleted


def delete_samples() -> int:
    """Agents that had nothing but samples go too."""
    samples = Interaction.objects.filter(is_sample=True)
    agents = set(samples.values_list("agent_id", flat=True))
    deleted = delete_interactions(samples)
    with write_transaction():
        drop_unused_agents(agents)
    return deleted


def delete_interactions(rows: QuerySet[Interaction]) -> int:
    """A batch at a time, so that other writers get their turn."""
    deleted = 0
    while batch := list(rows.order_by().values_list("pk", "agent_id", "trace_id")[:_BATCH]):
        keys, agents, traces = zip(*batch, strict=True)
        with write_transaction():
            PendingTrace.objects.filter(pk__in=set(traces)).delete()
            LaterSteps.objects.filter(trace_id__in=set(traces)).delete()
            list(Agent.objects.select_for_update().filter(pk__in=set(agents)).order_by("name"))
            deleted += remove(keys)
    scrub()
    return deleted


def remove(keys: Collection[int]) -> int:
    """Call it under their agents' locks."""
    changes = Changes()
    rows = {row.pk: row for row in Interaction.objects.filter(pk__in=keys).defer(*_TEXT)}
    for row in rows.values():
        changes.interaction(row, -1)
    for nudge in Nudge.objects.filter(interaction__in=keys):
        nudge.interaction = rows[nudge.interaction_id]
        changes.nudge(nudge, -1)
    Interaction.objects.filter(pk__in=keys).only("pk").delete()
    changes.save()
    return len(rows)


def drop_unused_agents(ids: Collection[int]) -> None:
    """Those with no interactions, unless someone has set them up for a teacher."""
    for agent in Agent.objects.select_for_update().filter(pk__in=ids, mcp_url="").order_by("name"):
        if not agent.interactions.exists():
            agent.delete()
