"""One support turn, in each shape that Langfuse and LangSmith export."""

import csv
import io
import json
import re

import pytest

from tests.core.traces.samples import brief, lines, read

PROMPT, REPLY = 'Where is order 7, the 27" one?', "I found no such order."
ASKED = {"role": "user", "content": PROMPT}
CALLED = {"role": "assistant", "tool_calls": [{"id": "c1", "name": "find", "args": {"n": 7}}]}
RETURNED = {"role": "tool", "tool_call_id": "c1", "content": "[]"}
SAID = {"role": "assistant", "content": REPLY}
OFFERED = {"role": "tool", "content": {"type": "function", "function": {"name": "refund"}}}


def at(second):
    return f"2025-11-03T14:05:0{second}.000Z"


def table(rows, cell=lambda value: value if isinstance(value, str) else json.dumps(value)):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: 0 for row in rows for key in row}))
    writer.writeheader()
    for row in rows:
        writer.writerow({key: cell(value) for key, value in row.items() if value is not None})
    return text.getvalue()


def snake_cased(record):
    return {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in record.items()}


def observation(number, kind, name, given, returned, **more):
    return {
        "id": f"o{number}",
        "traceId": "t1",
        "parentObservationId": "o0" if number else None,
        "type": kind,
        "name": name,
        "startTime": at(number),
        "endTime": at(number + 1 if number else 9),
        "level": "DEFAULT",
        "input": given,
        "output": returned,
        **more,
    }


USED = {"model": "m", "usageDetails": {"input": 6, "input_cached_tokens": 4, "output": 5}}
OBSERVATIONS = [
    observation(3, "GENERATION", "chat", [ASKED, CALLED, RETURNED, OFFERED], SAID, **USED),
    observation(2, "TOOL", "find", {"n": 7}, []),
    observation(1, "GENERATION", "chat", [ASKED, OFFERED], CALLED, **USED),
    observation(0, "SPAN", "support", {"question": PROMPT}, REPLY, sessionId="s1"),
]
TRACE = {"id": "t1", "timestamp": at(0), "name": "support", "sessionId": "s1", "bookmarked": False}
TRACE |= {"input": {"question": PROMPT}, "output": REPLY}


def serialised(message):
    kind = {"user": "Human", "assistant": "AI", "tool": "Tool"}[message["role"]]
    fields = {key: value for key, value in message.items() if key != "role"}
    return {"type": "constructor", "id": [f"{kind}Message"], "kwargs": {"content": "", **fields}}


def run(number, kind, name, inputs, outputs, **more):
    return {
        "id": f"r{number}",
        "trace_id": "r0",
        "parent_run_id": "r0" if number else None,
        "run_type": kind,
        "name": name,
        "start_time": at(number),
        "end_time": at(number + 1 if number else 9),
        "session_id": "the-project",
        "inputs": inputs,
        "outputs": outputs,
        "extra": {"metadata": {"thread_id": "s1", "ls_model_name": "m"}},
        **more,
    }


def model_run(number, sent, reply):
    inputs = {"messages": [list(map(serialised, sent))]}
    outputs = {"generations": [[{"text": "", "message": serialised(reply)}]]}
    return run(number, "llm", "chat", inputs, outputs, prompt_tokens=10, completion_tokens=5)


RUNS = [
    run(0, "chain", "support", {"order": 7}, {"output": REPLY}, prompt_tokens=20),
    model_run(1, [ASKED], CALLED),
    run(2, "tool", "find", {"n": 7}, {"output": []}),
    model_run(3, [ASKED, CALLED, RETURNED], SAID),
]
WHOLE = {
    "Langfuse download": {"trace": TRACE, "observations": OBSERVATIONS},
    "Langfuse trace.get": {**TRACE, "observations": OBSERVATIONS},
    "Langfuse API page": {"data": OBSERVATIONS, "meta": {"page": 1}},
    "Langfuse storage": lines(*map(snake_cased, [*OBSERVATIONS, TRACE])),
    "Langfuse CSV": table(OBSERVATIONS),
    "Langfuse CSV of JSON": table(OBSERVATIONS, json.dumps),
    "LangSmith list_runs": lines(*RUNS[::-1]),
    "LangSmith API page": {"runs": RUNS, "cursors": {}},
    "LangSmith read_run": {**RUNS[0], "child_runs": RUNS[1:]},
    "LangSmith command": [{"run_id": each["id"], **each, "id": None} for each in RUNS],
    "LangSmith CSV": table(RUNS),
    "LangSmith pandas": table(RUNS, str),
}


@pytest.mark.parametrize("content", WHOLE.values(), ids=WHOLE)
def test_an_export_gives_the_turn_with_its_tools_and_tokens(content):
    [turn] = read(content)
    assert brief(turn) == (PROMPT, REPLY, [("find", "empty_result")])
    assert (turn.agent, turn.model, turn.conversation_id) == ("support", "m", "s1")
    assert (f"{turn.timestamp:%F %T}", turn.usage[:2]) == ("2025-11-03 14:05:00", (20, 10))


@pytest.mark.parametrize(
    "content",
    [
        [TRACE],
        table([TRACE], json.dumps),
        [
            {
                **TRACE,
                "input": {"topic": PROMPT},
                "output": {"summary": REPLY},
                "observations": ["o"],
            }
        ],
        [run(0, "chain", "support", {"topic": PROMPT}, {"summary": REPLY})],
        table([{"id": "example", "inputs": {"question": PROMPT}, "outputs": {"answer": REPLY}}]),
    ],
    ids=range(5),
)
def test_an_export_of_traces_alone_does_not_claim_that_no_tool_was_called(content):
    assert [brief(turn) for turn in read(content)] == [(PROMPT, REPLY, None)]


@pytest.mark.parametrize(
    "content",
    [
        [*OBSERVATIONS[::2], {**OBSERVATIONS[1], "level": "ERROR", "statusMessage": "Timed out"}],
        [*RUNS[:2], {**RUNS[2], "outputs": None, "error": "Timed out"}, RUNS[3]],
    ],
    ids=["Langfuse", "LangSmith"],
)
def test_a_tool_that_failed_keeps_its_error(content):
    [turn] = read(content)
    assert [(call.status, call.error) for call in turn.tools] == [("error", "Timed out")]


def test_a_run_that_crashed_is_a_turn_with_no_reply():
    [turn] = read([run(0, "chain", "support", {"input": PROMPT}, None, error="KeyError")])
    assert (turn.prompt, turn.response, turn.context) == (PROMPT, "", {"error": "KeyError"})
    assert turn.unfinished
