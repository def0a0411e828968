import json

import pytest

from promptlab.core.traces.records import UnreadRow
from tests.core.traces.samples import brief, claude, lines, read, read_all
from tests.core.traces.test_conversations import atif

ASKED, SAID = {"role": "user", "content": "Go"}, {"role": "assistant", "content": "Done."}
CRITIC = {"role": "critic", "content": "Too short."}
CALL = {"id": "1", "function": {"name": "find", "arguments": "{}"}}


def between(message):
    return {"messages": [ASKED, message, SAID]}


def codex(payload):
    return {"type": "response_item", "payload": payload}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (between(CRITIC), "line 1: A message has the role 'critic'"),
        (lines(ASKED, CRITIC, SAID), "line 2: A message has the role 'critic'"),
        (lines(CRITIC, ASKED, SAID), "line 1: A message has the role 'critic'"),
        (between({"from": "observation", "value": "3"}), "the role 'observation'"),
        (between({"content": "Whose?"}), "has no role"),
        (between(["user", "More"]), "has no role"),
        (between({"role": "assistant", "content": [{"type": "toolCall"}]}), "in 'toolCall'"),
        (between({"role": "model", "parts": [{"executableCode": {}}]}), "in 'executableCode'"),
        (between({"role": "assistant", "toolInvocations": [CALL]}), "in 'toolInvocations'"),
        (between({"role": "assistant", "tool_calls": "find()"}), "in 'tool_calls'"),
        (between({"role": "ai", "additional_kwargs": {"tool_calls": [CALL]}}), "in 'tool_calls'"),
        (between({"type": "tool_use", "name": "find"}), "in 'tool_use'"),
        ([{"role": "assistant", "tool_calls": [CALL]}, ASKED, SAID], "'find' comes before any"),
        (lines(*map(codex, (ASKED, CRITIC, SAID))), "line 2: A message has the role 'critic'"),
        (
            lines(
                claude("user", "Go"),
                claude("assistant", [{"type": "remote_tool_use", "name": "find"}]),
                claude("assistant", "Done."),
            ),
            "line 2: A tool call in 'remote_tool_use'",
        ),
        (
            lines(
                {"type": "init", "session_id": "s", "model": "m"},
                *({"type": "message", **message} for message in (ASKED, CRITIC, SAID)),
            ),
            "line 3: A message has the role 'critic'",
        ),
        (
            atif(
                {"source": "user", "message": "Go"},
                {"source": "tool", "message": "3"},
                {"source": "agent", "message": "Done."},
            ),
            "the source 'tool'",
        ),
    ],
    ids=range(17),
)
def test_what_is_passed_over_is_named_and_the_turn_goes_through(content, named):
    items = read_all(content)
    [problem] = [str(item) for item in items if isinstance(item, tuple)]
    assert named in problem
    assert [brief(item)[:2] for item in items if not isinstance(item, tuple)] == [("Go", "Done.")]


@pytest.mark.parametrize(
    "message",
    [
        {"type": "reasoning", "content": [{"text": "Hm."}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}]},
        {"role": "assistant", "content": None, "tool_calls": [], "function_call": None},
        {"role": "developer", "content": "Be brief."},
    ],
)
def test_what_is_rightly_left_out_is_not_named(message):
    assert [brief(turn) for turn in read(between(message))] == [("Go", "Done.", [])]


def test_parallel_calls_that_share_an_id_are_both_kept():
    calls = [{"id": "0", "name": "find", "args": {"n": n}} for n in (1, 2)]
    results = [{"role": "tool", "tool_call_id": "0", "content": text} for text in ("one", "two")]
    [turn] = read([ASKED, {"role": "assistant", "tool_calls": calls}, *results, SAID])
    assert [(call.arguments["n"], call.result) for call in turn.tools] == [(1, "one"), (2, "two")]


def test_a_copilot_call_that_no_message_requested_is_kept():
    events = [
        ("user.message", {"content": "Go"}),
        ("tool.execution_start", {"toolCallId": "1", "toolName": "grep"}),
        ("tool.execution_complete", {"toolCallId": "1", "success": False}),
        ("assistant.message", {"content": "Done."}),
    ]
    [turn] = read(lines(*({"type": kind, "data": data, "parentId": None} for kind, data in events)))
    assert brief(turn) == ("Go", "Done.", [("grep", "error")])


def transcript(*times):
    for number, time in enumerate(times):
        yield claude("user", f"Task {number}") | {"timestamp": time, "uuid": f"u{number}"}
        yield claude("assistant", "Done.") | {"timestamp": time}


def span_dump(*times):
    for number, time in enumerate(times):
        said = {"input.value": f"Task {number}", "output.value": "Done."}
        attributes = {"openinference.span.kind": "AGENT", **said}
        ids = {"trace_id": f"a{number}", "span_id": f"b{number}"}
        yield {**ids, "name": "run", "start_time": time, "attributes": attributes}


@pytest.mark.parametrize("records", [transcript, span_dump])
@pytest.mark.parametrize("time", ["yesterday", "3/4/2025 10:00", "2200-01-01T00:00:00Z"])
def test_a_turn_with_a_time_in_doubt_is_named_and_not_dated_now(records, time):
    content = lines(*records(time, "2025-11-03 10:00:00 +0100 CET", "Nov 4, 2025"))
    items = read_all(content)
    [fault] = [item for item in items if isinstance(item, UnreadRow)]
    assert time[:8] in fault.message
    assert [(turn.prompt, f"{turn.timestamp:%F %H}") for turn in items if turn is not fault] == [
        ("Task 1", "2025-11-03 09"),
        ("Task 2", "2025-11-04 00"),
    ]


def test_a_later_turn_with_an_unreadable_time_is_dated_as_the_one_before_it():
    turns = read(lines(*transcript("2025-11-03T10:00:00Z", "[redacted]")))
    assert [f"{turn.timestamp:%F %H}" for turn in turns] == ["2025-11-03 10"] * 2


@pytest.mark.parametrize("written", [list, json.dumps])
@pytest.mark.parametrize("role", ["assistant", "tool"])
def test_calls_in_place_of_a_messages_words_keep_their_names(role, written):
    calls, result = {"role": role, "content": written([CALL])}, {"role": "tool", "content": "3"}
    [turn] = read_all({"messages": [ASKED, calls, result, SAID]})
    assert [(tool.name, tool.result) for tool in turn.tools] == [("find", "3")]
