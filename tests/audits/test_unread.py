"""A 200 for records that gave nothing is shown to a person."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from promptlab.audits.models import Interaction, OtlpSender
from promptlab.audits.unread import senders
from tests.core.traces import coding_events
from tests.core.traces.samples import agent_run, otlp_json, otlp_protobuf, span

OTHER = "ab" * 16
PLAIN = {"http.route": "/ask"}
UNKNOWN = [span(1, None, {"my.prompt": "Hello"}, trace=OTHER, name="ask the model")]
NO_CONTENT = [span(1, None, {"gen_ai.operation.name": "chat"}, trace=OTHER)]


def send(api, spans, service="shop"):
    """The warning in the answer, if there is one."""
    answer = api.post("/v1/traces", otlp_json(spans, service))
    assert answer.status_code == 200
    return answer.json().get("partialSuccess", {}).get("errorMessage")


def listed(api):
    rows = api.get("/api/v1/otlp/unread").json()["items"]
    return [(row["service"], row["cause"], row["spans"], row["log_records"]) for row in rows]


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(delay):
        later = senders.timezone.now() + delay
        monkeypatch.setattr(senders.timezone, "now", lambda: later)

    return move_the_clock


def test_unknown_spans_show_in_the_answer_and_on_the_empty_pages(api, client_as):
    answer = api.post("/v1/traces", otlp_protobuf(UNKNOWN), "application/x-protobuf")
    partial = ExportTraceServiceResponse.FromString(answer.content).partial_success
    assert partial.rejected_spans == 0
    assert "shop sent 1 span with the token 'tests'" in partial.error_message
    assert "Instrument the agent" in send(api, UNKNOWN)
    for path in ("/agents/", "/overview/"):
        page = client_as("viewer").get(path).text
        assert all(text in page for text in ("shop", "2 spans", "tests", "ask the model"))
        assert "Nothing needs attention" not in page


def test_the_notice_goes_once_the_service_is_understood_and_stays_away(api):
    send(api, UNKNOWN)
    assert (send(api, agent_run()), listed(api)) == (None, [])
    assert (send(api, UNKNOWN), listed(api)) == (None, [])


def test_one_service_does_not_hide_another(api):
    send(api, agent_run())
    send(api, UNKNOWN, "bot")
    assert listed(api) == [("bot", "unrecognised", 1, 0)]


def test_the_early_spans_of_a_trace_are_reported_only_if_its_turn_never_comes(api, wait):
    assert (send(api, [span(9, 1, PLAIN)], "database"), listed(api)) == (None, [])
    wait(senders.PATIENCE)
    assert listed(api) == [("database", "unrecognised", 1, 0)]
    send(api, agent_run())
    assert listed(api) == []


def test_a_gateways_root_after_the_turn_is_no_cause_for_a_warning(api):
    send(api, agent_run()[1:])
    assert (send(api, [span(1, None, PLAIN)], "gateway"), listed(api)) == (None, [])


def test_spans_with_no_content_say_how_to_turn_it_on(api, member, wait):
    assert send(api, NO_CONTENT) is None  # its messages may follow as log records
    assert listed(api) == [("shop", "no_content", 1, 0)]
    assert "CAPTURE_MESSAGE_CONTENT" in member.get("/agents/").text
    wait(senders.PATIENCE)
    assert "CAPTURE_MESSAGE_CONTENT" in send(api, NO_CONTENT)


def test_content_that_stops_coming_is_reported(api, wait):
    send(api, agent_run())
    send(api, NO_CONTENT)
    assert listed(api) == []
    wait(senders.PATIENCE)
    assert listed(api) == [("shop", "no_content", 1, 0)]


@pytest.mark.parametrize(
    ("logs", "expected"),
    [
        (coding_events.export(("asked", {}), service="bot", prefix="bot"), "unrecognised"),
        (
            coding_events.export(("gen_ai.user.message", {"content": "Hi"}), prefix="x"),
            "no_ids",
        ),
        (coding_events.export(*coding_events.hidden_turn()), "no_content"),
    ],
)
def test_log_records_are_reported_too(api, logs, expected):
    api.post("/v1/logs", logs)
    [(_, cause, spans, log_records)] = listed(api)
    assert (cause, spans) == (expected, 0)
    assert log_records == len(logs["resourceLogs"][0]["scopeLogs"][0]["logRecords"])


def test_claude_codes_events_may_come_one_by_one_and_twice(api):
    events = list(enumerate([("plugin_loaded", {}), *coding_events.turn()]))
    for number, event in events + events:
        answer = api.post("/v1/logs", coding_events.export(event, first=number))
        assert (answer.json(), listed(api)) == ({}, [])
    row = Interaction.objects.get()
    assert (row.response, len(row.tools), row.input_tokens) == ("Two jobs failed.", 1, 190)


def test_a_member_can_ignore_a_service_that_is_no_agent(api, member):
    send(api, UNKNOWN)
    member.post(f"/agents/unread/{OtlpSender.objects.get().pk}/ignore/")
    assert (send(api, UNKNOWN), listed(api)) == (None, [])


def test_a_token_that_only_sends_sees_only_its_own(api, api_as):
    sender = api_as("member", send_only=True)
    send(api, UNKNOWN, "theirs")
    send(sender, UNKNOWN, "mine")
    assert [row[0] for row in listed(sender)] == ["mine"]
    assert [row[0] for row in listed(api)] == ["mine", "theirs"]


def test_names_are_masked_and_stay_text(api, member):
    key = "sk-" + "Ab1" * 10
    send(api, [UNKNOWN[0] | {"name": f"GET {key} \0"}], "<b>\ud800" + "x" * 500)
    page = member.get("/agents/").text
    assert (key in page, "&lt;b&gt;" in page) == (False, True)


def test_the_list_is_bounded_in_size_and_age(api, monkeypatch, wait):
    monkeypatch.setattr(senders, "MAX_SENDERS", 2)
    for service in "abc":
        send(api, UNKNOWN, service)
    assert [row[0] for row in listed(api)] == ["c", "b"]
    wait(senders.KEEP + timedelta(seconds=1))
    senders.forget_quiet_senders()
    assert not OtlpSender.objects.exists()


def test_a_service_that_is_understood_costs_one_read_a_request(api):
    send(api, agent_run())
    with CaptureQueriesContext(connection) as queries:
        send(api, agent_run(OTHER))
    own = [query["sql"] for query in queries if "otlpsender" in query["sql"]]
    assert [sql.split()[0] for sql in own] == ["SELECT"]


@pytest.mark.parametrize("is_team", [False, True], ids=["local", "team"])
def test_doctor_tells_of_it(server, cli, is_team):
    env = {"PROMPTLAB_URL": server.url, "PROMPTLAB_TOKEN": server.token} if is_team else {}
    assert "traces" not in cli("doctor", env=env).stdout
    assert server.token
    assert server.request("POST", "/v1/traces", otlp_json(UNKNOWN))[0] == 200
    done = cli("doctor", env=env)
    assert done.returncode == 0
    assert "! warning  traces     shop sent 1 span with the token" in done.stdout
    assert "Instrument the agent" in done.stdout


@pytest.mark.parametrize("each", [1, 2, 3])
def test_hidden_content_is_reported_however_its_events_are_split(api, each):
    events = coding_events.hidden_turn()
    for start in range(0, len(events), each):
        api.post("/v1/logs", coding_events.export(*events[start : start + each], first=start))
    assert [row[:2] for row in listed(api)] == [("claude-code", "no_content")]
