"""Two web nodes and two workers, on real PostgreSQL and Redis."""

import contextlib
import http.client
import importlib
import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import services
from tests.audits.long_runs import long_run
from tests.core.traces.samples import otlp_json
from tests.gates.runs import attempt
from tests.model_server import ModelServer, Reply
from tests.server import PROMPTLAB, Server, Visitor, wait_for

ROWS = 3000


@pytest.fixture
def nodes(tmp_path):
    with contextlib.ExitStack() as stack:
        env = {
            "PROMPTLAB_DATABASE_URL": stack.enter_context(services.postgres()),
            "PROMPTLAB_REDIS_URL": stack.enter_context(services.redis()),
            "PROMPTLAB_SECRET_KEY": "a key that every node shares, long enough to pass for real",
        }
        servers = []
        for name in ("one", "two"):
            (tmp_path / name).mkdir()
            servers.append(Server(tmp_path / name, env))
        # Together, so that they race to migrate the empty database.
        with ThreadPoolExecutor() as pool:
            for server in pool.map(Server.start, servers):
                stack.callback(server.stop)
        servers[1].token = servers[0].token
        yield servers


@pytest.fixture
def start_worker(nodes):
    workers = []

    def start():
        workers.append(
            subprocess.Popen([*PROMPTLAB, "worker"], env=nodes[0].env, stdout=subprocess.DEVNULL)
        )
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


@pytest.mark.slow
def test_nothing_is_lost_or_done_twice_when_a_node_and_a_worker_are_killed(nodes, start_worker):
    doomed, survivor = nodes
    first_worker = start_worker()
    # A batch has no ids to tell repeats by, so a step done twice would show.
    visitor = Visitor(doomed)
    visitor.get(survivor.login_link())  # signs in on one node, and uploads to the other
    visitor.post(
        "/batches/", {"file": ("prompts.txt", "\n".join(f"fix bug {n}" for n in range(ROWS)))}
    )
    wait_for(lambda: survivor.api("/prompts?limit=1")["count"])
    first_worker.kill()
    first_worker.wait()
    assert survivor.api("/prompts?limit=1")["count"] < ROWS
    start_worker()

    def report(number):
        """As an exporter would: to either node, and again elsewhere until it is acknowledged."""
        if number == 60:
            doomed.stop()
        reply = {"id": f"i{number}", "prompt": "Find it", "response": "No data found.", "tools": []}
        run = attempt(f"r{number % 5}", number + 1, ["F401"]) | {"id": f"g{number}"}
        for path, body in (("interactions", reply), ("gate-runs", run)):
            body["task_id"] = f"t{number % 5}"
            with contextlib.suppress(OSError, http.client.HTTPException, json.JSONDecodeError):
                if number % 2 and doomed.request("POST", f"/api/v1/{path}", body)[0] == 200:
                    continue
            survivor.api(f"/{path}", body)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(report, range(120)))

    wait_for(lambda: survivor.api("/prompts?limit=1")["count"] >= ROWS, 300)
    pages = [
        survivor.api(f"/prompts?limit=1000&offset={start}")["items"]
        for start in range(0, ROWS + 1, 1000)
    ]
    assert sorted(item["original"] for page in pages for item in page) == sorted(
        f"fix bug {n}" for n in range(ROWS)
    )
    replies = survivor.api("/interactions?limit=1000")["items"]
    assert len(replies) == survivor.api("/gate-runs?limit=1")["count"] == 120
    assert sum(bool(reply["nudge_id"]) for reply in replies) == 5
    assert survivor.api("/scoreboard")["items"][0]["tasks"] == 5


@pytest.mark.slow
def test_a_long_trace_that_is_split_between_nodes_is_read_whole_by_the_survivor(nodes):
    spans = long_run(300)
    random.Random(1).shuffle(spans)

    def send(number):
        assert nodes[number % 2].request("POST", "/v1/traces", otlp_json([spans[number]]))[0] == 200

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send, range(len(spans))))
    nodes[1].stop()

    def calls():
        return [len(item["tools"]) for item in nodes[0].api("/interactions")["items"]]

    wait_for(lambda: calls() == [297])


@pytest.mark.slow
def test_a_worker_outlasts_redis_and_stops_at_once_in_the_middle_of_a_job(start_server):
    with contextlib.ExitStack() as stack:
        model, url = stack.enter_context(ModelServer()), stack.enter_context(services.redis())
        server = start_server(model.env() | {"PROMPTLAB_REDIS_URL": url})
        worker = stack.enter_context(
            services.running([*PROMPTLAB, "worker"], lambda: True, env=server.env)
        )
        redis, owner = (
            stack.enter_context(importlib.import_module("redis").from_url(url)),
            Visitor(server),
        )
        owner.get(server.login_link())

        def refuse_everything(request):
            redis.execute_command("ACL SETUSER default -@write")
            return "Tea is a drink."

        model.script(refuse_everything, "Tea is warm.")
        owner.post("/compare/", {"prompt": "Describe tea", "max_tokens": 50})
        wait_for(lambda: "Tea is warm." in owner.get("/compare/1/"))
        wait_for(lambda: any(entry["object"] in ("hset", "expire") for entry in redis.acl_log()))
        redis.execute_command("ACL SETUSER default +@all")
        redis.flushall()

        model.asked.clear()
        model.script(Reply(hang=True))
        owner.post("/compare/", {"prompt": "Describe coffee", "max_tokens": 50})
        assert model.asked.wait(60)
        worker.terminate()
        assert worker.wait(60) == 0


@pytest.mark.django_db
def test_a_load_balancer_may_probe_a_node_by_its_own_address(client):
    assert [
        client.get(path, headers={"Host": "node-2:8000"}).status_code
        for path in ("/healthz", "/login/")
    ] == [
        200,
        400,
    ]


def test_a_mistyped_redis_address_is_named_without_its_password(cli):
    done = cli("worker", env={"PROMPTLAB_REDIS_URL": "redis://:hunter2/0"})
    assert (done.returncode, "PROMPTLAB_REDIS_URL" in done.stderr, "hunter2" in done.stderr) == (
        2,
        True,
        False,
    )


@pytest.mark.slow
def test_an_exporter_is_told_to_retry_while_the_database_is_away(tmp_path):
    with services.postgres() as url:
        server = Server(tmp_path, {"PROMPTLAB_DATABASE_URL": url}).start()
        assert server.token
    try:
        assert [
            server.request("POST", path, {})[0] for path in ("/v1/traces", "/api/v1/enhance")
        ] == [503, 503]
    finally:
        server.stop()


@pytest.mark.slow
def test_a_template_published_on_one_node_applies_on_the_other_at_once(nodes):
    one, other = nodes
    assert "detective" not in other.api("/enhance", {"prompt": "fix the login bug"})["enhanced"]
    path = "/api/v1/templates/task/debugging"
    text = one.request("GET", path)[1].replace(b"senior software engineer", b"detective")

    assert one.request("PUT", path, text, {"Content-Type": "application/yaml"})[0] == 200

    assert "detective" in other.api("/enhance", {"prompt": "fix the login bug"})["enhanced"]


@pytest.mark.slow
def test_a_cached_rewrite_and_a_goal_from_one_node_serve_the_other(request, monkeypatch):
    replies = (
        "You are an engineer. Fix the login bug so that we can ship on Friday.",
        "You are an editor. Polish it.",
    )
    with ModelServer(*replies) as model:
        model.configure(monkeypatch)
        one, other = request.getfixturevalue("nodes")
        first = {
            "prompt": "fix the login bug so that we can ship on Friday",
            "conversation_id": "c",
        }
        assert one.api("/optimize", first)["calls"] == 2

        assert other.api("/optimize", first)["cached"]
        one.api("/optimize", {**first, "conversation_id": "d"})
        other.api("/optimize", {"prompt": "polish it", "conversation_id": "d"})

    assert "ship on Friday" in model.requests[1].text
