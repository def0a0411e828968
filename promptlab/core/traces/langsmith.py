"""LangSmith's runs, from its API, its SDK, its command and its tables."""

from collections.abc import Iterator
from typing import Any

from promptlab.core.dates import Dates
from promptlab.core.traces.native import json_cell
from promptlab.core.traces.platform_runs import run_steps, sole_value, step_id, time_of
from promptlab.core.traces.spans import Span
from promptlab.core.traces.steps import Step
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    as_text,
    dig,
    digest,
    first,
    label,
    objects,
    parsed,
)

_KINDS = {"llm": "llm", "chat_model": "llm", "tool": "tool", "retriever": "retriever"}
_JSON_COLUMNS = ("inputs", "outputs", "extra", "metadata")


def is_run(record: Object) -> bool:
    if "run_type" in record:
        return "inputs" in record or "start_time" in record
    # An experiment's table, or one run as its page shows it.
    return "outputs" in record and as_text(record.get("inputs")).startswith("{")


def read_run(record: Object, dates: Dates, parent: Span | None = None) -> Iterator[Step]:
    run = {key: _cell(key, value) for key, value in record.items() if value != ""}
    # With no type it is an experiment's row, whose id is the example's and so is not its own.
    run_id = step_id(label(run, "id", "run_id") if "run_type" in run else "") or digest(run)
    parent_id = parent.span_id if parent else step_id(label(run, "parent_run_id"))
    kind = _KINDS.get(label(run, "run_type"), "other" if parent_id else "agent")
    metadata = as_object(dig(run, "extra", "metadata") or first(run, "custom_metadata", "metadata"))
    given, returned = _content(kind, run.get("inputs"), run.get("outputs"))
    attributes = {
        "openinference.span.kind": kind,
        "llm.model_name": label(metadata, "ls_model_name"),
        # The run's own `session_id` is its project.
        "session.id": label(metadata, "thread_id", "session_id", "conversation_id"),
        **_usage(run, returned),
    }
    span = Span(
        step_id(label(run, "trace_id")) or (parent.trace_id if parent else parent_id or run_id),
        run_id,
        parent_id,
        label(run, "name"),
        time_of(run, "start_time", dates),
        time_of(run, "end_time", dates),
        attributes,
        [],
        as_text(run.get("error")) or None,
        {},
    )
    yield from run_steps(span, given, returned)
    for child in objects(run.get("child_runs")):
        yield from read_run(child, dates, span)


def _cell(key: str, value: Any) -> Any:
    return json_cell(key, value) if key in _JSON_COLUMNS and isinstance(value, str) else value


def _content(kind: str, inputs: Any, outputs: Any) -> tuple[Any, Any]:
    """Without the wrappers that LangChain adds. A model's call is a batch of one."""
    if kind in ("tool", "retriever"):
        is_wrapped = as_object(outputs).keys() <= {"output", "documents"}
        return inputs, sole_value(outputs) if is_wrapped else outputs
    if kind != "llm":
        return inputs, outputs
    sent = as_list(first(as_object(inputs), "messages", "prompts"))
    if len(sent) == 1 and isinstance(sent[0], list | str):
        inputs = sent[0]
    generation = as_object(_first_item(dig(outputs, "generations")))
    return inputs, first(generation, "message", "text") if generation else outputs


def _first_item(value: Any) -> Any:
    while isinstance(value, list) and value:
        value = value[0]
    return value


def _usage(run: Object, reply: Any) -> Object:
    """The server sums a run's tokens. Before it has, they are only in the reply."""
    message = as_object(dig(reply, "kwargs") or reply)
    counts = as_object(message.get("usage_metadata"))
    totals = as_object(parsed(run.get("token_usage"))) | as_object(parsed(run.get("costs"))) | run
    cache = as_object(totals.get("prompt_token_details") or counts.get("input_token_details"))
    return {
        "gen_ai.usage.input_tokens": totals.get("prompt_tokens") or counts.get("input_tokens"),
        "gen_ai.usage.output_tokens": totals.get("completion_tokens")
        or counts.get("output_tokens"),
        "gen_ai.usage.cache_read.input_tokens": cache.get("cache_read"),
        "gen_ai.usage.cache_creation.input_tokens": cache.get("cache_creation"),
        "llm.cost.total": totals.get("total_cost") or None,
    }
