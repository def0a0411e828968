"""Cutting a conversation's events into user turns, each of which becomes an interaction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from promptlab.core.audit.complaints import complains
from promptlab.core.audit.interaction import ENDED_ON_TOOL_CALL, NO_REPLY, Interaction
from promptlab.core.audit.usage import Usage, total_of
from promptlab.core.traces.calls import PairedCall, pair
from promptlab.core.traces.events import Event
from promptlab.core.traces.handoffs import only_routes
from promptlab.core.traces.ids import turn_id
from promptlab.core.traces.messages import COMMENTARY
from promptlab.core.traces.values import as_object, as_text, digest, first

# Tools with which an agent hands in its answer. A turn that ends on one is finished.
_ANSWER_TOOLS = {
    "final_answer",
    "final_result",
    "finish",
    "submit",
    "attempt_completion",
    "mark_task_complete",
}
_ANSWER_TOOLS |= {"task_complete", "task_done", "done", "StructuredOutput"}


class Ending(NamedTuple):
    reply: str
    unfinished: str | None


def ending(events: Sequence[Event]) -> Ending:
    """The last thing that the agent said, and why it is not a final reply if it is not."""
    reply, fresh, why = "", False, NO_REPLY
    for event in events:
        if event.kind == "said":
            if event.name != COMMENTARY or why:
                reply, fresh = event.text, True
                why = NO_REPLY if event.name == COMMENTARY else ""
        elif event.kind == "called" and event.name in _ANSWER_TOOLS:
            handed_in = _answer(event)
            spoken = fresh and not event.name.startswith("final_")
            if handed_in and not spoken:
                reply = handed_in
            why = "answered"
        elif event.kind == "called":
            fresh, why = False, ENDED_ON_TOOL_CALL
        elif event.kind == "stopped" and (why, event.text) != ("answered", ENDED_ON_TOOL_CALL):
            why = event.text
    if why not in ("", "answered"):
        return Ending(reply, why)
    return Ending(reply, None if reply else NO_REPLY)


def working_calls(calls: Iterable[PairedCall]) -> list[PairedCall]:
    """Without those that only carry the reply or pass the conversation on.

    They would pass for tools that gave data.
    """
    return [
        call
        for call in calls
        if call.name not in ("final_answer", "final_result") and not only_routes(call)
    ]


def _answer(call: Event) -> str:
    fields = as_object(call.value)
    text = first(fields, "message", "answer", "result", "response", "text", "summary")
    return as_text((call.value or None) if text is None else text)


@dataclass
class Turn:
    """A user's message, and what the agent has done about it so far."""

    prompt: str
    id: str = ""  # where the source gives the turn an identity of its own
    model: str = ""
    timestamp: datetime | None = None
    events: list[Event] = field(default_factory=list)
    calls: dict[str | int, Usage] = field(default_factory=dict)  # to the model, by message
    total: Usage | None = None  # where the source sums the turn up itself
    later_messages: list[str] = field(default_factory=list)  # typed while the agent worked

    def interaction(self, agent: str, conversation_id: str) -> Interaction:
        reply, unfinished = ending(self.events)
        calls = pair(self.events)
        for call in reversed(calls if unfinished else []):
            if call.result:
                break
            call.skipped = True
        return Interaction(
            prompt="\n\n".join([self.prompt, *self.later_messages]),
            response=reply,
            id=self.id,
            agent=agent or None,
            model=self.model or None,
            tools=tuple(call.tool_call() for call in working_calls(calls)),
            conversation_id=conversation_id or None,
            timestamp=self.timestamp,
            unfinished=unfinished,
            usage=self.total or total_of(self.calls.values()),
        )


class Conversation:
    """Takes events as they are read, and gives out each turn once the next one begins."""

    def __init__(
        self, *, agent: str = "", model: str = "", conversation_id: str = "", seed: object = None
    ) -> None:
        self.agent, self.model, self.conversation_id = agent, model, conversation_id
        self.turn: Turn | None = None
        self._history = digest(agent, conversation_id, seed)
        self._before_any_prompt: Turn | None = Turn("")

    def add(
        self, events: Iterable[Event], when: datetime | None = None, own_id: str = ""
    ) -> Iterator[Interaction]:
        for event in events:
            if event.kind != "asked":
                if turn := self.turn or self._before_any_prompt:
                    turn.events.append(event)
                    turn.model, turn.timestamp = self.model, turn.timestamp or when
            elif self.turn and not self.turn.events:
                self.turn.prompt += f"\n\n{event.text}"
            else:
                reopened = self.turn is not None and complains(event.text)
                yield from (replace(turn, reopened=reopened) for turn in self.end_turn())
                self._before_any_prompt = None
                self.turn = Turn(event.text, own_id, self.model, when)

    def count_call(self, usage: Usage | None, message_id: str = "") -> None:
        """A streamed message is written several times, and its fullest count stands."""
        turn = self.turn or self._before_any_prompt
        if turn and usage:
            key = message_id or len(turn.calls)
            if usage.tokens >= turn.calls.get(key, usage).tokens:
                turn.calls[key] = usage

    def count_turn(self, usage: Usage | None) -> None:
        """The source's own sum, which takes the place of the calls."""
        turn = self.turn or self._before_any_prompt
        if turn and usage:
            turn.total = usage

    def end_turn(self) -> Iterator[Interaction]:
        turn, self.turn = self.turn, None
        if turn:
            still_open = ending(turn.events).unfinished in (NO_REPLY, ENDED_ON_TOOL_CALL)
            marks = [
                (event.text, event.call_id, event.name)
                for event in turn.events
                if event.kind != "stopped"
            ]
            stem = digest(self._history, turn.prompt)
            self._history = digest(stem, marks)
            turn.id = turn.id or turn_id(stem, marks, still_open=still_open)
            yield turn.interaction(self.agent, self.conversation_id)

    def close(self) -> Iterator[Interaction]:
        # A greeting before the first prompt is no turn,
        # but a record that lacks its prompt is still worth reading.
        if self._before_any_prompt and self._before_any_prompt.events:
            self.turn, self._before_any_prompt = self._before_any_prompt, None
        yield from self.end_turn()
