import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from promptlab import llm
from promptlab.llm import Message, Tool, resolve_route
from tests.llm.rig import HELLO, KEY, ask, failure
from tests.model_server import ModelServer, Reply


@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_arrives_with_its_usage_streamed_or_not(server, stream):
    server.script(Reply("你好, world\u2028 🙂", reasoning="hmm", stream=stream))
    reply = ask(max_tokens=50, temperature=0.2)
    assert (reply.text, reply.finish) == ("你好, world\u2028 🙂", "stop")
    assert (reply.input_tokens, reply.output_tokens, reply.tokens_estimated) == (30, 12, False)
    (request,) = server.requests
    assert request.messages == [("system", "Be brief."), ("user", "Hello")]
    assert (request.max_tokens, request.body["temperature"]) == (50, 0.2)
    assert KEY in request.headers.get("authorization", "") + request.headers.get("x-api-key", "")


def test_missing_usage_is_estimated_and_marked(server):
    server.script(Reply("word" * 10, usage=None))
    reply = ask()
    assert (reply.output_tokens, reply.tokens_estimated) == (10, True)


def test_text_is_shown_before_the_reply_ends_and_cancelling_closes_the_connection(server):
    server.script(Reply("So far", hang=True))
    cancel, seen = threading.Event(), []
    error = failure(
        cancel=cancel, on_text=lambda text: (seen.append(text), text == "So far" and cancel.set())
    )
    assert (error.code, seen[-1]) == ("CANCELLED", "So far")
    assert server.client_left.wait(20)


def test_a_hang_times_out_and_closes_the_connection(server):
    ask()
    server.script(Reply(hang=True))
    assert failure(timeout=1).code == "TIMEOUT"
    assert server.client_left.wait(20)


def test_a_stream_ends_with_its_last_event_though_the_connection_stays_open(server):
    server.script(Reply("Whole", linger=True))
    reply = ask(timeout=20)
    assert (reply.text, reply.finish, reply.output_tokens) == ("Whole", "stop", 12)
    assert server.client_left.wait(20)


def test_the_next_call_is_answered_though_the_server_hangs_up_after_each_stream(server):
    server.script(Reply("A rewrite", hang_up=True), Reply("Its check", hang_up=True))
    assert [ask().text, ask().text] == ["A rewrite", "Its check"]


def test_a_reply_without_end_is_dropped(server, monkeypatch):
    monkeypatch.setattr("promptlab.llm._http._MAX_REPLY_BYTES", 1000)
    server.script(Reply("word " * 1000, hang=True))
    assert "did not end" in str(failure())


def test_text_that_utf_8_cannot_hold_is_sent_all_the_same(server):
    ask([Message("user", "half \ud83d an emoji")])
    assert server.requests[0].text.endswith("an emoji")


def test_a_call_cancelled_beforehand_sends_nothing(server):
    cancel = threading.Event()
    cancel.set()
    assert (failure(cancel=cancel).sent, server.requests) == (False, [])


@pytest.mark.parametrize(
    ("reply", "finish"),
    [
        (Reply("Half", cut=True), "cut"),
        (Reply("Half", finish="length"), "length"),
        (Reply("Half", finish="content_filter"), "filtered"),
        (Reply("Half", finish="MAX_TOKENS"), "length"),
        (Reply("Half", finish="pause_turn"), "cut"),
        (Reply("Half", finish="a_reason_yet_to_be_invented", stream=False), "cut"),
        (Reply("Half", finish=None), "cut"),
    ],
)
def test_an_unfinished_reply_says_so(server, reply, finish):
    server.script(reply)
    assert (ask().text, ask().finish) == ("Half", finish)


@pytest.mark.parametrize(
    ("chunks", "text"),
    [
        (["<th", "ink>secret</thi", "nk>\n\nAnswer"], "Answer"),
        (["<think>secret, never closed"], ""),
        (["Answer<think>secret"], "Answer"),
        (["a < b"], "a < b"),
    ],
)
def test_reasoning_reaches_neither_the_stream_nor_the_reply(server, chunks, text):
    server.script(Reply(chunks, delay=0.03))
    seen = []
    assert ask(on_text=seen.append).text == text
    assert all(text.startswith(shown) for shown in seen)


def test_reasoning_that_the_chat_template_opened_is_removed(server):
    server.script("secret</think>Answer")
    assert ask().text == "Answer"


def test_a_tag_that_the_request_is_about_is_kept(server):
    server.script("<think>secret</think>Reason inside <think> tags.")
    assert ask([Message("user", "use <think> tags")]).text == "Reason inside <think> tags."


@pytest.mark.parametrize(
    ("reply", "code", "retryable"),
    [
        (Reply(status=429, headers={"Retry-After": "7"}), "RATE_LIMITED", True),
        (Reply(status=500), "MODEL_ERROR", True),
        (Reply(status=404, body="<html>"), "MODEL_ERROR", False),
        (
            Reply(status=400, body={"error": {"type": "exceed_context_size_error"}}),
            "CONTEXT_OVERFLOW",
            False,
        ),
        (Reply(body="<html>Welcome</html>"), "MODEL_ERROR", False),
        (Reply(body=[1]), "MODEL_ERROR", False),
        (Reply(body='data: {"error": {"message": "overloaded"}}\n\n'), "MODEL_ERROR", True),
        (Reply("Half of it", stream=False, cut=True), "MODEL_UNREACHABLE", True),
    ],
)
def test_a_failure_has_a_code_and_is_not_retried_behind_the_callers_back(
    server, reply, code, retryable
):
    server.script(reply)
    error = failure()
    assert (error.code, error.retryable, len(server.requests)) == (code, retryable, 1)
    assert error.retry_after == (7 if reply.status == 429 else None)


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_that_the_server_quotes_stays_out_of_errors_and_logs(server, status, caplog):
    caplog.set_level("DEBUG")
    server.script(
        Reply(status=status, body={"error": {"message": f"Bad key {KEY}, or {KEY[:9]}***"}})
    )
    assert KEY[:9] not in str(failure()) + caplog.text + repr(resolve_route())


def test_a_redirect_is_not_followed(server):
    with ModelServer() as other:
        server.script(Reply(status=307, headers={"Location": f"{other.url}/chat/completions"}))
        assert "redirects" in str(failure())
        assert other.requests == []


@pytest.mark.parametrize("stream", [True, False])
def test_a_tool_loop_can_be_built_on_it(server, stream):
    server.script(
        Reply(tool_calls=[("find", {"q": "a"}), ("find", {"q": "b"})], stream=stream), "Found both."
    )
    tools = [Tool("find", "Search.", {"type": "object"})]
    first = ask(tools=tools)
    assert first.finish == "tool_calls"
    assert [(call.name, json.loads(call.arguments)["q"]) for call in first.tool_calls] == [
        ("find", "a"),
        ("find", "b"),
    ]
    results = [Message("tool", f"row {call.id}", tool_call_id=call.id) for call in first.tool_calls]
    assert ask([*HELLO, first.message, *results], tools=tools).text == "Found both."
    assert "row call_0" in server.requests[1].text
    assert "row call_1" in server.requests[1].text


def test_calls_from_many_threads_get_their_own_replies(server):
    server.script(lambda request: request.messages[-1][1])
    words = [f"word {n}" for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda word: ask([Message("user", word)]).text, words)) == words


def test_the_connection_test_says_what_happened(server):
    assert llm.check_connection(resolve_route()).ok
    server.script(Reply(status=401))
    connection = llm.check_connection(resolve_route())
    assert not connection.ok
    assert "Check the key" in connection.message
