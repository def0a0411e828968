"""Calls every API route of a server that holds the first release's data, and keeps the answers.

The requests are those of a program written for that release, so change none of them: add more.
"""

import json
import time
from email.message import Message
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from tests.audits.teacher.log_server import says
from tests.server import wait_for

REWRITE = "As a careful engineer, fix the login bug, and explain its cause and how you checked it."
TEMPLATE = b"task_type: haiku\nversion: 1\npersona: {default: A poet.}\nformat: {default: Verse.}\n"
ATTEMPT = {
    "id": "attempt-1",
    "run_id": "tour",
    "attempt": 1,
    "project": "shop",
    "agent": "coder",
    "task_id": "tour",
    "task": "fix the login bug",
    "outcome": "continued",
    "tampering": [{"kind": "test_skipped", "detail": "in test_app.py"}],
    "gates": [
        {
            "type": "test",
            "status": "failed",
            "failures": [{"file": "test_app.py", "line": 3, "name": "test_login", "message": "no"}],
        },
        {
            "type": "coverage",
            "status": "failed",
            "percent": 40.5,
            "least_covered": [{"file": "app.py", "percent": 40.5, "missing": "3-9"}],
        },
    ],
}
GAVE_UP = {
    "id": "tour-1",
    "agent": "coder",
    "task_id": "tour",
    "model": "small",
    "trace_id": "trace-1",
    "conversation_id": "chat-1",
    "context": {"team": "web"},
    "prompt": "Find the logs for error 500",
    "response": "No logs found.",
    "tools": [
        {
            "name": "search_logs",
            "status": "error",
            "arguments": {"code": 500},
            "result": None,
            "error": "Timed out",
            "duration_ms": 150.5,
        }
    ],
}
LONG_AGO = {"agent": "old", "prompt": "6 x 7?", "response": "42", "timestamp": "2020-01-01T00:00Z"}


class Answer(NamedTuple):
    route: str  # such as `GET /prompts/{id}`
    status: int
    headers: Message
    body: object


class Tour:
    def __init__(self, server, model):
        self.server = server
        self.model = model
        self.answers = []

    def call(self, route, *values, body=None, query=None, headers=None, status=200):
        """`values` fill the route's placeholders, in order."""
        method, pattern = route.split()
        fillers = iter(values)
        steps = [str(next(fillers)) if "{" in step else step for step in pattern.split("/")]
        url = f"{self.server.url}/api/v1{'/'.join(steps)}?{urlencode(query or {})}"
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        usual = {"Authorization": f"Bearer {self.server.token}", "Content-Type": "application/json"}
        try:
            response = urlopen(Request(url, data, usual | (headers or {}), method=method))
        except HTTPError as error:
            response = error
        with response:
            content = response.read().decode()
        assert response.status == status, (route, content)
        if response.headers.get_content_type() == "application/json":
            content = json.loads(content)
        self.answers.append(Answer(route, status, response.headers, content))
        return content

    def run(self):
        self.read_what_was_stored()
        self.prompts()
        self.gates_and_audits()
        self.lessons()
        self.team()
        self.projects()
        self.errors()
        return self.answers

    def read_what_was_stored(self):
        self.call("GET /prompts")
        self.call("GET /prompts/{id}", 1)
        self.call("GET /gate-runs")
        self.call("GET /interactions", query={"retries": "true"})
        self.call("GET /otlp/unread")
        self.call("GET /agents/{name}/stats", "coder")
        self.call("GET /agents/{name}/stats", "nobody")
        self.call("GET /tasks/{task_id}", "t1")
        self.call("GET /teacher-audits/{id}", 1)
        self.call("GET /lessons")
        self.call("GET /lessons/{id}", 1)
        self.call("GET /lessons/{id}", 3)

    def prompts(self):
        asked = {"prompt": "fix the login bug", "task_id": "tour"}
        entry = self.call("POST /enhance", body=asked)["id"]
        self.call("POST /enhance", body=asked | {"analyze_only": True})
        self.call("POST /prompts/{id}/refine", entry, body={"feedback": "KeyError: 'user'"})
        self.call("POST /prompts/{id}/refine", entry, body={"action": "accept"})
        self.model.script(REWRITE)
        rewrite = self.call("POST /optimize", body=asked)["id"]
        self.call("POST /optimize", body={"prompt": " "})
        self.call("GET /optimize/stats")
        self.call("GET /prompts/{id}", rewrite)
        self.call("DELETE /prompts/{id}", rewrite)

    def gates_and_audits(self):
        self.call("POST /gate-runs", body=ATTEMPT)
        self.call("GET /gate-runs", query={"run_id": "tour"})
        nudge = self.call("POST /interactions", body=GAVE_UP)["nudge_id"]
        self.call("POST /nudges/{nudge_id}/result", nudge, body={"response": "Found 3 entries."})
        short_lived = LONG_AGO | {"agent": "gone"}
        self.call("POST /interactions", body=[LONG_AGO, short_lived], query={"imported": "true"})
        self.call("DELETE /agents/{name}", "gone")

        self.model.script(says("unsure"))
        asked = {"agent": "coder", "interaction_id": GAVE_UP["id"]}
        audit = self.call("POST /teacher-audits", body=asked)["id"]
        wait_for(lambda: self.server.api(f"/teacher-audits/{audit}")["state"] == "done")
        self.call("GET /teacher-audits/{id}", audit)
        self.call("POST /tasks/{task_id}/outcome", "tour", body={"verified": True})
        self.call("GET /tasks/{task_id}", "tour")
        self.call("DELETE /tasks/{task_id}/outcome", "tour")
        self.call("GET /scoreboard", query={"days": 3650})

    def lessons(self):
        self.call("POST /lessons/{id}/reject", 2)
        self.call("POST /lessons/{id}/accept", 3, body={"agent": "coder"})
        self.call("GET /agents/{name}/instructions", "coder")
        self.call("GET /agents/{name}/instructions", "coder", query={"max_tokens": 1})
        self.call("GET /team")
        self.call("POST /lessons/{id}/reword", 3, body={"text": "Look first."})
        self.call("POST /lessons/{id}/undo", 3)

    def team(self):
        self.call("GET /me")
        record = {"id": "0" * 32, "kind": "gate_run", "created": time.time(), "payload": ATTEMPT}
        self.call("POST /inbox", body={"records": [record, record, "not a record"]})
        self.call("GET /templates")
        self.call("PUT /templates/{kind}/{name}", "task", "haiku", body=TEMPLATE, status=201)
        self.call("PUT /templates/{kind}/{name}", "task", "haiku", body=TEMPLATE + b"# Ours\n")
        self.call("GET /templates/{kind}/{name}", "task", "haiku")
        files = [{"path": "haiku.yaml", "text": TEMPLATE.decode()}]
        self.call("POST /templates/preview", body={"files": files})
        self.call("POST /templates", body={"files": files, "draft": True})

    def projects(self):
        files = {"file:login.py": ["1", ["source", 9, {"login": 2}, [["login", 3]]]]}
        project = {"name": "shop", "key": "1" * 32, "opens": True, "overview": {"name": "shop"}}
        payload = project | {"records": files, "digest": "1"}
        record = {"id": "1" * 32, "kind": "project", "created": time.time(), "payload": payload}
        self.call("POST /inbox", body={"records": [record]})
        self.call("POST /enhance", body={"prompt": "fix the login bug", "project": "shop"})
        self.call("DELETE /projects/{id}", self.call("GET /projects")["items"][0]["id"])

    def errors(self):
        self.call("POST /enhance", body=b"{", status=400)
        self.call("GET /me", headers={"Authorization": "Bearer wrong"}, status=401)
        self.call("GET /prompts/{id}", 999, status=404)
        self.call("POST /lessons/{id}/undo", 2, status=409)
        self.call("POST /interactions", body=[{}] * 1001, status=413)
        self.call("GET /prompts", query={"limit": 0}, status=422)

        put = ("PUT /templates/{kind}/{name}", "task", "haiku")
        self.call(*put, body=TEMPLATE, headers={"If-Match": '"stale"'}, status=412)
        invalid = TEMPLATE + b"colour: red\n"
        self.call(*put, body=invalid, status=422)
        files = [{"path": "haiku.yaml", "text": invalid.decode()}]
        self.call("POST /templates", body={"files": files}, status=422)
