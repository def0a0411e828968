"""Making what an agent recorded fit to store: no secrets, and nothing that a database refuses."""

import math
from collections.abc import Collection
from typing import Any

from promptlab.core.audit.interaction import Interaction, ToolCall
from promptlab.core.secrets import MOST_KNOWN, mask, mask_member, mask_named_value, secrets_in
from promptlab.core.text import storable
from promptlab.core.traces.events import Event
from promptlab.core.traces.steps import Step
from promptlab.core.traces.values import digest

MAX_LABEL = 200
_MAX_DEPTH = 40


class Masker:
    """Remembers its results, since a trace repeats each message in several spans.

    Use one for each batch.
    """

    def __init__(self, known: Collection[str] = ()) -> None:
        self._known = known
        self._done: dict[str, str] = {"": ""}
        self._of_trace: dict[str, Masker] = {}

    def text(self, text: str) -> str:
        clean = self._done.get(text)
        if clean is None:
            is_storable = text.isascii() and "\0" not in text
            clean = mask(text if is_storable else storable(text), self._known)
            self._done[text] = clean
            self._done[clean] = clean
        return clean

    def value(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if value is None or depth > _MAX_DEPTH:
            return None if value is None else "…"
        if isinstance(value, dict):
            members = {
                self.text(str(key)): mask_member(key, self.value(item, depth + 1))
                for key, item in value.items()
            }
            return mask_named_value(members)
        if isinstance(value, list | tuple):
            return [self.value(item, depth + 1) for item in value]
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    def interaction(self, found: Interaction) -> Interaction:
        """A secret that one part names is also masked where another only repeats it."""
        masked = self._interaction(found)
        if _content(masked) == _content(found):
            return masked
        calls = [tool.to_dict() for tool in found.tools or ()]
        known = secrets_in(found.prompt, found.response, found.context, calls)
        return Masker(known)._interaction(masked) if known else masked

    def _interaction(self, found: Interaction) -> Interaction:
        return Interaction(
            prompt=self.text(found.prompt),
            response=self.text(found.response),
            id=identifier(found.id) or None,
            agent=identifier(found.agent) or None,
            task_id=identifier(found.task_id) or None,
            model=identifier(found.model) or None,
            context=self.value(found.context),
            tools=None if found.tools is None else tuple(map(self._tool, found.tools)),
            trace_id=identifier(found.trace_id) or None,
            conversation_id=identifier(found.conversation_id) or None,
            timestamp=found.timestamp,
            unfinished=found.unfinished and self.text(found.unfinished),
            project=identifier(found.project) or None,
            verified=found.verified,
            usage=found.usage,
            reopened=found.reopened,
        )

    def _tool(self, tool: ToolCall) -> ToolCall:
        result, error, arguments = map(self.value, (tool.result, tool.error, tool.arguments))
        name = identifier(self.text(tool.name))
        return ToolCall(
            name, tool.status, result, tool.duration_ms, error, arguments, tool.inferred
        )

    def step(self, step: Step) -> Step:
        """A secret that one step names is also masked in the later steps of its trace."""
        masked, wary = self._step(step), self._of_trace.get(step.trace_id)
        if masked is not step:
            said = [(event.text, event.value) for event in (*step.inputs, *step.outputs)]
            earlier = wary._known if wary else ()
            known = list(dict.fromkeys([*secrets_in(said, step.error), *earlier]))[:MOST_KNOWN]
            if not set(known).issubset(earlier):
                wary = self._of_trace[step.trace_id] = Masker(known)
        return wary._step(masked) if wary else masked

    def _step(self, step: Step) -> Step:
        if not step.inputs and not step.outputs and not step.error:
            return step
        inputs, outputs = list(map(self._event, step.inputs)), list(map(self._event, step.outputs))
        error = self.value(step.error)
        if inputs == step.inputs and outputs == step.outputs and error == step.error:
            return step
        return step._replace(inputs=inputs, outputs=outputs, error=error)

    def _event(self, event: Event) -> Event:
        text = self.text(event.text)
        value = None if event.value is None else self.value(event.value)
        if text == event.text and value == event.value:
            return event
        return event._replace(text=text, value=value)


def _content(found: Interaction) -> tuple[object, ...]:
    return found.prompt, found.response, found.context, found.tools


def identifier(text: str | None) -> str:
    """A name or an id that fits its column. Two long ones that differ stay different."""
    if not text:
        return ""
    text = (text if text.isascii() and "\0" not in text else storable(text)).strip()
    return text if len(text) <= MAX_LABEL else f"{text[: MAX_LABEL - 13]}…{digest(text)[:12]}"
