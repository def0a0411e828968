"""A blocking, streaming call to a model."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from promptlab.core.chat import Cancel, Completion, Finish, Message, ModelError, Tool
from promptlab.core.text import estimate_tokens, storable
from promptlab.core.text.reasoning import mentioned_tags, without_reasoning
from promptlab.llm._exchange import ChatRequest, PartialReply
from promptlab.llm.routes import Route

if TYPE_CHECKING:
    from concurrent.futures import Future

_POLL_SECONDS = 0.025
# What each server has refused, so that it costs one request in a process and not one in every call.
_refused: dict[Route, frozenset[str]] = {}


class _Watch(NamedTuple):
    timeout: float
    deadline: float
    on_text: Callable[[str], None] | None
    stop_when: Callable[[str, float], bool] | None
    cancel: Cancel | None

    def check(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise ModelError("CANCELLED", "The call was cancelled.")
        if time.monotonic() >= self.deadline:
            raise ModelError(
                "TIMEOUT", f"The model did not finish within {round(self.timeout, 1):g} seconds."
            )

    def is_done(self, future: "Future[Any]") -> bool:
        """Waits a moment for `future`. Raises if the call is cancelled or out of time."""
        from concurrent.futures import wait

        if wait([future], _POLL_SECONDS).done:
            return True
        self.check()
        return False


class Client:
    """Free to make, and safe to share between threads."""

    def __init__(self, route: Route) -> None:
        self.route = route

    @property
    def name(self) -> str:
        return self.route.name

    @property
    def address(self) -> str:
        return self.route.address

    def load(self, cancel: Cancel | None = None) -> None:
        """Imports the provider's SDK. That takes a second or more, once, and is no model's time."""
        from promptlab.llm._call import adapter_for, in_background

        watch = _Watch(math.inf, math.inf, None, None, cancel)
        future = in_background(adapter_for(self.route))
        try:
            while not watch.is_done(future):
                pass
            watch.check()
        except ModelError as error:
            error.sent = False
            raise
        future.result()

    def complete(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int = 1024,
        temperature: float | None = None,
        timeout: float = 60,
        tools: Sequence[Tool] = (),
        schema: Mapping[str, object] | None = None,
        on_text: Callable[[str], None] | None = None,
        stop_when: Callable[[str, float], bool] | None = None,
        cancel: Cancel | None = None,
    ) -> Completion:
        """One reply, or ModelError. Check `finish`: a reply that was cut is returned, not raised.

        A 429 or 500 is never retried here; the error says whether and when to. A request is sent
        again only without an optional parameter that the server refused.

        `schema` asks for JSON where the server can enforce it, so validate the reply all the same.
        `on_text` gets the whole text so far. `stop_when` gets it with the seconds since it last
        grew, and may end the reply. Both run on the caller's thread. Timing out or cancelling
        closes the connection. For a tool loop, append `reply.message` and a
        `Message("tool", result, tool_call_id=call.id)` for each call.
        """
        from promptlab.llm._errors import BadRequest

        self.load(cancel)
        request = ChatRequest(messages, max_tokens, temperature, tools, schema)
        watch = _Watch(timeout, time.monotonic() + timeout, on_text, stop_when, cancel)
        known = refused = _refused.get(self.route, frozenset())
        # This ends, since each round drops one of the request's few optional parameters.
        while True:
            try:
                return self._once(request, refused, watch)
            except BadRequest as error:
                if error.parameter is None:
                    # Dropping parameters did not help, so they may not have been at fault.
                    _refused[self.route] = known
                    raise
                refused |= {error.parameter}
                _refused[self.route] = refused

    def _once(self, request: ChatRequest, refused: frozenset[str], watch: _Watch) -> Completion:
        from promptlab.llm._call import call, in_background

        try:
            watch.check()
            self.route.key()
        except ModelError as error:
            error.sent = False
            raise
        asked = "\n".join(message.text for message in request.messages)
        reply = PartialReply()
        future = in_background(call(self.route, request, refused, reply))
        try:
            text, finish = _follow(future, reply, mentioned_tags(asked), watch)
        finally:
            future.cancel()
        return Completion(
            text,
            finish,
            input_tokens=reply.input_tokens or estimate_tokens(asked),
            output_tokens=reply.output_tokens or estimate_tokens(reply.text),
            tokens_estimated=not (reply.input_tokens and reply.output_tokens),
            tool_calls=reply.tool_calls,
        )


def _follow(
    future: "Future[None]", reply: PartialReply, tags: frozenset[str], watch: _Watch
) -> tuple[str, Finish]:
    """Shows the text as it grows, until the reply ends or `stop_when` ends it."""
    shown, grew_at = "", time.monotonic()
    while not watch.is_done(future):
        text = without_reasoning(reply.text, tags, partial=True).rstrip()
        if text != shown:
            shown, grew_at = text, time.monotonic()
            if watch.on_text:
                watch.on_text(_whole_characters(text))
        if watch.stop_when and watch.stop_when(shown, time.monotonic() - grew_at):
            return _whole_characters(shown), "early"
    future.result()
    text = _whole_characters(without_reasoning(reply.text, tags))
    if watch.on_text and text.rstrip() != shown:
        watch.on_text(text.rstrip())
    if reply.tool_calls and reply.finish == "stop":
        return text, "tool_calls"
    return text, reply.finish or "cut"


def _whole_characters(text: str) -> str:
    # An emoji's two escaped halves may arrive in different chunks.
    return storable(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


class ConnectionTest(NamedTuple):
    ok: bool
    message: str  # one line, safe to show
    duration_ms: int


def check_connection(route: Route, *, timeout: float = 20) -> ConnectionTest:
    """Make one tiny request, and say what happened."""
    client = Client(route)
    client.load()
    started = time.monotonic()
    try:
        reply = client.complete([Message("user", "Reply with OK.")], max_tokens=16, timeout=timeout)
    except ModelError as error:
        ok, message = False, str(error)
    else:
        ok, message = True, f"{route.name} answered at {route.address}."
        if reply.finish == "cut":
            ok, message = False, f"The reply from {route.name} broke off."
    return ConnectionTest(ok, message, round((time.monotonic() - started) * 1000))
