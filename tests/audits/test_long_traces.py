"""A trace too long to read at every request."""

import contextlib
import io
import json
import random
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from promptlab.audits import trace_backlog, traces
from promptlab.audits.import_tallies import command_job
from promptlab.audits.imports.batches import store_items
from promptlab.audits.models import Channel, Interaction, LaterSteps, PendingTrace
from promptlab.audits.preparation import Preparer
from promptlab.common.transactions import write_transaction
from promptlab.core.traces import assembly
from promptlab.core.traces.files import Reader
from tests.audits.checks import assert_counts_match_the_rows
from tests.audits.long_runs import ASKED, REPLY, long_run, tool_span
from tests.core.traces.samples import TRACE, chat, lines, otlp_json, otlp_protobuf, said, span
from tests.releases.conftest import FIRST_RELEASE, unpack_database
from tests.server import wait_for

PROTOBUF = "application/x-protobuf"
OTHER = "7" * 32
READ = ("prompt", "response", "tools", "outcome", "reason", "agent__name", "created", "model")


def send(api, spans, each=None):
    each = each or len(spans)
    for start in range(0, len(spans), each):
        body = otlp_protobuf(spans[start : start + each])
        assert api.post("/v1/traces", body, PROTOBUF).status_code == 200


def read_of(trace=TRACE):
    assert_counts_match_the_rows()
    return list(Interaction.objects.filter(trace_id=trace).order_by("created").values(*READ))


def calls_stored():
    return len(Interaction.objects.get().tools)


@pytest.fixture(autouse=True)
def soon_long(monkeypatch):
    monkeypatch.setattr(trace_backlog, "SHORT_STEPS", 4)


@pytest.fixture
def pause(monkeypatch):
    """Time passes only in this, and the server's background work then has its turn."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])

    def pause(seconds):
        now[0] += timedelta(seconds=seconds)
        traces.read_quiet_traces()

    return pause


@pytest.fixture
def work(db, monkeypatch):
    """The steps that were assembled, and the characters that were handed to the database."""
    counted, assemble = Counter(), assembly.interactions

    def count_steps(found):
        counted["steps"] += len(found)
        return assemble(found)

    def count_characters(execute, sql, params, many, context):
        if sql.startswith(("INSERT", "UPDATE")):
            counted["characters"] += len(str(params))
        return execute(sql, params, many, context)

    monkeypatch.setattr(assembly, "interactions", count_steps)
    with connection.execute_wrapper(count_characters):
        yield counted


def answers(count, trace, parent=1):
    return [
        span(number, parent, chat([said("user", f"Sum {number}.")], "Done."), trace=trace)
        for number in range(2, count + 2)
    ]


@pytest.mark.parametrize(
    ("spans_of", "seconds_apart"),
    [
        (long_run, 0),
        (long_run, 30),
        (lambda count, trace: long_run(count, trace)[::-1], 0),
        (answers, 0),
        (lambda count, trace: answers(count, trace, parent=None), 0),
    ],
    ids=["root last", "slow", "root first", "every span an answer", "every span a root"],
)
def test_ten_times_the_spans_are_at_most_twelve_times_the_work(
    api, work, pause, spans_of, seconds_apart
):
    def cost(count, trace):
        work.clear()
        for one in spans_of(count, trace):
            send(api, [one])
            pause(seconds_apart)
        pause(600)
        assert not LaterSteps.objects.filter(is_read=False).exists()
        return work.copy()

    few, many = cost(20, TRACE), cost(200, OTHER)

    assert few["steps"] < many["steps"] <= 12 * few["steps"]
    assert few["characters"] < many["characters"] <= 12 * few["characters"]


def test_an_import_reads_a_trace_once_with_the_steps_that_wait(api, work, pause):
    spans = long_run(40)
    send(api, spans[:10])
    send(api, spans[10:12])
    assert LaterSteps.objects.exists()
    text = lines(*(otlp_json([one]) for one in spans[12:]))
    work.clear()

    items = Reader(io.BytesIO(text.encode()), "spans.jsonl")
    store_items(items, job=command_job("key", "spans"), default_agent="", on_batch=lambda _: None)

    assert work["steps"] <= 2 * len(spans)
    send(api, long_run(40, OTHER))
    assert (read_of(), LaterSteps.objects.count()) == (read_of(OTHER), 0)


@pytest.mark.parametrize("seed", range(5))
def test_any_order_with_repeats_and_pauses_ends_as_one_request_would(api, pause, seed):
    chance, spans = random.Random(seed), long_run(30)
    spans += chance.sample(spans, 10)
    chance.shuffle(spans)
    while spans:
        size = chance.randint(1, 3)
        send(api, spans[:size])
        del spans[:size]
        pause(chance.choice([0, 0, 0, 1, 20]))
    pause(600)

    send(api, long_run(30, OTHER))
    assert read_of() == read_of(OTHER)
    assert [(row["response"], len(row["tools"])) for row in read_of()] == [(REPLY, 27)]


def test_the_answer_and_the_root_are_each_read_at_once(api, pause):
    *working, answer, root = long_run(30)
    send(api, working[:-1])
    send(api, working[-1:])
    assert calls_stored() == 26

    send(api, [answer])
    assert (calls_stored(), Interaction.objects.get().response) == (27, REPLY)
    root["attributes"]["gen_ai.agent.name"] = "accountant"
    send(api, [root])
    assert Interaction.objects.get().agent.name == "accountant"


def test_a_running_trace_is_read_as_it_grows_and_when_it_goes_quiet(api, pause):
    send(api, long_run(40)[:-2], each=1)
    assert 37 / trace_backlog.GROWTH < calls_stored() < 37
    pause(1)
    assert calls_stored() < 37
    pause(1)
    assert calls_stored() == 37


def test_asking_for_a_trace_by_its_id_gives_all_that_was_acknowledged(api, pause):
    spans = long_run(12)
    send(api, spans[1:])
    send(api, [tool_span(20)])
    assert calls_stored() == 9
    [item] = api.get(f"/api/v1/interactions?trace_id={TRACE.upper()}").json()["items"]
    assert len(item["tools"]) == 10


@pytest.mark.parametrize("path", ["/agents/", "/api/v1/interactions", "/api/v1/agents/shop/stats"])
def test_spans_that_follow_the_root_are_read_for_whoever_looks(api, client, client_as, pause, path):
    send(api, long_run(12))
    send(api, [tool_span(20)])
    client.get(path)
    assert calls_stored() == 9
    viewer = api if path.startswith("/api") else client_as("viewer")
    assert viewer.get(path).status_code == 200
    assert calls_stored() == 10


def test_a_later_reading_still_falls_back_on_the_tokens_name(api, pause):
    for spans in (long_run(12)[:-1], [tool_span(20)]):
        api.post("/v1/traces", otlp_json(spans, "unknown_service"))
    pause(2)
    assert [(row["agent__name"], len(row["tools"])) for row in read_of()] == [("tests", 10)]


@pytest.mark.parametrize("is_read_meanwhile", [False, True])
def test_steps_that_come_during_a_reading_are_not_lost(api, pause, is_read_meanwhile):
    send(api, long_run(12))
    send(api, [tool_span(20)])
    slow = traces.TraceBatch({TRACE: None}, Preparer(Channel.OTLP))
    send(api, [tool_span(21)])
    if is_read_meanwhile:
        pause(2)
    with write_transaction():
        slow.save()
    pause(2)
    assert calls_stored() == 11


def test_a_reading_that_meets_a_full_disk_is_done_later(api, pause, monkeypatch):
    def fail(*_):
        raise OperationalError("database or disk is full")

    spans = long_run(12)
    send(api, spans[:-2])
    with monkeypatch.context() as patch:
        patch.setattr("promptlab.audits.counts.Changes.save", fail)
        assert api.post("/v1/traces", otlp_json(spans[-2:])).status_code == 503
        with pytest.raises(OperationalError):
            pause(2)
        assert api.get(f"/api/v1/interactions?trace_id={TRACE}").json()["count"] == 1
    pause(1)
    assert [row["response"] for row in read_of()] == [REPLY]


def test_a_trace_that_cannot_be_read_holds_up_no_other(api, pause, caplog):
    for trace in (TRACE, OTHER):
        send(api, long_run(12, trace))
        send(api, [tool_span(20, trace)])
        pause(0.5)
    LaterSteps.objects.filter(trace_id=TRACE).update(steps="[")
    pause(2)
    pause(2)
    assert len(read_of(OTHER)[0]["tools"]) == 10
    assert LaterSteps.objects.get(is_read=False).trace_id == TRACE
    assert caplog.text.count(f"Could not read the trace {TRACE}") == 1


def test_steps_that_wait_outlast_the_day_but_not_their_agent(api, pause, monkeypatch):
    send(api, long_run(12))
    send(api, [tool_span(20)])
    monkeypatch.setattr(traces, "KEEP_STEPS", timedelta(seconds=-1))
    traces.forget_old_steps()
    assert (PendingTrace.objects.count(), LaterSteps.objects.count()) == (1, 1)

    assert api.delete("/api/v1/agents/shop").status_code == 200
    pause(2)
    assert [model.objects.count() for model in (Interaction, PendingTrace, LaterSteps)] == [0] * 3


def test_later_steps_that_were_read_go_with_the_rest_after_a_day(api, pause):
    send(api, long_run(12))
    send(api, [tool_span(20)])
    pause(3600 * 23)
    traces.forget_old_steps()
    assert LaterSteps.objects.get().is_read
    pause(3600 * 2)
    traces.forget_old_steps()
    assert (PendingTrace.objects.count(), LaterSteps.objects.count(), calls_stored()) == (0, 0, 10)


def test_a_history_that_every_span_repeats_is_kept_about_once(api, pause):
    history, spans = list(ASKED), []
    for number in range(2, 60):
        call = {"type": "tool_call", "id": f"c{number}", "name": "read"}
        spans.append(span(number, 1, chat(history, call)))
        result = {"type": "tool_call_response", "id": f"c{number}", "response": "paid " * 100}
        history += [said("assistant", call), said("tool", result)]
    send(api, spans, each=1)
    pause(600)
    send(api, [one | {"trace_id": OTHER} for one in spans])

    rows = [PendingTrace.objects.get(pk=TRACE), *LaterSteps.objects.all()]
    assert sum(len(row.steps) for row in rows) <= 2 * len(PendingTrace.objects.get(pk=OTHER).steps)
    assert read_of() == read_of(OTHER)


def post(server, spans):
    body, headers = otlp_protobuf(spans), {"Content-Type": PROTOBUF}
    while (status := server.request("POST", "/v1/traces", body, headers)[0]) == 503:
        pass
    assert status == 200


def calls_listed(server):
    return [len(item["tools"]) for item in server.api("/interactions?agent=shop")["items"]]


@pytest.mark.slow
def test_the_last_reading_is_done_after_kill_9(server):
    post(server, long_run(100))
    post(server, [tool_span(200)])
    server.stop()
    with contextlib.closing(sqlite3.connect(server.home / "promptlab.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM audits_latersteps").fetchone() == (1,)
    server.start()
    # Not through the API, which would have it read.
    with contextlib.closing(sqlite3.connect(server.home / "promptlab.sqlite3")) as database:
        calls = "SELECT json_array_length(tools) FROM audits_interaction"
        wait_for(lambda: database.execute(calls).fetchall() == [(98,)])


@pytest.mark.slow
def test_senders_that_race_lose_no_span_of_a_long_trace(server):
    spans = long_run(300)
    random.Random(1).shuffle(spans)
    assert server.token
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda one: post(server, [one]), spans))
    wait_for(lambda: calls_listed(server) == [297])


def test_steps_that_the_first_release_kept_are_read_with_later_ones(home, start_server):
    with contextlib.closing(sqlite3.connect(unpack_database(home))) as database, database:
        database.execute("UPDATE audits_pendingtrace SET updated = datetime('now')")
    server = start_server()
    server.token = json.loads((FIRST_RELEASE / "expected.json").read_bytes())["token"]
    [before] = server.api(f"/interactions?trace_id={TRACE}")["items"]

    post(server, [tool_span(number) for number in range(10, 90)])
    post(server, [tool_span(90)])

    [after] = server.api(f"/interactions?trace_id={TRACE}")["items"]
    assert (after["response"], after["tools"][0]) == (before["response"], before["tools"][0])
    assert len(after["tools"]) == len(before["tools"]) + 81
