"""One message, or one whole model response, as events.

OpenAI chat and Responses, Anthropic, OpenTelemetry GenAI, Gemini and LangChain differ only in their
keys, and traces mix them freely, so one reader takes them all.
"""

from typing import Any

from promptlab.core.audit.interaction import PROVIDER_ERROR
from promptlab.core.traces.events import Event, returned, stopped
from promptlab.core.traces.parts import read_content, result_value, tool_call
from promptlab.core.traces.responses import is_tool_item, read_tool_item
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    dig,
    first,
    label,
    objects,
    parsed,
)

COMMENTARY = "commentary"
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(
        ("assistant", "ai", "model", "agent", "gpt", "bot", "aimessagechunk"), "assistant"
    ),
    **dict.fromkeys(("tool", "function", "tool-response", "ipython"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}


def role_of(message: Object) -> str:
    """`user`, `assistant`, `tool`, `system`, or nothing."""
    return _ROLES.get(
        label(message, "role", "from", "type").strip().lower().removeprefix("messagerole."), ""
    )


def is_message(value: Any) -> bool:
    message = unwrapped(as_object(value))
    has_content = "role" in message or "content" in message or "value" in message
    return (has_content and bool(role_of(message))) or is_tool_item(message)


def read_messages(messages: Any, role: str = "") -> list[Event]:
    return [event for message in objects(messages) for event in read_message(message, role)]


def read_message(message: Object, role: str = "") -> list[Event]:
    """`role` is for a message that does not name its own."""
    message = unwrapped(message)
    if "role" not in message:
        if is_tool_item(message):
            return read_tool_item(message)
        if message.get("type") == "reasoning":
            return []
    role = role_of(message) or role
    content = first(message, "parts", "content", "text", "value")
    if role in ("assistant", "tool") and (calls := _calls_as_content(content)):
        return calls + stopped(message.get("finish_reason"))
    if role == "assistant":
        return _from_assistant(message, content)
    if role == "tool":
        return _from_tool(message, content)
    if role != "user":
        return []
    events = read_content(content, from_user=True)
    # Text that travels with tool results comes from the harness, and does not start a turn.
    return [event for event in events if event.kind == "returned"] or events


def read_response(response: Any) -> list[Event]:
    """What a provider's API returned."""
    if isinstance(response, str):
        return read_content(response, from_user=False)
    if isinstance(response, list):
        return read_messages(response, "assistant")
    body = as_object(response)
    if choices := objects(first(body, "choices", "candidates")):
        choice = choices[0]
        message = as_object(first(choice, "message", "content")) or choice
        return read_message(message, "assistant") + stopped(
            first(choice, "finish_reason", "finishReason")
        )
    if "output" in body:
        events = read_response(dig(body, "output", "message") or body["output"])
        events += stopped(dig(body, "incomplete_details", "reason") or body.get("status"))
    elif isinstance(body.get("content"), dict):
        events = read_message(body["content"], "assistant") + stopped(body.get("finish_reason"))
    else:
        events = read_message(as_object(body.get("message")) or body, "assistant")
    return [*events, Event("stopped", PROVIDER_ERROR)] if body.get("error") else events


def unwrapped(message: Object) -> Object:
    """LangChain keeps a message's fields under `kwargs` or `data`."""
    if "role" in message or not (fields := as_object(first(message, "kwargs", "data"))):
        return message
    class_name = str(as_list(message.get("id"))[-1]) if as_list(message.get("id")) else ""
    return {"type": class_name.removesuffix("Message") or message.get("type"), **fields}


def _calls_as_content(content: Any) -> list[Event]:
    """Koog writes a model's calls in place of its words, and replays them as a tool's words."""
    may_be_json = isinstance(content, str) and '"function"' in content[:100]
    items = objects(parsed(content) if may_be_json else content)
    are_calls = all(item.get("id") and dig(item, "function", "arguments") for item in items)
    return list(map(tool_call, items)) if are_calls else []


def _from_assistant(message: Object, content: Any) -> list[Event]:
    events = read_content(content or message.get("refusal"), from_user=False)
    if message.get("phase") == COMMENTARY:
        events = [
            event._replace(name=COMMENTARY) if event.kind == "said" else event for event in events
        ]
    if calls := first(message, "tool_calls", "toolCalls") or message.get("function_call"):
        in_content = {event.call_id for event in events if event.call_id}
        events += [
            call
            for call in map(tool_call, objects(calls) or objects([calls]))
            if call.call_id not in in_content
        ]
    return events + stopped(first(message, "finish_reason", "stop_reason", "status"))


def _from_tool(message: Object, content: Any) -> list[Event]:
    if isinstance(content, list):
        results = [
            event for event in read_content(content, from_user=True) if event.kind == "returned"
        ]
        if results:
            return results
    listed = as_list(message.get("tool_call_ids"))
    call_id = (
        str(listed[0]) if listed else label(message, "tool_call_id", "toolCallId", "call_id", "id")
    )
    failed = True if message.get("status") == "error" or message.get("is_error") is True else None
    return [
        returned(
            call_id, result_value(content), name=label(message, "name", "tool_name"), failed=failed
        )
    ]
