"""From the steps of one trace to its interactions: one for each user turn.

It works on whatever has arrived, so the result for part of a trace is simply replaced when more
comes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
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
from promptlab.core.traces.coding_agents import HIDDEN_REPLY, with_events
from promptlab.core.traces.events import Event
from promptlab.core.traces.handoffs import only_routes, passes_to
from promptlab.core.traces.span_usage import turn_usage
from promptlab.core.traces.steps import TOOLS, Step
from promptlab.core.traces.trace_calls import trace_calls
from promptlab.core.traces.turns import Ending, ending, working_calls
from promptlab.core.traces.values import moment


@dataclass
class _TurnSteps:
    """The steps of one turn, in order of starting."""

    wrapper: Step | None = None  # the agent or chain around all the others
    own: list[Step] = field(default_factory=list)
    delegated: list[Step] = field(default_factory=list)  # inside a tool, such as a subagent
    halts: list[Step] = field(default_factory=list)  # a pause, or a guardrail that tripped

    def add(self, step: Step, agent: str, *, delegated: bool) -> None:
        """`agent` is the nearest one around the step."""
        if step.kind == "model" and step.agent != agent:
            step = step._replace(agent=agent)
        (self.delegated if delegated else self.own).append(step)
        # A pause holds up the whole run, while a subagent's guardrail only fails its tool.
        is_inner = delegated or step.kind in TOOLS
        if step.halt == AWAITING_APPROVAL or (step.halt and not is_inner):
            self.halts.append(step)

    def speakers(self) -> list[Step]:
        return [step for step in self.own if step.kind in ("agent", "model")]

    def is_turn(self) -> bool:
        """Tools or chains alone belong to another run, unless a chain holds a whole exchange."""
        return bool(self.speakers() or (self.prompt() and self.ending().reply))

    def prompt(self) -> str:
        steps = [self.wrapper] if self.wrapper else []
        return next(filter(None, map(_prompt, steps + self.speakers())), "")

    def ending(self) -> Ending:
        last_word = self._last_word()
        for step in self.halts:
            went_on = any(other.start >= step.end for other in self.own if other.kind == "model")
            if not went_on:
                return last_word._replace(unfinished=step.halt)
        return last_word

    def _last_word(self) -> Ending:
        """The wrapper's reply, or else that of the last agent or model to speak."""
        # By start, since a model's span may stay open around the agent that it hands over to.
        models = [step for step in self.own if step.kind == "model" and _has_content(step.outputs)]
        last = ending(models[-1].outputs) if models else Ending("", NO_REPLY)
        since = models[-1].end if models else 0
        agents = [
            step for step in self.own if step.kind == "agent" and step.outputs and step.end >= since
        ]
        last_agent = sorted(agents, key=lambda step: step.end)[-1:]
        for step in filter(None, (self.wrapper, *last_agent)):
            found = ending(step.outputs)
            if found.reply:
                model_said_it = last.reply == found.reply and last.unfinished != ENDED_ON_TOOL_CALL
                return last if model_said_it else found
        return last


def interactions(steps: Sequence[Step]) -> list[Interaction]:
    """`steps` come from `steps.merged`. The first turn's id is the trace's."""
    runs: list[_TurnSteps] = []
    spans = _with_logs(with_events(steps))
    for run in _outermost_runs(spans):
        for turn in _split(run):
            _join(runs, turn)
    whole = [run for run in runs if run.is_turn()]
    # A gateway's bare span around an agent, cut off from it by a span that was never exported, is
    # no second turn.
    whole = [
        run for run in whole if len(run.own) > 1 or run.own[0].kind == "model" or run.prompt()
    ] or whole
    parents = {step.span_id: step.parent_id for step in spans}
    return [_interaction(run, number, parents) for number, run in enumerate(whole, 1)]


def _with_logs(steps: Sequence[Step]) -> list[Step]:
    spans = {step.span_id: step for step in steps if step.kind != "log"}
    logs: defaultdict[str, list[Step]] = defaultdict(list)
    for step in steps:
        if step.kind == "log":
            logs[step.span_id].append(step)
    for span_id, records in logs.items():
        inputs = [event for record in records for event in record.inputs]
        outputs = [event for record in records for event in record.outputs]
        span = spans.get(span_id) or records[0]._replace(inputs=(), outputs=(), end=records[-1].end)
        if span.kind in TOOLS:
            if outputs and span.outputs and span.outputs[0].value is None:
                spans[span_id] = span._replace(
                    outputs=[span.outputs[0]._replace(value=outputs[0].text or outputs[0].value)]
                )
        elif span.kind != "aside":
            spans[span_id] = span._replace(
                kind="model" if span.kind in ("log", "other") else span.kind,
                inputs=span.inputs or inputs,
                outputs=span.outputs if _has_content(span.outputs) else [*outputs, *span.outputs],
            )
    return sorted(spans.values(), key=lambda step: (step.start, -step.end))


def _tool_name(step: Step) -> str:
    if step.kind == "retriever":
        return "retriever"
    return step.inputs[0].name if step.kind == "tool" and step.inputs else ""


def _helpers(agent: Step, children: dict[str, list[Step]]) -> set[str]:
    """The agents that run inside one which gives its own answer, as a guardrail's checker does."""
    inner = [step for step in children[agent.span_id] if step.kind == "agent"]
    models = [step for step in children[agent.span_id] if step.kind == "model"]
    if not inner or not models or ending(models[-1].outputs).unfinished:
        return set()
    return {step.span_id for step in inner}


def _outermost_runs(steps: list[Step]) -> Iterable[_TurnSteps]:
    known = {step.span_id for step in steps}
    children: defaultdict[str, list[Step]] = defaultdict(list)
    for step in steps:
        children[step.parent_id if step.parent_id in known else ""].append(step)
    orphans = [step for step in children[""] if step.parent_id and step.kind != "agent"]
    # Pieces whose parents have not arrived are taken for one run until they do.
    loose = _TurnSteps() if len(orphans) > 1 else None
    runs: dict[int, _TurnSteps] = {}
    places: dict[str, tuple[_TurnSteps, bool, str]] = {}
    helpers = {key for step in steps if step.kind == "agent" for key in _helpers(step, children)}
    stack = [
        (step, loose if step.parent_id and step.kind != "agent" else None, "", "")
        for step in children[""]
    ]
    while stack:
        step, run, in_tool, agent = stack.pop()
        if step.kind == "aside":
            if run and step.halt and not in_tool:
                run.halts.append(step)
            continue
        if step.span_id in helpers:
            in_tool = in_tool or "helper"
        tool = _tool_name(step)
        # Two instrumentations, or a client and its server, may each record the same call.
        repeats_its_parent = bool(tool) and tool == in_tool
        if step.kind != "other" and not repeats_its_parent:
            run = run or _TurnSteps(step if step.kind in ("agent", "chain") else None)
            agent = step.agent or agent
            places[step.span_id] = run, bool(in_tool), agent
        stack += [(child, run, tool or in_tool, agent) for child in children[step.span_id]]
    for step in steps:
        if step.span_id in places:
            run, delegated, agent = places[step.span_id]
            run.add(step, agent, delegated=delegated)
            runs.setdefault(id(run), run)
    return runs.values()


def _split(run: _TurnSteps) -> Iterator[_TurnSteps]:
    """A span with no prompt of its own may be a whole session.

    Its next turn starts where the history grows.
    """
    if run.wrapper and _prompt(run.wrapper):
        yield run
        return
    starts, prompt = [], ""
    for step in run.speakers():
        prompts = _prompts(step)
        if prompts and (not prompt or (prompts[-1] != prompt and prompts[-2:-1] == [prompt])):
            starts.append(step.start)
            prompt = prompts[-1]
    if len(starts) < 2:
        yield run
        return
    for begin, end in zip([-1, *starts[1:]], [*starts[1:], float("inf")], strict=True):
        own, delegated, halts = (
            [step for step in part if begin <= step.start < end]
            for part in (run.own, run.delegated, run.halts)
        )
        session = [run.wrapper._replace(outputs=(), error=None, usage=None)] if run.wrapper else []
        yield _TurnSteps(
            None, session + [step for step in own if step is not run.wrapper], delegated, halts
        )


def _join(runs: list[_TurnSteps], run: _TurnSteps) -> None:
    """A loop of calls with no span around it, or a hand-over between agents, is one turn."""
    if not runs or not _goes_on(runs[-1], run):
        runs.append(run)
        return
    last = runs[-1]
    if not last.is_turn():
        last.wrapper = run.wrapper
    last.own += run.own
    last.delegated += run.delegated
    last.halts += run.halts


def _goes_on(last: _TurnSteps, run: _TurnSteps) -> bool:
    if not last.is_turn() or not run.is_turn():
        return True
    why = last.ending().unfinished
    waits = why in (ENDED_ON_TOOL_CALL, AWAITING_APPROVAL)
    left_open = waits if last.wrapper and run.wrapper else bool(why)
    return left_open and run.prompt() in ("", last.prompt())


def _prompts(step: Step) -> list[str]:
    return [event.text for event in step.inputs if event.kind == "asked"]


def _prompt(step: Step) -> str:
    return "".join(_prompts(step)[-1:])


def _has_content(events: Sequence[Event]) -> bool:
    return any(event.kind != "stopped" or event == HIDDEN_REPLY for event in events)


def _interaction(run: _TurnSteps, number: int, parents: dict[str, str]) -> Interaction:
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
    tools_known = bool(calls) or any(_has_content(step.outputs) for step in models)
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


def _error(run: _TurnSteps, models: list[Step]) -> str | None:
    """Of the run, its last model call, or the agent that was the last to begin."""
    agents = [step for step in run.own if step.kind == "agent"]
    steps = (run.wrapper, *models[-1:], *agents[-1:], *run.halts[-1:])
    return next((step.error for step in steps if step and step.error is not None), None)


def _why_unfinished(run: _TurnSteps, models: list[Step], prompt: str, error: str | None) -> Ending:
    found = run.ending()
    if any(step.halt == found.unfinished for step in run.halts):
        return found
    model_failed = bool(models) and models[-1].error is not None
    if (error is not None and found.unfinished == NO_REPLY) or (model_failed and found.unfinished):
        return found._replace(unfinished=PROVIDER_ERROR)
    if found.reply or prompt or any(_has_content(step.outputs) for step in run.speakers()):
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


def _agent(run: _TurnSteps) -> str | None:
    # A span's name is often only its framework's class, so it comes last.
    span_names = [step.name for step in run.own if step.kind == "agent"]
    return _first_of(
        [step.agent for step in run.own] + [step.service for step in run.own] + span_names
    )


def _first_of(names: Iterable[str]) -> str | None:
    return next(filter(None, names), None)
