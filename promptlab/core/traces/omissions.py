"""What a message holds that its reader passes over, so that it can be named."""

import re
from collections.abc import Iterator
from typing import Any

from promptlab.core.traces.messages import read_message, role_of, unwrapped
from promptlab.core.traces.parts import read_content
from promptlab.core.traces.responses import is_tool_item
from promptlab.core.traces.values import Object, as_list, as_object, first, label, objects

# Clients keep inventing names for a call, but each has one of these words in it.
_CALL_FIELD = re.compile(r"(?i)(?:\w+_)?(?:tool|function)_?(?:call|use|invocation|request)s?")
_CALL_PART = re.compile(r"(?i)tool(?!_reference)|function|call$|executable_?code")


def unknown_role(role: str) -> str:
    fault = f"has the role {role[:40]!r}" if role else "has no role"
    return f"A message {fault}, so it was left out. The roles are user, assistant, tool and system."


def unread_call(form: str) -> str:
    return f"A tool call in {form[:40]!r} was left out: promptlab does not read that form."


def in_message(value: Any) -> Iterator[str]:
    if not isinstance(value, dict):
        yield unknown_role("")
        return
    message = unwrapped(value)
    if is_tool_item(message):
        return
    if not role_of(message):
        yield from _in_stranger(message)
        return
    for part in objects(first(message, "parts", "content")):
        form = label(part, "type") or next(iter(part), "")
        if _CALL_PART.search(form) and not read_content([part], from_user=False):
            yield unread_call(form)
    if message.get("invalid_tool_calls"):
        yield unread_call("invalid_tool_calls")
    elif role_of(message) != "tool":
        yield from _in_fields(message)


def _in_stranger(message: Object) -> Iterator[str]:
    """An item with a type and no words, such as a model's reasoning, is no message."""
    role, kind = label(message, "role", "from", "speaker", "sender"), label(message, "type")
    has_words = bool(first(message, "parts", "content", "text", "value", "message"))
    if not role and _CALL_PART.search(kind) and kind != "mcp_list_tools":
        yield unread_call(kind)
    elif role or (has_words and kind != "reasoning"):
        yield unknown_role(role or kind)


def _in_fields(message: Object) -> Iterator[str]:
    fields = as_object(message.get("additional_kwargs")) | message
    for key, value in fields.items():
        if not _CALL_FIELD.fullmatch(key) or not isinstance(value, list | dict | str):
            continue
        written = len(as_list(value)) or bool(value and value != "[]")
        if written > sum(event.kind == "called" for event in read_message(message)):
            yield unread_call(key)
