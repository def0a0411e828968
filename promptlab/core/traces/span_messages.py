"""The messages in a value that a span holds: a list of them, or a framework's own object."""

import ast
import re
from typing import Any

from promptlab.core.audit.interaction import CUT_OFF
from promptlab.core.text import storable
from promptlab.core.traces.events import Event, stopped
from promptlab.core.traces.messages import is_message, read_message, read_response
from promptlab.core.traces.parts import is_part
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    as_text,
    dig,
    first,
    objects,
    parsed,
)

_PROMPT_FIELDS = (
    "messages",
    "contents",
    "new_message",
    "input",
    "inputs",
    "query",
    "question",
    "task",
    "prompt",
    "prompts",
    "user_input",
    "user_prompt",
    "user_msg",
    "message",
    "text",
    "args",
    "kwargs",
)
_REPLY_FIELDS = (
    "answer",
    "final_answer",
    "final_output",
    "output",
    "outputs",
    "response",
    "result",
    "generation",
    "raw",
    "messages",
    "message",
    "content",
    "text",
)
_MESSAGE_LIST = re.compile(r'(?:\{\s*"messages":\s*\[?)?\[\s*\{\s*"(?:role|parts|content|type|lc)"')
_MESSAGE_KEYS = {"role", "parts", "content", "tool_calls", "type"}
MAX_DEPTH = 6


def messages_in(value: Any, role: str) -> list[Event]:
    """`value` is a list of messages, perhaps as JSON or a repr; or plain text from `role`."""
    if not value:
        return []
    found = _literal(parsed(value))
    if isinstance(found, str) and _MESSAGE_LIST.match(found):
        return _truncated(found, role)
    found = as_object(found).get("messages") or found
    messages = [found] if isinstance(found, dict) and is_message(found) else objects(found)
    if all(map(_MESSAGE_KEYS.isdisjoint, messages)):
        return read_message(
            {"content": value if isinstance(value, str | list) else as_text(value)}, role
        )
    return [event for message in messages for event in read_message(_unpacked(message), role)]


def _truncated(text: str, role: str) -> list[Event]:
    """An SDK's limit on the length of attributes cuts the JSON short."""
    from pydantic_core import from_json

    try:
        found = from_json(storable(text), allow_partial="trailing-strings")
    except ValueError:
        return []
    if isinstance(found, dict):
        found = as_list(found.get("messages"))
        found = next((batch for batch in found if isinstance(batch, list)), found)
    messages = objects(found)
    events = [event for message in messages for event in read_message(_unpacked(message), role)]
    # What was answered is history, and this turn lies somewhere beyond the cut.
    prompts = prompt_places(events)
    if role == "assistant":
        return [] if prompts else [*events, Event("stopped", CUT_OFF)]
    is_history = len(prompts) > 1 or (bool(events) and events[-1].kind == "said")
    return [] if is_history else events


def _literal(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("[{'") and len(value) < 1_000_000:
        try:
            return parsed(as_text(ast.literal_eval(value)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    return value


def _unpacked(message: Object) -> Object:
    """Attributes hold only text, so a message's parts and calls are often JSON inside it."""
    if "parts" in message:
        return message
    content = message.get("content")
    if isinstance(content, dict) and len(content) == 1:
        content = first(content, "content", "message") or content
    if content is None and "tool_calls" not in message:
        return message
    parts = parsed(content)
    content = parts if isinstance(parts, list) and parts and all(map(is_part, parts)) else content
    return {**message, "content": content, "tool_calls": parsed(message.get("tool_calls"))}


def prompt_in(value: Any, depth: int) -> list[Event]:
    """The request inside whatever a framework passed to its agent."""
    found = parsed(value)
    if isinstance(found, str):
        # A graph that resumes is given a command or nothing, and its model still has the prompt.
        resumes = found == "null" or found.startswith("Command(")
        return [] if resumes else messages_in(found, "user")
    if not found or depth > MAX_DEPTH:
        return []
    if isinstance(found, list):
        if len(found) == 2 and found[0] in ("user", "human"):
            return prompt_in(found[1], depth + 1)
        if any(map(is_message, found)):
            return messages_in(found, "user")
        return prompt_in(found[-1], depth + 1) if found else []
    if is_message(found):
        return messages_in([found], "user")
    fields = as_object(found)
    for key in _PROMPT_FIELDS:
        if events := prompt_in(fields.get(key), depth + 1):
            return events
    return []


def is_cut_json(found: Any) -> bool:
    return isinstance(found, str) and _MESSAGE_LIST.match(found) is not None


def _generation(generations: Any) -> list[Event]:
    """LangChain's result: for each prompt, a list of choices."""
    choices = objects(next(iter(as_list(generations)), None))
    if not choices:
        return []
    message = as_object(choices[0].get("message")) or {"content": choices[0].get("text")}
    reason = dig(choices[0], "generation_info", "finish_reason")
    return read_message(message, "assistant") + stopped(reason)


def reply_in(found: Any, depth: int) -> list[Event]:
    if isinstance(found, str):
        return _truncated(found, "assistant") if is_cut_json(found) else read_response(found)
    if isinstance(found, list):
        return messages_in(found, "assistant") if any(map(is_message, found)) else []
    fields = as_object(found)
    if (
        is_message(fields)
        or fields.keys() & {"choices", "candidates"}
        or "parts" in as_object(fields.get("content"))
    ):
        return read_response(fields)
    if "generations" in fields:
        return _generation(fields["generations"])
    if depth >= MAX_DEPTH or not fields:
        return []
    for key in _REPLY_FIELDS:
        if events := reply_in(fields.get(key), depth + 1):
            return events
    return []


def prompt_places(events: list[Event]) -> list[int]:
    # Agents that think in text get their tools' results back as user messages.
    return [
        at
        for at, event in enumerate(events)
        if event.kind == "asked" and not event.text.startswith("Observation:")
    ]
