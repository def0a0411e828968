"""The interaction that one turn of a trace comes to."""

from collections.abc import Iterable
from itertools import pairwise

from promptlab.core.audit.interaction import (
    CONTENT_NOT_CAPTURED,
    ENDED_ON_TOOL_CALL,
    NO_REPLY,
    PROVIDER_ERROR,
    Interaction,
)
from promptlab.core.audit.reasons import AWAITING_APPROVAL
from promptlab.core.traces.calls import PairedCall
from promptlab.core.traces.handoffs import only_routes, passes_to
from promptlab.core.traces.span_usage import turn_usage
from promptlab.core.traces.steps import Step
from promptlab.core.traces.trace_calls import trace_calls
from promptlab.core.traces.turn_steps import TurnSteps, has_content
from promptlab.core.traces.turns import Ending, working_calls
from promptlab.core.traces.values import moment


def turn_interaction(run: TurnSteps, number: int, parents: dict[str, str]) -> Interaction:
    first, speakers = run.own[0], run.speakers()
    # A chain inside the run only passes on what its models and tools did.
    calls = trace_calls(
        step for step in (*run.own, *run.delegated) if step.kind != "chain" or step is run.wrapper
    )
    models = [step for step in speakers if step.kind == "model"]
    handoffs = _handoffs(calls, models)
    calls = working_calls(call for call in calls if id(call) not in handoffs)
    prompt, error = run.prompt(), _error(run, models)
    reply, unfinished = _why_unfinished(run, models, prompt, error)
    if unfinished in (ENDED_ON_TOOL_CALL, AWAITING_APPROVAL):
        is_over = run.wrapper is not None and error is None
        _mark_unmade(calls, _called_by(models[-1]) if is_over and models else set())
    # Only a model's own messages can show that it called nothing.
    tools_known = bool(calls) or any(has_content(step.outputs) for step in models)
    checks = [step.verified for step in run.own if step.verified is not None]
    return Interaction(
        prompt=prompt,
        response=reply,
        id=first.trace_id if number == 1 else f"{first.trace_id}-{number}",
        agent=(models[-1].agent if handoffs else "") or _agent(run),
        task_id=_first_of(step.task_id for step in run.own),
        model=_first_of(step.model for step in (*reversed(models), *run.own)),
        context={"error": error} if error else {},
        tools=tuple(call.tool_call() for call in calls) if tools_known else None,
        trace_id=first.trace_id,
        conversation_id=_first_of(step.conversation_id for step in run.own),
        timestamp=moment(max(first.start, models[0].start if number > 1 and models else 0)),
        unfinished=unfinished,
        project=_first_of(step.project for step in run.own),
        verified=checks[-1] if checks else None,
        usage=turn_usage([*run.own, *run.delegated], parents),
    )


def _handoffs(calls: list[PairedCall], models: list[Step]) -> set[int]:
    """The `id` of each call that passed the conversation on."""
    found = {id(call) for call in calls if only_routes(call)} if models else set()
    for before, after in pairwise(models):
        if before.agent and after.agent and before.agent != after.agent:
            made = _called_by(before)
            last_made = (call for call in calls if call.name in made)
            found |= {id(call) for call in last_made if passes_to(call, after.agent)}
    return found


def _error(run: TurnSteps, models: list[Step]) -> str | None:
    """Of the run, its last model call, or the agent that was the last to begin."""
    agents = [step for step in run.own if step.kind == "agent"]
    steps = (run.wrapper, *models[-1:], *agents[-1:], *run.halts[-1:])
    return next((step.error for step in steps if step and step.error is not None), None)


def _why_unfinished(run: TurnSteps, models: list[Step], prompt: str, error: str | None) -> Ending:
    found = run.ending()
    if any(step.halt == found.unfinished for step in run.halts):
        return found
    model_failed = bool(models) and models[-1].error is not None
    if (error is not None and found.unfinished == NO_REPLY) or (model_failed and found.unfinished):
        return found._replace(unfinished=PROVIDER_ERROR)
    if found.reply or prompt or any(has_content(step.outputs) for step in run.speakers()):
        return found
    return found._replace(unfinished=CONTENT_NOT_CAPTURED)


def _called_by(model: Step) -> set[str]:
    return {event.name for event in model.outputs if event.kind == "called"}


def _mark_unmade(calls: list[PairedCall], ended_on: set[str]) -> None:
    """`ended_on` names the last calls of a run that is over.

    One that waits for approval may have a span all the same, with its arguments and no outcome.
    """
    for call in calls:
        result = call.result
        has_no_outcome = result is not None and result.value is None and result.failed is None
        if call.name in ended_on and has_no_outcome and call.arguments is not None:
            call.result = None
        call.skipped = call.result is None


def _agent(run: TurnSteps) -> str | None:
    # A span's name is often only its framework's class, so it comes last.
    span_names = [step.name for step in run.own if step.kind == "agent"]
    return _first_of(
        [step.agent for step in run.own] + [step.service for step in run.own] + span_names
    )


def _first_of(names: Iterable[str]) -> str | None:
    return next(filter(None, names), None)
