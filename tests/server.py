"""A real `promptlab serve` process, on a port that the system picks."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from functools import cached_property

from urllib3 import encode_multipart_formdata

PROMPTLAB = (sys.executable, "-m", "promptlab")
OUTSIDE = re.compile(
    r"^(PROMPTLAB|DJANGO|OPENAI|ANTHROPIC|OLLAMA|AZURE|GEMINI|OTEL|CLAUDE|CODEX|CURSOR)"
    r"|^(LANGSMITH|LANGCHAIN|OPENINFERENCE)_"
    r"|^(GITHUB|GITLAB|CI)_|_API_KEY$|_PROXY$",
    re.I,
)


def wait_for(condition, seconds=60):
    """The first truthy result of `condition`. The limit only stops a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


class Server:
    def __init__(self, home, env=None, command=PROMPTLAB, cwd=None):
        self.home, self.command, self.cwd = home, command, cwd or home
        self.env = {**os.environ, "PROMPTLAB_HOME": str(home), **(env or {})}
        self.log = home / "server.log"
        self.port = 0

    def start(self):
        """Starts it, on the same port as before if it has run already."""
        with self.log.open("w") as log:
            command = [*self.command, "serve", "--port", str(self.port), "--no-browser"]
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.cwd, stdout=log, stderr=log
            )
        wait_for(
            lambda: "is serving at" in self.log.read_text() or self.process.poll() is not None, 180
        )
        assert self.process.poll() is None, self.log.read_text()
        self.url = (self.home / "address").read_text()
        self.port = int(re.search(r"\d+$", self.url)[0])
        return self

    def stop(self):
        """With SIGKILL, so that nothing is given the chance to tidy up."""
        self.process.kill()
        self.process.wait()

    def run(self, *args):
        done = subprocess.run(
            [*self.command, *args], env=self.env, cwd=self.cwd, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @cached_property
    def token(self):
        return self.run("token", "create", "tests")

    def login_link(self):
        """The link that the first start printed, and then new ones."""
        printed = not vars(self).get("link_used") and re.search(
            r"http\S+/login/\S+", self.log.read_text()
        )
        self.link_used = True
        return printed[0] if printed else self.run("login-link")

    def request(self, method, path, body=None, headers=None):
        """Status and body, as the owner. A body that is not bytes is sent as JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            **(headers or {}),
        }
        try:
            response = urllib.request.urlopen(
                urllib.request.Request(self.url + path, data, headers, method=method)
            )
        except urllib.error.HTTPError as error:
            response = error
        with response:
            content = response.read()
        is_json = "json" in response.headers.get_content_type()
        return response.status, json.loads(content) if is_json else content

    def api(self, path, body=None):
        """GET, or POST when there is a body, under /api/v1. It must succeed."""
        status, content = self.request("GET" if body is None else "POST", f"/api/v1{path}", body)
        assert status < 300, content
        return content


class Visitor:
    """Keeps cookies and sends forms, as a browser without scripts would.

    A file is a pair of its name and text.
    """

    def __init__(self, server):
        self.server, self.cookies = server, urllib.request.HTTPCookieProcessor()

    def get(self, address, body=None, headers=None):
        request = urllib.request.Request(
            urllib.parse.urljoin(self.server.url, address), body, headers or {}
        )
        with urllib.request.build_opener(self.cookies).open(request) as answer:
            return answer.read().decode()

    def post(self, address, fields):
        token = next(
            cookie.value for cookie in self.cookies.cookiejar if cookie.name == "promptlab_csrf"
        )
        body, kind = encode_multipart_formdata(fields)
        return self.get(address, body, {"Content-Type": kind, "X-CSRFToken": token})
