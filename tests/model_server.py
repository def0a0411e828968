"""A scripted model on loopback that speaks the OpenAI and Anthropic protocols.

    with ModelServer() as server:
        server.configure(monkeypatch)  # or pass server.env() to a subprocess
        server.script("A plain reply.", Reply(status=429), Reply("Half a", cut=True))
        ...
        assert "the instruction" in server.requests[0].text

Each request takes the next reply, and the last one repeats. A reply may be a function of the
request. The judge of a rewrite has a script of its own, `server.judge(...)`, and approves by
default; its requests go to `judged`.
"""

import contextlib
import json
import re
import select
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ANTHROPIC_STOPS = {
    "stop": "end_turn",
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "content_filter": "refusal",
}


@dataclass
class Reply:
    text: str | list = ""  # a list gives the exact chunks
    finish: str = "stop"  # or length, content_filter, or any other reason
    tool_calls: list = field(default_factory=list)  # pairs of a name and its arguments
    first_call: int = 0  # numbers the calls' ids, for a client that wants them unique
    call_fields: dict = field(default_factory=dict)  # a provider's own, on each OpenAI tool call
    reasoning: str = ""  # sent in the protocol's own reasoning field
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: object = None  # sent as it is, in place of a model's reply: bytes, text or JSON
    cut: bool = False  # close the connection after the text, with no finish reason
    hang: bool = False  # send the text, if any, and then nothing until the client leaves
    linger: bool = False  # send the whole stream, and then hold the connection open
    hang_up: bool = False  # send the whole stream, and close unannounced as the next request comes
    stream: bool = True  # False answers a streaming request with plain JSON
    delay: float = 0  # seconds between chunks
    usage: tuple | None = (30, 12)

    @property
    def chunks(self):
        if isinstance(self.text, list):
            return self.text
        return [self.text[start : start + 4] for start in range(0, len(self.text), 4)]

    @property
    def reason(self):
        return "tool_calls" if self.tool_calls else self.finish


@dataclass
class ModelRequest:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def messages(self):
        """Pairs of a role and its text, the system prompt first, alike for both protocols."""
        system = [("system", _text(self.body["system"]))] if self.body.get("system") else []
        return system + [
            (message["role"], _text(message.get("content"))) for message in self.body["messages"]
        ]

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def max_tokens(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")


def _text(content):
    if isinstance(content, list):
        return "".join(_text(part.get("text") or part.get("content")) for part in content)
    return content or ""


def judgement(*points):
    """The judge's answer, from triples of the user's words, the rewrite's and a verdict."""
    keys = ("user", "rewrite", "verdict")
    return json.dumps({"points": [dict(zip(keys, point, strict=True)) for point in points]})


def approval(request):
    quotations = re.findall(r"<(?:instruction|prompt)>\n(.*?)\n</", request.messages[-1][1], re.S)
    return judgement((*quotations, "kept"))


class ModelServer:
    def __init__(self, *replies):
        self.requests = []
        self.judged = []
        self._judgements = [approval]
        self.asked = threading.Event()  # set by the first request
        self.client_left = threading.Event()  # set when a client closes its connection in mid-reply
        self._replies = list(replies) or ["OK"]
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.root = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(
            target=self._http.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True
        ).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        with self._lock:
            self._replies = list(replies)

    def judge(self, *replies):
        with self._lock:
            self._judgements = list(replies)

    def env(self, provider="openai-compatible", *, variable="PROMPTLAB_MODEL", name="scripted"):
        return {variable: f"{provider}:{name}", "PROMPTLAB_MODEL_BASE_URL": self.url}

    def configure(self, monkeypatch, provider="openai-compatible", **options):
        for name, value in self.env(provider, **options).items():
            monkeypatch.setenv(name, value)

    def _reply_to(self, request):
        is_judge = '{"points": [{"user"' in request.text
        with self._lock:
            (self.judged if is_judge else self.requests).append(request)
            script = self._judgements if is_judge else self._replies
            reply = script.pop(0) if len(script) > 1 else script[0]
        self.asked.set()
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = owner._reply_to(
            ModelRequest(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        )
        anthropic = self.path.partition("?")[0].endswith("/messages")
        try:
            if reply.hang and not reply.text:
                self._hang()
            elif reply.status != 200 or reply.body is not None:
                error = {
                    "type": "error",
                    "error": {"type": "api_error", "message": f"Scripted {reply.status}"},
                }
                self._whole(reply, error if reply.body is None else reply.body)
            elif body.get("stream") and reply.stream:
                self._stream(
                    reply, _anthropic_events(reply) if anthropic else _openai_events(reply)
                )
            else:
                self._whole(
                    reply, _anthropic_message(reply) if anthropic else _openai_completion(reply)
                )
        except OSError:
            self.close_connection = True
            owner.client_left.set()

    def _start(self, reply, headers):
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _whole(self, reply, body):
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self._start(reply, {"Content-Type": "application/json", "Content-Length": len(body)})
        self.wfile.write(body[: len(body) // 2] if reply.cut else body)
        self.close_connection |= reply.cut

    def _stream(self, reply, events):
        self._start(reply, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = (
                f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            )
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if reply.delay:
                time.sleep(reply.delay)
        if reply.hang or reply.linger:
            self._hang()
        elif reply.cut:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")
            if reply.hang_up:
                self.close_connection = True
                self.connection.recv(1)

    def _hang(self):
        self.close_connection = True
        while not self.server.owner._closing.is_set():
            if select.select([self.connection], [], [], 0.02)[0] and not self.connection.recv(
                1, socket.MSG_PEEK
            ):
                raise ConnectionResetError


def _openai_usage(reply):
    if not reply.usage:
        return None
    return {
        "prompt_tokens": reply.usage[0],
        "completion_tokens": reply.usage[1],
        "total_tokens": sum(reply.usage),
    }


def _openai_calls(reply):
    return [
        {
            "index": n,
            "id": f"call_{reply.first_call + n}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
            **reply.call_fields,
        }
        for n, (name, args) in enumerate(reply.tool_calls)
    ]


def _openai_completion(reply):
    message = {"role": "assistant", "content": "".join(reply.chunks) or None}
    message |= {"reasoning_content": reply.reasoning} if reply.reasoning else {}
    message |= {"tool_calls": _openai_calls(reply)} if reply.tool_calls else {}
    choice = {"index": 0, "message": message, "finish_reason": reply.reason}
    head = {"id": "c1", "object": "chat.completion", "created": 1, "model": "scripted"}
    return {**head, "choices": [choice], "usage": _openai_usage(reply)}


def _openai_events(reply):
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}

    def chunk(delta, finish=None):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    if reply.reasoning:
        yield chunk({"reasoning_content": reply.reasoning[:2]})
        yield chunk({"reasoning_content": reply.reasoning[2:]})
    yield from (chunk({"content": piece}) for piece in reply.chunks)
    for call in _openai_calls(reply):
        name, arguments = call["function"].values()
        yield chunk(
            {"tool_calls": [{**call, "function": {"name": name, "arguments": arguments[:3]}}]}
        )
        yield chunk(
            {"tool_calls": [{"index": call["index"], "function": {"arguments": arguments[3:]}}]}
        )
    if not (reply.cut or reply.hang):
        yield chunk({}, reply.reason)
        if reply.usage:
            yield {**head, "choices": [], "usage": _openai_usage(reply)}
        yield "[DONE]"


def _anthropic_message(reply):
    blocks = (
        [{"type": "thinking", "thinking": reply.reasoning, "signature": "s"}]
        if reply.reasoning
        else []
    )
    blocks += [{"type": "text", "text": "".join(reply.chunks)}] if reply.text else []
    for n, (name, arguments) in enumerate(reply.tool_calls):
        blocks.append({"type": "tool_use", "id": f"call_{n}", "name": name, "input": arguments})
    usage = dict(zip(("input_tokens", "output_tokens"), reply.usage or (0, 0), strict=True))
    head = {"id": "m1", "type": "message", "role": "assistant", "model": "scripted"}
    return {
        **head,
        "content": blocks,
        "stop_reason": _ANTHROPIC_STOPS.get(reply.reason, reply.reason),
        "usage": usage,
    }


def _anthropic_events(reply):
    message = _anthropic_message(reply)
    usage = {**message["usage"], "output_tokens": 0}
    yield {
        "type": "message_start",
        "message": {**message, "content": [], "stop_reason": None, "usage": usage},
    }
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            arguments, empty = json.dumps(block["input"]), {"input": {}}
            deltas = [
                {"type": "input_json_delta", "partial_json": part}
                for part in (arguments[:3], arguments[3:])
            ]
        else:
            kind, empty = block["type"], {block["type"]: ""}
            pieces = reply.chunks if kind == "text" else [reply.reasoning]
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces]
            if kind == "thinking":
                empty["signature"] = ""
                deltas.append({"type": "signature_delta", "signature": block["signature"]})
        yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
        yield from (
            {"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas
        )
        yield {"type": "content_block_stop", "index": index}
    if not (reply.cut or reply.hang):
        usage = {"output_tokens": message["usage"]["output_tokens"]}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": usage,
        }
        yield {"type": "message_stop"}
