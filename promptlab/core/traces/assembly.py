"""From the steps of one trace to its interactions: one for each user turn.

It works on whatever has arrived, so the result for part of a trace is simply replaced when more
comes.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from promptlab.core.audit.interaction import (
    ENDED_ON_TOOL_CALL,
    Interaction,
)
from promptlab.core.audit.reasons import AWAITING_APPROVAL
from promptlab.core.traces.coding_agents import with_events
from promptlab.core.traces.steps import TOOLS, Step
from promptlab.core.traces.turn_interaction import turn_interaction
from promptlab.core.traces.turn_steps import TurnSteps, has_content, prompt_of, prompts_of
from promptlab.core.traces.turns import ending


def interactions(steps: Sequence[Step]) -> list[Interaction]:
    """`steps` come from `steps.merged`. The first turn's id is the trace's."""
    runs: list[TurnSteps] = []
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
    return [turn_interaction(run, number, parents) for number, run in enumerate(whole, 1)]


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
                outputs=span.outputs if has_content(span.outputs) else [*outputs, *span.outputs],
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


def _outermost_runs(steps: list[Step]) -> Iterable[TurnSteps]:
    known = {step.span_id for step in steps}
    children: defaultdict[str, list[Step]] = defaultdict(list)
    for step in steps:
        children[step.parent_id if step.parent_id in known else ""].append(step)
    orphans = [step for step in children[""] if step.parent_id and step.kind != "agent"]
    # Pieces whose parents have not arrived are taken for one run until they do.
    loose = TurnSteps() if len(orphans) > 1 else None
    runs: dict[int, TurnSteps] = {}
    places: dict[str, tuple[TurnSteps, bool, str]] = {}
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
            run = run or TurnSteps(step if step.kind in ("agent", "chain") else None)
            agent = step.agent or agent
            places[step.span_id] = run, bool(in_tool), agent
        stack += [(child, run, tool or in_tool, agent) for child in children[step.span_id]]
    for step in steps:
        if step.span_id in places:
            run, delegated, agent = places[step.span_id]
            run.add(step, agent, delegated=delegated)
            runs.setdefault(id(run), run)
    return runs.values()


def _split(run: TurnSteps) -> Iterator[TurnSteps]:
    """A span with no prompt of its own may be a whole session.

    Its next turn starts where the history grows.
    """
    if run.wrapper and prompt_of(run.wrapper):
        yield run
        return
    starts, prompt = [], ""
    for step in run.speakers():
        prompts = prompts_of(step)
        if prompts and (not prompt or (prompts[-1] != prompt and prompts[-2:-1] == [prompt])):
            starts.append(step.start)
            prompt = prompts[-1]
    if len(starts) < 2:
        yield run
        return
    by_start = attrgetter("start")
    for begin, end in zip([-1, *starts[1:]], [*starts[1:], float("inf")], strict=True):
        own, delegated, halts = (
            part[bisect_left(part, begin, key=by_start) : bisect_left(part, end, key=by_start)]
            for part in (run.own, run.delegated, run.halts)
        )
        session = [run.wrapper._replace(outputs=(), error=None, usage=None)] if run.wrapper else []
        yield TurnSteps(
            None, session + [step for step in own if step is not run.wrapper], delegated, halts
        )


def _join(runs: list[TurnSteps], run: TurnSteps) -> None:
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


def _goes_on(last: TurnSteps, run: TurnSteps) -> bool:
    if not last.is_turn() or not run.is_turn():
        return True
    why = last.ending().unfinished
    waits = why in (ENDED_ON_TOOL_CALL, AWAITING_APPROVAL)
    left_open = waits if last.wrapper and run.wrapper else bool(why)
    return left_open and run.prompt() in ("", last.prompt())
