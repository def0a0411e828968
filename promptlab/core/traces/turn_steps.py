"""The steps of one turn of a trace: what was asked in them, and how they end."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from promptlab.core.audit.interaction import (
    ENDED_ON_TOOL_CALL,
    NO_REPLY,
)
from promptlab.core.audit.reasons import AWAITING_APPROVAL
from promptlab.core.traces.coding_agents import HIDDEN_REPLY
from promptlab.core.traces.events import Event
from promptlab.core.traces.steps import TOOLS, Step
from promptlab.core.traces.turns import Ending, ending

_SPEAKERS = ("agent", "model")


@dataclass
class TurnSteps:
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
        return [step for step in self.own if step.kind in _SPEAKERS]

    def is_turn(self) -> bool:
        """Tools or chains alone belong to another run, unless a chain answers or is halted."""
        has_speaker = any(step.kind in _SPEAKERS for step in self.own)
        return has_speaker or bool(self.prompt() and (self.halts or self.ending().reply))

    def prompt(self) -> str:
        steps = [self.wrapper] if self.wrapper else []
        speakers = (step for step in self.own if step.kind in _SPEAKERS)
        return next(filter(None, map(prompt_of, itertools.chain(steps, speakers))), "")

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
        models = (step for step in reversed(self.own) if step.kind == "model")
        model = next((step for step in models if has_content(step.outputs)), None)
        last = ending(model.outputs) if model else Ending("", NO_REPLY)
        since = model.end if model else 0
        agents = [
            step for step in self.own if step.kind == "agent" and step.outputs and step.end >= since
        ]
        last_agent = sorted(agents, key=lambda step: step.end)[-1:]
        for step in filter(None, (self.wrapper, *last_agent)):
            found = ending(step.outputs)
            if found.unfinished == AWAITING_APPROVAL:
                return last._replace(unfinished=AWAITING_APPROVAL)
            if found.reply:
                model_said_it = last.reply == found.reply and last.unfinished != ENDED_ON_TOOL_CALL
                return last if model_said_it else found
        return last


def prompts_of(step: Step) -> list[str]:
    return [event.text for event in step.inputs if event.kind == "asked"]


def prompt_of(step: Step) -> str:
    return "".join(prompts_of(step)[-1:])


def has_content(events: Sequence[Event]) -> bool:
    return any(event.kind != "stopped" or event == HIDDEN_REPLY for event in events)
