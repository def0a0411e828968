"""Where each tracing convention keeps the messages that went into a span and came out of it."""

import ast
import functools
import re
from typing import Any

from promptlab.core.audit.interaction import CUT_OFF, PROVIDER_ERROR
from promptlab.core.audit.reasons import AWAITING_APPROVAL
from promptlab.core.text import storable
from promptlab.core.traces.events import Event, stopped
from promptlab.core.traces.messages import is_message, read_message, read_response
from promptlab.core.traces.parts import is_part, tool_call
from promptlab.core.traces.spans import Span
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    as_text,
    dig,
    first,
    objects,
    parsed,
    unquoted,
)

REDACTED = "__REDACTED__"

_INPUT_MESSAGES = (
    "gen_ai.input.messages",
    "ai.prompt.messages",
    "gen_ai.prompt",
    "gen_ai.request.messages",
)
_INPUT_VALUES = (
    "input.value",
    "traceloop.entity.input",
    "gcp.vertex.agent.llm_request",
    "mlflow.spanInputs",
    "ai.prompt",
    "langfuse.observation.input",
    "request_data",
    "gen_ai.input",
    "input",
    "gen_ai.prompt",
)
_OUTPUT_MESSAGES = ("gen_ai.output.messages", "gen_ai.completion")
_OUTPUT_VALUES = (
    "final_result",
    "output.value",
    "traceloop.entity.output",
    "gcp.vertex.agent.llm_response",
    "mlflow.spanOutputs",
    "ai.response.text",
    "ai.response.object",
    "langfuse.observation.output",
    "response_data",
    "gen_ai.output",
    "gen_ai.response.text",
    "output",
    "gen_ai.completion",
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
_MESSAGE_EVENT = re.compile(r"gen_ai\.(user|assistant|tool)\.message")
_INDEXED = re.compile(
    r"(llm\.input_messages|llm\.output_messages|gen_ai\.prompt|gen_ai\.completion)\.(\d{1,6})\.(.+)"
)
_WRAPPERS = ("message", "message_content", "tool_call")
_MESSAGE_LIST = re.compile(r'(?:\{\s*"messages":\s*\[?)?\[\s*\{\s*"(?:role|parts|content|type|lc)"')
_MESSAGE_KEYS = {"role", "parts", "content", "tool_calls", "type"}
_MAX_DEPTH = 6
_ATTRIBUTE_LIMIT = 128  # an SDK's default; a dump may not say that it dropped any
_INPUT_LISTS = ("llm.input_messages.", "gen_ai.prompt.")
_LISTS = (*_INPUT_LISTS, "llm.output_messages.", "gen_ai.completion.")


def read_content(span: Span, *, is_model: bool) -> tuple[list[Event], ...]:
    """The inputs and the outputs. Structured messages are preferred to a framework's own values."""
    attributes, events = span.attributes, span.events
    inputs: list[Event] = []
    outputs: list[Event] = []
    # Older pydantic-ai writes its events into one attribute.
    if inlined := first(attributes, "events", "all_messages_events"):
        events = events + [
            (as_text(event.get("event.name")), event) for event in objects(parsed(inlined))
        ]
    for name, fields in events:
        found = read_event(name, fields)
        inputs += found[0]
        outputs += found[1]
    inputs = _attribute_messages(attributes, _INPUT_MESSAGES, "user") or inputs
    outputs = _attribute_messages(attributes, _OUTPUT_MESSAGES, "assistant") or outputs
    if not inputs or not outputs:
        indexed = _indexed(attributes)
        is_cut = span.dropped_attributes or len(attributes) == _ATTRIBUTE_LIMIT
        inputs = inputs or _other_inputs(attributes, indexed, is_model=is_model, is_cut=is_cut)
        outputs = outputs or _other_outputs(attributes, indexed, is_model=is_model, is_cut=is_cut)
    if is_model:
        reasons = parsed(
            first(
                attributes,
                "gen_ai.response.finish_reasons",
                "llm.finish_reason",
                "ai.response.finishReason",
            )
        )
        outputs += stopped(next(iter(as_list(reasons)), reasons)) if reasons else []
        did_not_fail = span.error is None and "error.type" not in attributes
        if did_not_fail and outputs and outputs[0].kind != "stopped":
            # Some instrumentations write "error" where the model gave no finish reason.
            outputs = [event for event in outputs if event[:2] != ("stopped", PROVIDER_ERROR)]
    return _last_turn(_shown(inputs)), _after_prompt(_shown(outputs))


def _other_inputs(
    attributes: Object, indexed: dict[str, list[Object]], *, is_model: bool, is_cut: bool
) -> list[Event]:
    """From a flattened list of messages, or from the whole value where the list has only some."""
    listed = _messages(first(indexed, "llm.input_messages", "gen_ai.prompt"), "user")
    if listed and is_model and not is_cut:
        return listed
    # LangChain's chains list only their first message.
    whole = _messages(attributes.get("pydantic_ai.all_messages"), "user")
    value = unquoted(first(attributes, *_INPUT_VALUES))
    whole = whole or _prompt(value, 0)
    is_structured = not isinstance(parsed(value), str)
    if whole and (is_structured or not listed):
        return whole
    return [] if is_cut and _lost_last_messages(attributes) else listed


def _lost_last_messages(attributes: Object) -> bool:
    """A full span drops its newest attributes or, in older SDKs, its oldest.

    Without the end of its input, an earlier turn's prompt would pass for this one's.
    """
    keys = [key for key in attributes if key.startswith(_LISTS)]
    if not keys or not keys[-1].startswith(_INPUT_LISTS):
        return False
    matches = (_INDEXED.fullmatch(key) for key in keys if key.startswith(_INPUT_LISTS))
    return any(int(match[2]) <= 1 for match in matches if match)


def _other_outputs(
    attributes: Object, indexed: dict[str, list[Object]], *, is_model: bool, is_cut: bool
) -> list[Event]:
    listed = _messages(first(indexed, "llm.output_messages", "gen_ai.completion"), "assistant")
    if not listed:
        return _output_value(attributes, is_model)
    whole = _reply(as_object(parsed(first(attributes, *_OUTPUT_VALUES))), 0) if is_cut else []
    return whole or listed


def read_event(name: str, fields: Object) -> tuple[list[Event], list[Event]]:
    """The inputs and outputs in one span event or log record."""
    if name == "gen_ai.choice":
        message = _choice_message(fields.get("message"))
        said = _messages([{**fields, **message}], "assistant") if not fields.get("index") else []
        return [], said
    if match := _MESSAGE_EVENT.fullmatch(name):
        body = as_object(parsed(fields.get("gen_ai.event.content")))
        return _messages([{**fields, **body}], match[1]), []
    asked = first(fields, *_INPUT_MESSAGES) or dig(fields, "input", "messages")
    said = first(fields, *_OUTPUT_MESSAGES) or dig(fields, "output", "messages")
    return _messages(asked, "user"), _messages(said, "assistant")


def _choice_message(value: Any) -> Object:
    message = parsed(value)
    is_whole = isinstance(message, dict) and bool(
        message.keys() & {"role", "content", "tool_calls"}
    )
    return message if is_whole else {"content": value or None}


def _attribute_messages(attributes: Object, keys: tuple[str, ...], role: str) -> list[Event]:
    value = first(attributes, *keys)
    is_object = isinstance(value, str) and value.startswith("{")
    if is_object and value in map(attributes.get, ("gen_ai.prompt", "gen_ai.completion")):
        return []  # LangSmith puts a framework's own value here
    is_short_text = isinstance(value, str) and len(value) < 100_000
    return list(_remembered_messages(value, role)) if is_short_text else _messages(value, role)


@functools.lru_cache(maxsize=8)
def _remembered_messages(text: str, role: str) -> list[Event]:
    """An agent's span and its model calls, which arrive together, hold the same messages."""
    return _messages(text, role)


def _messages(value: Any, role: str) -> list[Event]:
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
    prompts = _prompts(events)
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


def _indexed(attributes: Object) -> dict[str, list[Object]]:
    """Lists of messages, flattened into keys such as `llm.input_messages.0.message.role`."""
    lists: dict[str, Object] = {}
    for key, value in attributes.items():
        if match := _INDEXED.fullmatch(key):
            path = [match[2], *(name for name in match[3].split(".") if name not in _WRAPPERS)]
            node = lists.setdefault(match[1], {})
            for name in path[:-1][:_MAX_DEPTH]:
                if not isinstance(node.get(name), dict):
                    node[name] = {}
                node = node[name]
            node[path[-1]] = value
    return {
        name: [_plain_message(item) for item in objects(_listed(tree))]
        for name, tree in lists.items()
    }


def _listed(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if all(key.isdecimal() and len(key) < 7 for key in node):
        return [_listed(node[key]) for key in sorted(node, key=int)]
    return {key: _listed(value) for key, value in node.items()}


def _plain_message(message: Object) -> Object:
    if name := message.get("function_call_name"):
        message["function_call"] = {
            "name": name,
            "arguments": message.get("function_call_arguments_json"),
        }
    return {**message, "content": message.get("content") or message.get("contents")}


def _prompt(value: Any, depth: int) -> list[Event]:
    """The request inside whatever a framework passed to its agent."""
    found = parsed(value)
    if isinstance(found, str):
        # A graph that resumes is given a command or nothing, and its model still has the prompt.
        resumes = found == "null" or found.startswith("Command(")
        return [] if resumes else _messages(found, "user")
    if not found or depth > _MAX_DEPTH:
        return []
    if isinstance(found, list):
        if len(found) == 2 and found[0] in ("user", "human"):
            return _prompt(found[1], depth + 1)
        if any(map(is_message, found)):
            return _messages(found, "user")
        return _prompt(found[-1], depth + 1) if found else []
    if is_message(found):
        return _messages([found], "user")
    fields = as_object(found)
    for key in _PROMPT_FIELDS:
        if events := _prompt(fields.get(key), depth + 1):
            return events
    return []


def _output_value(attributes: Object, is_model: bool) -> list[Event]:
    value = unquoted(first(attributes, *_OUTPUT_VALUES))
    found = parsed(value)
    if _is_deferral(found):
        return [Event("stopped", AWAITING_APPROVAL)]
    calls = objects(parsed(attributes.get("ai.response.toolCalls")))
    if listed := [call for call in objects(found) if "tool.name" in call]:
        return [tool_call(call) for call in listed]
    events = _reply(found, 0)
    # A structured answer is the reply.
    # A chain's state is not, and its model's last message says more.
    is_answer = is_model or "final_result" in attributes or "ai.response.object" in attributes
    is_envelope = as_object(found).keys() & {"usage", "choices", "generations"}
    if not events and found and is_answer and not is_envelope and not _is_cut_json(found):
        events = [Event("said", as_text(value))]
    return events + [tool_call(call) for call in calls]


def _is_deferral(found: Any) -> bool:
    """pydantic-ai ends a paused run with the calls that wait, in place of an answer."""
    return isinstance(found, dict) and found.keys() >= {"calls", "approvals", "metadata"}


def _is_cut_json(found: Any) -> bool:
    return isinstance(found, str) and _MESSAGE_LIST.match(found) is not None


def _generation(generations: Any) -> list[Event]:
    """LangChain's result: for each prompt, a list of choices."""
    choices = objects(next(iter(as_list(generations)), None))
    if not choices:
        return []
    message = as_object(choices[0].get("message")) or {"content": choices[0].get("text")}
    reason = dig(choices[0], "generation_info", "finish_reason")
    return read_message(message, "assistant") + stopped(reason)


def _reply(found: Any, depth: int) -> list[Event]:
    if isinstance(found, str):
        return _truncated(found, "assistant") if _is_cut_json(found) else read_response(found)
    if isinstance(found, list):
        return _messages(found, "assistant") if any(map(is_message, found)) else []
    fields = as_object(found)
    if (
        is_message(fields)
        or fields.keys() & {"choices", "candidates"}
        or "parts" in as_object(fields.get("content"))
    ):
        return read_response(fields)
    if "generations" in fields:
        return _generation(fields["generations"])
    if depth >= _MAX_DEPTH or not fields:
        return []
    for key in _REPLY_FIELDS:
        if events := _reply(fields.get(key), depth + 1):
            return events
    return []


def _shown(events: list[Event]) -> list[Event]:
    """Redacted content is hidden on purpose, which is not the same as empty."""
    return [
        event._replace(value=None) if event.value == REDACTED else event
        for event in events
        if event.text != REDACTED
    ]


def _prompts(events: list[Event]) -> list[int]:
    # Agents that think in text get their tools' results back as user messages.
    return [
        at
        for at, event in enumerate(events)
        if event.kind == "asked" and not event.text.startswith("Observation:")
    ]


def _last_turn(events: list[Event]) -> list[Event]:
    """The last prompt and the calls since, after the prompt before, which shows its thread."""
    if len(events) == 1 and events[0].kind == "asked":
        return events
    prompts = _prompts(events)
    start = prompts[-1] if prompts else -1
    return [
        *(events[at] for at in prompts[-2:]),
        *(event for event in events[start + 1 :] if event.kind != "asked"),
    ]


def _after_prompt(events: list[Event]) -> list[Event]:
    """A graph's output is often its whole conversation."""
    prompts = _prompts(events)
    return events[prompts[-1] + 1 :] if prompts else events
