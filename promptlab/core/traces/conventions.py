"""Reading a span under OpenTelemetry GenAI, OpenInference, or a framework's own attributes."""

import re
from typing import Any

from promptlab.core.audit.reasons import AWAITING_APPROVAL
from promptlab.core.traces import coding_agents
from promptlab.core.traces.events import Event, called
from promptlab.core.traces.parts import result_value
from promptlab.core.traces.span_content import REDACTED, read_content, read_event
from promptlab.core.traces.span_faults import Fault, span_fault
from promptlab.core.traces.span_usage import span_usage
from promptlab.core.traces.spans import LogRecord, Span
from promptlab.core.traces.steps import Kind, Step
from promptlab.core.traces.values import (
    Object,
    as_object,
    as_text,
    digest,
    first,
    label,
    parsed,
    unquoted,
)

_KIND_KEYS = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "traceloop.span.kind",
    "llm.request.type",
    "mlflow.spanType",
    "langfuse.observation.type",
    "langsmith.span.kind",
    "gen_ai.span.kind",
    "ai.operationId",
)
_WORDS: dict[Kind, str] = {
    "agent": "agent invoke_agent ai.generatetext ai.streamtext ai.generateobject ai.streamobject",
    "chain": "chain workflow invoke_workflow task",
    "model": "llm chat completion text_completion generate_content call_llm chat_model generation "
    "responses",
    "tool": "tool execute_tool ai.toolcall",
    "retriever": "retriever retrieval",
    "aside": "guardrail evaluator guardrail_check",
    "other": "embedding embeddings create_agent reranker rerank prompt ai.embed ai.embedmany",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_FLAGS = {"true": True, "false": False}
_AGENT_KEYS = (
    "gen_ai.agent.name",
    "agent.name",
    "agent_name",
    "ai.telemetry.functionId",
    "langsmith.metadata.lc_agent_name",
)
_MODEL_KEYS = (
    "gen_ai.response.model",
    "llm.response.model_name",
    "llm.model_name",
    "gen_ai.request.model",
    "ai.response.model",
    "ai.model.id",
    "model_name",
)
_CONVERSATION_KEYS = (
    "gen_ai.conversation.id",
    "session.id",
    "ai.telemetry.metadata.sessionId",
    "langsmith.metadata.thread_id",
)
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_TOOL_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_TOOL_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.args",
    "tool_arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "input.value",
    "traceloop.entity.input",
    "mlflow.spanInputs",
    "langfuse.observation.input",
    "gen_ai.retrieval.query.text",
    "gen_ai.prompt",
)
_TOOL_RESULTS = (
    "gen_ai.tool.call.result",
    "tool_response",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
    "output.value",
    "traceloop.entity.output",
    "mlflow.spanOutputs",
    "langfuse.observation.output",
    "gen_ai.output",
    "gen_ai.retrieval.documents",
)
_DOCUMENT = re.compile(r"retrieval\.documents\.(\d{1,6})\.document\.content")


def span_step(span: Span) -> Step:
    attributes = span.attributes
    kind = coding_agents.SPAN_KINDS.get(span.name) or _kind(attributes, span.name)
    if kind in ("other", "aside"):
        bare = Step(span.trace_id, span.span_id, span.parent_id, kind, span.start, span.end)
        return bare._replace(halt=span_fault(span).halt) if kind == "aside" else bare
    fault = span_fault(span)
    model = label(attributes, *_MODEL_KEYS)
    usage = span_usage(attributes, model)
    if span.name in coding_agents.SPAN_KINDS:
        inputs, outputs = coding_agents.span_events(span, kind, fault.error)
        usage = coding_agents.request_usage(attributes) if kind == "model" else None
    elif kind in ("tool", "retriever"):
        inputs, outputs = _tool_events(span, fault)
    else:
        inputs, outputs = read_content(span, is_model=kind == "model")
    return Step(
        span.trace_id,
        span.span_id,
        span.parent_id,
        kind,
        span.start,
        span.end,
        inputs,
        outputs,
        fault.error,
        _agent(attributes, kind),
        service_of(span.resource),
        model,
        label(attributes, *_CONVERSATION_KEYS),
        label(attributes, "promptlab.task_id", "gen_ai.task.id")
        or label(span.resource, "promptlab.task_id"),
        span.name.removeprefix("invoke_agent").strip() if kind == "agent" else "",
        usage,
        label(attributes, "promptlab.project") or label(span.resource, "promptlab.project"),
        _FLAGS.get(str(attributes.get("promptlab.verified")).lower()),
        fault.halt,
    )


def log_step(record: LogRecord) -> Step | None:
    """None unless the record holds a message, or a part of a coding client's turn."""
    if client := coding_agents.client_of(record):
        return coding_agents.event_step(record, client, service_of(record.resource))
    name = record.name or label(record.fields, "event.name")
    inputs, outputs = read_event(name, record.fields)
    if not inputs and not outputs:
        return None
    return Step(
        *(record.trace_id, record.span_id, "", "log", record.time, record.time, inputs, outputs),
        service=service_of(record.resource),
        model=label(record.fields, *_MODEL_KEYS),
        # Tells a record that was sent again from the span's next one.
        name=digest(record.time, inputs, outputs),
    )


def _kind(attributes: Object, name: str) -> Kind:
    for key in _KIND_KEYS:
        if key in attributes:
            word = label(attributes, key).strip('"').lower()
            calls_model = word.endswith((".dogenerate", ".dostream"))
            kind = _KINDS.get("llm" if calls_model else word)
            if kind:
                return "other" if _is_no_call(attributes, name) else kind
    if "gen_ai.tool.name" in attributes or "tool.name" in attributes:
        return "tool"
    if attributes.keys() & {"pydantic_ai.all_messages", "all_messages_events"}:
        return "agent"
    marks = (
        "gen_ai.request.model",
        "gen_ai.prompt",
        "gen_ai.input.",
        "gen_ai.completion",
        "llm.input_messages",
    )
    is_marked = any(key.startswith(marks) for key in attributes)
    return "model" if is_marked and "embed" not in name.lower() else "other"


def _is_no_call(attributes: Object, name: str) -> bool:
    """Spans that are marked as tools, though no tool ran."""
    # Google's kit adds one more span for the merged results of parallel calls.
    is_merge = attributes.get("gen_ai.tool.name") in ("(merged tools)", "(merged)")
    is_handoff = name.partition(" to ")[0] == "handoff" and not label(attributes, *_TOOL_NAMES)
    return is_merge or is_handoff


def _agent(attributes: Object, kind: Kind) -> str:
    if name := label(attributes, *_AGENT_KEYS):
        return name
    metadata = label(attributes, "metadata")
    if "lc_agent_name" in metadata:
        return label(as_object(parsed(metadata)), "lc_agent_name")
    if kind == "agent":
        return label(attributes, "graph.node.id", "traceloop.entity.name", "gen_ai.agent.id")
    return ""


def service_of(resource: Object) -> str:
    name = label(resource, "service.name")
    return "" if name.startswith("unknown_service") else name


def _tool_events(span: Span, fault: Fault) -> tuple[list[Event], list[Event]]:
    attributes, error = span.attributes, fault.error
    call_id = label(attributes, *_TOOL_IDS)
    name = label(attributes, *_TOOL_NAMES) or span.name.removeprefix("execute_tool ").removesuffix(
        ".tool"
    )
    failed = True if error is not None or attributes.get("gen_ai.tool.status") == "error" else None
    duration = round((span.end - span.start) / 10**6, 3) if 0 < span.start <= span.end else None
    result = _tool_result(span)
    # LangChain records the whole tool message, with the call's id and status.
    message = (
        as_object(parsed(result)) if isinstance(result, str) and "tool_call_id" in result else {}
    )
    message = as_object(message.get("output")) or message
    message = as_object(first(message, "kwargs", "data")) or message
    if "tool_call_id" in message:
        call_id, result = (
            call_id or label(message, "tool_call_id"),
            result_value(message.get("content")),
        )
        failed = failed or message.get("status") == "error" or None
    arguments = first(attributes, *_TOOL_ARGUMENTS)
    outcome = Event("returned", error or "", call_id, name, result, failed, duration)
    is_paused = fault.halt == AWAITING_APPROVAL
    return [called(call_id, name, arguments)], [] if is_paused else [outcome]


def _tool_result(span: Span) -> Any:
    listed = (key for key in span.attributes if key.startswith("retrieval."))
    documents = {
        int(match[1]): span.attributes[match[0]]
        for match in map(_DOCUMENT.fullmatch, listed)
        if match
    }
    result = [documents[at] for at in sorted(documents)] or unquoted(
        first(span.attributes, *_TOOL_RESULTS)
    )
    completion = parsed(span.attributes.get("gen_ai.completion"))
    if result is None and isinstance(completion, dict):  # LangSmith wraps it, or leaves it empty
        wrapped = completion.get("output", completion or None)
        return as_text(wrapped) if "tool_call_id" in as_object(wrapped) else wrapped
    if result is None:
        for name, fields in span.events:
            if name == "gen_ai.choice":
                return result_value(parsed(fields.get("message")))
        for fields in (span.attributes, *(fields for _, fields in span.events)):
            if outputs := read_event("", fields)[1]:
                return outputs[0].text or outputs[0].value
    return None if result == REDACTED else result
