"""Messages through Anthropic's SDK."""

import json
from collections.abc import Collection

import anthropic
import httpx2

from promptlab.core.chat import Message
from promptlab.llm._exchange import ChatRequest, Json, OnEvent, PartialReply, opaque_fields
from promptlab.llm.routes import Route

SdkError = anthropic.APIError

_INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def request_body(route: Route, request: ChatRequest, refused: Collection[str]) -> Json:
    body: Json = {
        "model": route.model,
        "messages": _turns(request),
        "max_tokens": request.max_tokens,
        "stream": True,
    }
    system = [message.text for message in request.messages if message.role == "system"]
    if any(system):
        body["system"] = "\n\n".join(system)
    if request.temperature is not None:
        body["temperature"] = min(request.temperature, 1)  # this protocol's range ends at 1
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    return {name: value for name, value in body.items() if name not in refused}


def optional_parameters(body: Json) -> set[str]:
    return body.keys() & {"temperature", "stream"}


def _turns(request: ChatRequest) -> list[Json]:
    turns: list[Json] = []
    for message in request.messages:
        blocks = _blocks(message)
        if message.role == "system" or not blocks:
            continue
        role = "assistant" if message.role == "assistant" else "user"
        # The results of parallel tool calls must share one turn.
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message) -> list[Json]:
    if message.role == "tool":
        id_ = message.tool_call_id
        return [{"type": "tool_result", "tool_use_id": id_, "content": message.text}]
    blocks: list[Json] = []
    for call in message.tool_calls:
        try:
            arguments = json.loads(call.arguments)
        except ValueError:
            arguments = {}
        blocks += opaque_fields(call).get("blocks_before", [])
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments})
    has_text = any(block["type"] == "text" for block in blocks)
    if message.text.strip() and not has_text:
        blocks.insert(0, {"type": "text", "text": message.text})
    return blocks


async def receive(http: httpx2.AsyncClient, route: Route, body: Json, read: OnEvent) -> None:
    # The key is added below the SDK, by `http`. Given none, the SDK would look for credentials.
    sdk = anthropic.AsyncAnthropic(
        api_key="unused",
        base_url=route.url,
        http_client=http,
        max_retries=0,
        timeout=None,
        open_telemetry=False,
    )
    events = await sdk.post(
        route.url, cast_to=object, body=body, stream=True, stream_cls=anthropic.AsyncStream[Json]
    )
    async with events:
        # Raw, since the SDK passes over events with no name, which some gateways send.
        async for sent in events.raw_events(events.response):
            if sent.data == "[DONE]":
                break
            event = sent.json() if sent.data else {}
            read(event)
            if event.get("type") == "message_stop":
                break


class AnthropicReader:
    def __init__(self, reply: PartialReply) -> None:
        self._reply = reply
        self._blocks: dict[int, Json] = {}

    def read(self, event: Json) -> None:
        """Takes an event of a stream, or a whole message."""
        match event.get("type"):
            case "message":
                self._read_message(event)
            case "message_start":
                self._read_message(event["message"])
            case "content_block_start":
                self._start_block(event["index"], event["content_block"])
            case "content_block_delta":
                self._extend_block(event["index"], event["delta"])
            case "message_delta":
                self._reply.end(event["delta"].get("stop_reason"))
                self._count(event)

    def close(self) -> None:
        """Signed thinking must go back as it came, so each call keeps the blocks that led to it."""
        before: list[Json] = []
        for block in self._blocks.values():
            if block["type"] == "tool_use":
                arguments = block.get("partial_json") or block.get("input")
                opaque = {"blocks_before": before}
                self._reply.add_call(block.get("id"), block.get("name"), arguments, opaque)
                before = []
            elif block["type"] != "text" or (block.get("text") or "").strip():
                before.append(block)

    def _read_message(self, message: Json) -> None:
        self._reply.began = True
        for index, block in enumerate(message.get("content") or ()):
            self._start_block(index, block)
        self._reply.end(message.get("stop_reason"))
        self._count(message)

    def _start_block(self, index: int, block: Json) -> None:
        self._blocks[index] = block
        if block["type"] == "text":
            self._reply.text += block.get("text") or ""

    def _extend_block(self, index: int, delta: Json) -> None:
        block = self._blocks.setdefault(index, {"type": "text"})
        for name in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
            block[name] = (block.get(name) or "") + delta[name]
        self._reply.text += delta.get("text") or ""

    def _count(self, event: Json) -> None:
        usage = event.get("usage") or {}
        self._reply.count([usage.get(name) for name in _INPUT_TOKENS], usage.get("output_tokens"))


def reader_into(reply: PartialReply) -> AnthropicReader:
    return AnthropicReader(reply)
