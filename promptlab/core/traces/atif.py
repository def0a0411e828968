"""The Agent Trajectory Interchange Format, versions 1.0 to 1.7."""

from collections.abc import Iterator

from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.usage import provider_usage
from promptlab.core.dates import Dates
from promptlab.core.errors import InputError
from promptlab.core.traces.events import Event, called, returned
from promptlab.core.traces.parts import read_content, result_value, tool_call
from promptlab.core.traces.turns import Conversation
from promptlab.core.traces.values import (
    Object,
    as_object,
    dig,
    first,
    label,
    objects,
    parsed,
)


def is_trajectory(record: Object) -> bool:
    versioned = label(record, "schema_version").upper().startswith("ATIF")
    return versioned or any(
        "step_id" in step and "source" in step for step in objects(record.get("steps"))
    )


def read_trajectory(record: Object, dates: Dates) -> Iterator[Interaction]:
    agent, steps = as_object(record.get("agent")), objects(record.get("steps"))
    if not steps:
        raise InputError("This ATIF trajectory has no steps.")
    conversation = Conversation(
        agent=label(agent, "name"),
        model=label(agent, "model_name"),
        conversation_id=label(record, "session_id"),
        seed=record.get("trajectory_id"),
    )
    # Copied steps were counted in the file that they came from.
    # A continuation needs only their prompt.
    own = [step for step in steps if not step.get("is_copied_context")]
    if (
        next((step["source"] for step in own if step.get("source") in ("user", "agent")), "")
        == "agent"
    ):
        own[:0] = [
            step for step in steps if step.get("is_copied_context") and step.get("source") == "user"
        ][:1]
    for step in own:
        conversation.model = label(step, "model_name") or conversation.model
        yield from conversation.add(_read_step(step), dates.read(step.get("timestamp")))
        conversation.count_call(provider_usage(step.get("metrics"), conversation.model))
    # The file's totals are a turn's only if it has one turn, and all of it is the file's own.
    is_one_turn = sum(step.get("source") == "user" for step in steps) == 1 and own == steps
    if is_one_turn:
        totals = as_object(record.get("final_metrics"))
        usage = provider_usage({key.removeprefix("total_"): totals[key] for key in totals})
        has_calls = conversation.turn and conversation.turn.calls
        if usage and (usage.cost_usd is not None or not has_calls):
            conversation.count_turn(usage)
    yield from conversation.close()


def left_out(record: Object) -> Iterator[str]:
    for step in objects(record.get("steps")):
        source = label(step, "source")
        if source not in ("user", "agent", "system"):
            yield (
                f"A step has the source {source[:40]!r}, so it was left out. "
                "The sources are user, agent and system."
            )
        elif source != "agent" and step.get("tool_calls"):
            yield f"A tool call in a {source} step was left out: only an agent's are read."


def _read_step(step: Object) -> list[Event]:
    if step.get("source") == "user":
        return read_content(step.get("message"), from_user=True)
    if step.get("source") != "agent":
        return []
    said = read_content(step.get("message"), from_user=False)
    calls = [tool_call(call) for call in objects(step.get("tool_calls"))]
    results = [
        returned(
            label(result, "source_call_id"),
            result_value(first(result, "content", "subagent_trajectory_ref")),
        )
        for result in objects(dig(step, "observation", "results"))
    ]
    # Some harnesses take commands from JSON in the message itself, and record only what came back.
    plan = as_object(parsed(step.get("message")))
    if results and not calls:
        calls = [
            called("", "terminal" if "commands" in plan else "environment", plan.get("commands"))
        ]
    return [*said, *calls, *results, *(said if plan.get("task_complete") is True else [])]
