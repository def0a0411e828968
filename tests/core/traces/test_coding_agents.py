import pytest

from tests.core.traces.coding_events import export, hidden_turn, turn
from tests.core.traces.samples import START, TRACE, brief, claude, lines, read, span

WHOLE = ("List the failed jobs.", "Two jobs failed.", [("Bash", "success")])
IN_SPAN = {"traceId": TRACE, "spanId": f"{1:016x}"}


def spans(**execution):
    def named(number, parent, name, attributes):
        service = {"resource": {"service.name": "claude-code"}}
        return span(number, parent, attributes, name=f"claude_code.{name}", **service)

    request = {"gen_ai.request.model": "m1", "input_tokens": 95, "output_tokens": 5}
    output = {"name": "tool.output", "attributes": {"output": "a.log b.log"}}
    return [
        named(1, None, "interaction", {"user_prompt": WHOLE[0]}) | {"start_time": START},
        named(2, 1, "llm_request", request),
        named(3, 1, "tool", {"tool_name": "Bash", "tool_use_id": "t-p1"}) | {"events": [output]},
        named(4, 3, "tool.execution", {"tool_use_id": "t-p1", "success": True} | execution),
        named(5, 1, "llm_request", request),
    ]


def test_claude_codes_events_need_no_spans():
    [found] = read(export(*turn()))
    assert brief(found) == WHOLE
    assert (found.agent, found.model, found.conversation_id) == ("claude-code", "m1", "s1")
    assert (found.usage.tokens, found.usage.cost_usd, found.unfinished) == (200, 0.5, None)
    assert found.tools[0].arguments == {"command": "ls logs"}


@pytest.mark.parametrize("ids", [{}, IN_SPAN], ids=["no trace", "the caller's trace"])
def test_each_prompt_is_a_turn_and_a_bare_command_is_none(ids):
    command = turn("p0", "/clear")[0]
    found = read(export(command, *turn(), *turn("p2", "And today?", "None."), **ids))
    assert [brief(one) for one in found] == [WHOLE, ("And today?", "None.", WHOLE[2])]
    assert len({one.id for one in found}) == 2


def test_events_and_spans_of_one_turn_count_each_thing_once():
    events = export(*turn(), **IN_SPAN)
    [found] = read(lines(events, *spans(), events))
    assert (brief(found), found.id, found.unfinished) == (WHOLE, TRACE, None)
    assert (found.tools[0].result, found.usage.tokens) == ("a.log b.log", 200)


@pytest.mark.parametrize(
    "records",
    [
        spans(success=False, error="ShellError"),
        [export(*turn(success="false", error_type="ShellError"))],
    ],
    ids=["spans", "events"],
)
def test_a_tool_that_failed_is_an_error(records):
    [call] = read(lines(*records))[0].tools
    assert (call.name, call.status, call.error) == ("Bash", "error", "ShellError")


def test_hidden_content_is_not_taken_for_text():
    [found] = read(export(*hidden_turn()))
    assert (brief(found), found.unfinished) == (("", "", WHOLE[2]), "content_not_captured")


@pytest.mark.parametrize(
    ("ending", "why"),
    [([], "ended_on_tool_call"), ([("api_error", {"prompt.id": "p1"})], "provider_error")],
)
def test_a_turn_without_its_last_reply_is_unfinished(ending, why):
    ending = [(name, {"session.id": "s1", **fields}) for name, fields in ending]
    assert read(export(*turn()[:5], *ending))[0].unfinished == why


def test_codexs_events_are_cut_into_turns_at_its_prompts():
    call = {"tool_name": "shell", "call_id": "c1", "success": "true", "output": "a.log"}
    events = [
        ("user_prompt", {"prompt": "List the logs."}),
        ("tool_result", call),
        ("sse_event", {"input_token_count": 7, "output_token_count": 3}),
        ("agent_response", {"response": "There is a.log."}),
        ("user_prompt", {"prompt": "Thanks"}),
        ("agent_response", {"response": "Welcome."}),
    ]
    events = [(name, {"conversation.id": "c", **fields}) for name, fields in events]
    first, second = read(export(*events, service="codex_exec", prefix="codex"))
    assert brief(first) == ("List the logs.", "There is a.log.", [("shell", "success")])
    assert (first.usage.tokens, brief(second)) == (10, ("Thanks", "Welcome.", []))


def transcript(**queued):
    attachment = {"type": "queued_command", "prompt": "And the tests.", **queued}
    return [
        claude("user", "Fix the parser."),
        claude("assistant", [{"type": "tool_use", "id": "t1", "name": "Edit", "input": {}}]),
        claude("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "ok"}]),
        {"type": "attachment", "sessionId": "s1", "attachment": attachment},
        claude("assistant", "Both are fixed."),
    ]


@pytest.mark.parametrize(
    ("queued", "is_typed"),
    [
        ({"commandMode": "prompt", "origin": {"kind": "human"}}, True),
        ({"prompt": [{"type": "text", "text": "And the tests."}]}, True),
        ({"commandMode": "task-notification"}, False),
        ({"origin": {"kind": "peer"}}, False),
        ({"isMeta": True}, False),
    ],
)
def test_only_what_the_user_typed_in_mid_turn_joins_the_prompt(queued, is_typed):
    [found] = read(lines(*transcript(**queued)))
    assert found.prompt == "Fix the parser." + "\n\nAnd the tests." * is_typed


def test_a_message_in_mid_turn_leaves_the_turns_id_as_it_was():
    records = transcript()
    assert read(lines(*records))[0].id == read(lines(*records[:3]))[0].id


def test_a_second_message_under_one_prompt_id_joins_the_prompt():
    events = turn()
    events.insert(5, ("user_prompt", events[0][1] | {"prompt": "Only today's."}))
    [found] = read(export(*events))
    assert found.prompt == f"{WHOLE[0]}\n\nOnly today's."


@pytest.mark.parametrize(
    ("events", "why"), [(turn(), "no_reply"), (hidden_turn(), "content_not_captured")]
)
def test_a_client_that_logs_no_replies_did_not_stop_at_its_tool(events, why):
    [found] = read(export(*(event for event in events if event[0] != "assistant_response")))
    assert found.unfinished == why
