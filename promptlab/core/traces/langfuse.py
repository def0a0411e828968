"""Langfuse's traces and observations, from its pages, its API and its exports to storage."""

from collections.abc import Iterator
from typing import Any

from promptlab.core.dates import Dates
from promptlab.core.errors import InputError
from promptlab.core.traces.platform_runs import decoded, run_steps, step_id, time_of
from promptlab.core.traces.spans import Span
from promptlab.core.traces.steps import Step
from promptlab.core.traces.values import (
    Object,
    as_object,
    dig,
    digest,
    first,
    label,
    objects,
    unquoted,
)

_PARENT = "parent_observation_id"
_PARENT_KEYS = {"parentObservationId", "parentobservationid", _PARENT}
_TRACE_KEYS = {"bookmarked", "htmlPath", "htmlpath", "html_path"}
# Its pages write `traceId`, its SDK `trace_id`, and a table's headings lose their case.
_NAMES = {
    name.replace("_", ""): name
    for name in (
        *(_PARENT, "trace_id", "session_id", "start_time", "end_time", "status_message"),
        *("provided_model_name", "usage_details", "total_cost", "calculated_total_cost"),
    )
}
_KINDS = {
    "GENERATION": "llm",
    **{kind: kind for kind in ("AGENT", "CHAIN", "TOOL", "RETRIEVER", "EMBEDDING")},
    **{kind: kind for kind in ("GUARDRAIL", "EVALUATOR")},
}


def is_record(record: Object) -> bool:
    return _is_observation(record) or _is_trace(record) or _is_download(record)


def read_record(record: Object, dates: Dates) -> Iterator[Step]:
    if _is_observation(record):
        yield from _observation(_fields(record), dates)
        return
    trace = as_object(record.get("trace")) if _is_download(record) else record
    if trace:
        yield from _trace(_fields(trace), dates)
    # A list of traces has only the observations' ids here.
    listed = list(map(_fields, objects(record.get("observations") or trace.get("observations"))))
    ids = {label(fields, "id") for fields in listed}
    for fields in listed:
        # The parent may be a span of another service, which Langfuse never saw.
        has_parent = label(fields, _PARENT) in ids
        yield from _observation(fields | ({} if has_parent else {_PARENT: None}), dates)


def _is_observation(record: Object) -> bool:
    is_typed = "type" in record and bool(record.keys() & {"traceId", "traceid", "trace_id"})
    return is_typed and ("level" in record or not _PARENT_KEYS.isdisjoint(record))


def _is_trace(record: Object) -> bool:
    return "id" in record and "timestamp" in record and not _TRACE_KEYS.isdisjoint(record)


def _is_download(record: Object) -> bool:
    """The file that a trace's page saves."""
    observations = objects(record.get("observations"))
    has_observations = bool(observations) and _is_observation(observations[0])
    return "id" not in record and (has_observations or _is_trace(as_object(record.get("trace"))))


def _fields(record: Object) -> Object:
    """Its CSV may quote text as JSON."""
    fields = {_NAMES.get(key.lower(), key): unquoted(value) for key, value in record.items()}
    return {key: value for key, value in fields.items() if value != ""}


def _root_id(trace_id: str) -> str:
    return digest("trace", trace_id)


def _trace(trace: Object, dates: Dates) -> Iterator[Step]:
    trace_id, start = step_id(label(trace, "id")), time_of(trace, "timestamp", dates)
    if not trace_id:
        raise InputError("This Langfuse trace has no id.")
    attributes = {"openinference.span.kind": "agent", "session.id": label(trace, "session_id")}
    name = label(trace, "name")
    span = Span(trace_id, _root_id(trace_id), "", name, start, start, attributes, [], None, {})
    yield from run_steps(span, _input(trace), _output(trace))


def _observation(fields: Object, dates: Dates) -> Iterator[Step]:
    trace_id, span_id = step_id(label(fields, "trace_id")), step_id(label(fields, "id"))
    if not trace_id or not span_id:
        raise InputError("This Langfuse observation has no id or no trace id.")
    parent_id = step_id(label(fields, _PARENT))
    # What came in as an OpenTelemetry span keeps its attributes here.
    attributes = dict(as_object(as_object(decoded(fields.get("metadata"))).get("attributes")))
    kind = _KINDS.get(label(fields, "type").upper())
    if not parent_id and kind in (None, "CHAIN"):
        kind = "agent"
    own = {
        "openinference.span.kind": kind,
        "llm.model_name": label(fields, "model", "provided_model_name"),
        "session.id": label(fields, "session_id"),
        **_usage(fields),
    }
    attributes |= {key: value for key, value in own.items() if value}
    failed = label(fields, "level").upper() == "ERROR"
    span = Span(
        trace_id,
        span_id,
        parent_id or _root_id(trace_id),
        label(fields, "name"),
        time_of(fields, "start_time", dates),
        time_of(fields, "end_time", dates),
        attributes,
        [],
        label(fields, "status_message") if failed else None,
        {},
    )
    yield from run_steps(span, _input(fields), _output(fields))


def _input(fields: Object) -> Any:
    """Its LangChain handler lists the tools on offer among the messages, as if they had run."""
    value = decoded(fields.get("input"))
    if not isinstance(value, list):
        return value
    return [item for item in value if dig(item, "content", "type") != "function"]


def _output(fields: Object) -> Any:
    """For Vercel's SDK, a model's calls stand where its reply would."""
    value = decoded(fields.get("output"))
    are_calls = any("toolCallId" in item and "type" not in item for item in objects(value))
    return {"role": "assistant", "tool_calls": value} if are_calls else value


def _usage(fields: Object) -> Object:
    """Its counts do not overlap: `input` leaves out `input_cached_tokens`, for one."""
    details = as_object(decoded(fields.get("usage_details") or fields.get("usage")))
    counts = {key: count for key, count in details.items() if type(count) is int}

    def total(*words: str) -> int:
        return sum(count for key, count in counts.items() if any(word in key for word in words))

    cost = first(fields, "total_cost", "calculated_total_cost")
    return {
        "gen_ai.usage.input_tokens": total("input"),
        "gen_ai.usage.output_tokens": total("output"),
        "gen_ai.usage.cache_read.input_tokens": total("cached", "cache_read"),
        "gen_ai.usage.cache_creation.input_tokens": total("cache_creation"),
        "llm.cost.total": None if cost == "0" else cost,  # 0 for a model whose price it lacks
    }
