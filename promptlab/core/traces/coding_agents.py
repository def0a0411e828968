"""The telemetry of coding clients: Claude Code's spans and log events, and Codex's log events.

Their events tell a conversation in order, and may come with no spans at all.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from promptlab.core.audit.interaction import CONTENT_NOT_CAPTURED, NO_REPLY, PROVIDER_ERROR
from promptlab.core.audit.usage import Usage, total_of, usage_of
from promptlab.core.traces.events import Event, called
from promptlab.core.traces.spans import LogRecord, Span
from promptlab.core.traces.steps import Kind, Step
from promptlab.core.traces.values import Object, digest, first, label, nanoseconds

SPAN_KINDS: dict[str, Kind] = {
    "claude_code.interaction": "agent",
    "claude_code.llm_request": "model",
    "claude_code.tool": "tool",
    "claude_code.tool.execution": "tool",
    "claude_code.tool.blocked_on_user": "other",
}
HIDDEN_REPLY = Event("stopped", CONTENT_NOT_CAPTURED)

_CLIENTS = {"claude_code": "claude-code", "codex": "codex"}
_HIDDEN = ("<REDACTED>", "[REDACTED]")
# Other sources are subagents, and chores such as naming the session.
_MAIN_THREAD = ("repl_main_thread", "sdk", "main")
_SPAN_ARGUMENTS = {
    "full_command": "command",
    "file_path": "file_path",
    "skill_name": "skill",
    "subagent_type": "subagent_type",
}
_DAY = 86_400 * 10**9


def span_events(span: Span, kind: Kind, error: str | None) -> tuple[list[Event], list[Event]]:
    """The inputs and outputs of one of Claude Code's spans. None of them holds the reply."""
    fields = span.attributes
    if kind == "agent":
        prompt = _shown(fields, "user_prompt")
        return [Event("asked", prompt)] if prompt else [], []
    if kind == "model":
        return [], []
    call_id = label(fields, "tool_use_id", "gen_ai.tool.call.id")
    if span.name.endswith(".execution"):
        outcome = _outcome(fields, call_id or span.parent_id, "", None)
        return [], [outcome._replace(text=outcome.text or error or "")]
    call_id, name = call_id or span.span_id, label(fields, "tool_name")
    arguments = {name: fields[key] for key, name in _SPAN_ARGUMENTS.items() if key in fields}
    logged = next((found for event, found in span.events if event == "tool.output"), {})
    result = first(logged, "output", "content", "diff")
    return [called(call_id, name, arguments or None)], [_outcome(fields, call_id, name, result)]


def request_usage(fields: Object) -> Usage | None:
    """Of one of Claude Code's requests, from its span or its event."""
    return usage_of(
        fields.get("input_tokens"),
        fields.get("output_tokens"),
        fields.get("cache_read_tokens"),
        fields.get("cache_creation_tokens"),
        fields.get("cost_usd"),
        label(fields, "model"),
        cache_is_apart=True,
    )


def client_of(record: LogRecord) -> str:
    """The client whose event this is, or nothing."""
    prefix, dot, _ = _event_name(record).partition(".")
    if dot:
        return _CLIENTS.get(prefix, "")
    # Claude Code's `event.name` has no prefix.
    is_claude = "prompt.id" in record.fields or label(record.resource, "service.name").startswith(
        "claude-code"
    )
    return "claude-code" if prefix and is_claude else ""


def event_step(record: LogRecord, client: str, service: str) -> Step | None:
    """None for an event that tells nothing of a turn. `parent_id` holds its prompt's id."""
    fields = record.fields
    name = _event_name(record).rpartition(".")[2]
    inputs, outputs, usage = _prompt(name, fields), _outputs(name, fields), _usage(name, fields)
    if not inputs and not outputs and not usage:
        return None
    time = record.time or nanoseconds(fields.get("event.timestamp"))
    session = label(fields, "session.id", "conversation.id") or label(record.resource, "session.id")
    prompt_id = label(fields, "prompt.id")
    if client == "claude-code" and record.trace_id:
        trace_id = record.trace_id
    elif prompt_id or session:
        # A session may resume after its earlier steps were dropped, so each day stands alone.
        trace_id = digest(client, session, prompt_id or time // _DAY)
    else:
        trace_id = record.trace_id
    sequence = label(fields, "event.sequence")
    return Step(
        trace_id,
        record.span_id or "event",
        prompt_id,
        "event",
        time,
        time,
        inputs,
        outputs,
        error=label(fields, "error") if name == "api_error" and outputs else None,
        service=service or client,
        model=label(fields, "model") if _is_main_thread(fields) else "",
        conversation_id=session,
        # Orders events of the same millisecond, and tells one that was sent again from the next.
        name=f"{sequence:0>12}{digest(time, inputs, outputs, usage)}",
        usage=usage,
    )


def with_events(steps: Sequence[Step]) -> Sequence[Step]:
    """Each turn's events become one model step, under the turn's span or a stand-in for it."""
    events = [step for step in steps if step.kind == "event"]
    if not events:
        return steps
    spans = [step for step in steps if step.kind != "event"]
    services = {event.service for event in events}
    if any(event.usage for event in events):  # the same tokens, and their cost as well
        spans = [span._replace(usage=None) if span.service in services else span for span in spans]
    roots = [span for span in spans if span.kind == "agent" and span.service in services]
    for turn in _turns(sorted(events, key=lambda event: (event.start, event.name))):
        spans += _turn_steps(turn, roots)
    return spans


def _turns(events: list[Step]) -> Iterator[list[Step]]:
    by_prompt: dict[str, list[Step]] = {}
    current = ""
    for event in events:
        if event.inputs:
            current = event.parent_id or event.name
        by_prompt.setdefault(event.parent_id or current, []).append(event)
    # A prompt that led to nothing is a command such as `/clear`, or has not been answered yet.
    return (turn for turn in by_prompt.values() if not all(event.inputs for event in turn))


def _turn_steps(turn: list[Step], roots: list[Step]) -> list[Step]:
    opening, last = turn[0], turn[-1]
    # A message that is typed during the turn joins its prompt.
    prompt = "\n\n".join(event.text for step in turn for event in step.inputs if event.text)
    asked = [Event("asked", prompt)] if prompt else []
    began_before = [root for root in roots if root.start <= last.start]
    named = [root for root in roots if root.span_id in (opening.span_id, last.span_id)]
    stand_in = opening._replace(
        span_id=f"turn-{opening.name}",
        parent_id="",
        kind="agent",
        end=last.end,
        inputs=asked,
        outputs=(),
        error=None,
        name="",
        usage=None,
    )
    root = (named or began_before or [stand_in])[-1]
    conversation = last._replace(
        span_id=f"events-{opening.name}",
        parent_id=root.span_id,
        kind="model",
        inputs=asked,
        outputs=_turn_outputs(turn, has_prompt=bool(prompt or root.inputs)),
        model=next((step.model for step in reversed(turn) if step.model), ""),
        usage=total_of(step.usage for step in turn),
    )
    return [conversation, root] if root is stand_in else [conversation]


def _turn_outputs(turn: list[Step], *, has_prompt: bool) -> list[Event]:
    """A client that logs no replies must not seem to have stopped at its last tool."""
    outputs = [event for step in turn for event in step.outputs]
    if any(event.kind in ("said", "stopped") for event in outputs):
        return outputs
    prompt_is_hidden = not has_prompt and any(step.inputs for step in turn)
    if prompt_is_hidden:
        return [*outputs, HIDDEN_REPLY]
    model_went_on = not turn[-1].outputs
    return [*outputs, Event("stopped", NO_REPLY)] if model_went_on else outputs


def _event_name(record: LogRecord) -> str:
    names = (label(record.fields, "event.name"), record.name, record.text)
    prefixed = (name for name in names if name.partition(".")[0] in _CLIENTS)
    return next(prefixed, names[0] or names[1])


def _is_main_thread(fields: Object) -> bool:
    source = label(fields, "query_source") or "main"
    return source.startswith(_MAIN_THREAD) and "agent_id" not in fields


def _shown(fields: Object, key: str) -> str:
    text = label(fields, key)
    return "" if text in _HIDDEN else text


def _prompt(name: str, fields: Object) -> list[Event]:
    return [Event("asked", _shown(fields, "prompt"))] if name == "user_prompt" else []


def _outputs(name: str, fields: Object) -> list[Event]:
    call_id, tool = label(fields, "tool_use_id", "call_id"), label(fields, "tool_name")
    if name == "tool_result":
        arguments = first(fields, "tool_input", "arguments", "tool_parameters")
        outcome = _outcome(fields, call_id, tool, fields.get("output"))
        return [called(call_id, tool, arguments), outcome]
    if name == "tool_decision" and label(fields, "decision") == "reject":
        refusal = Event("returned", "Permission was refused.", call_id, tool, failed=True)
        return [called(call_id, tool, None), refusal]
    if not _is_main_thread(fields):
        return []
    if name in ("assistant_response", "agent_response"):
        reply = _shown(fields, "response")
        return [Event("said", reply) if reply else HIDDEN_REPLY]
    return [Event("stopped", PROVIDER_ERROR)] if name == "api_error" else []


def _outcome(fields: Object, call_id: str, name: str, result: Any) -> Event:
    failed = {"true": False, "false": True}.get(str(fields.get("success")).lower())
    error = label(fields, "error", "error_type") if failed else ""
    duration = str(fields.get("duration_ms"))
    milliseconds = int(duration) if duration.isdecimal() and len(duration) < 12 else None
    return Event("returned", error, call_id, name, result, failed, milliseconds)


def _usage(name: str, fields: Object) -> Usage | None:
    if name == "api_request":
        return request_usage(fields)
    if name != "sse_event":
        return None
    counts = (fields.get(f"{kind}_token_count") for kind in ("input", "output", "cached"))
    sent, received, cached = counts
    return usage_of(sent, received, cached, model=label(fields, "model"))
