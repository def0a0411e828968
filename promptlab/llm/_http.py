"""The HTTP client that the SDKs are given. It alone decides which headers an address gets."""

import functools
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

import httpx2

from promptlab.core.chat import ModelError
from promptlab.llm.routes import Route, is_loopback
from promptlab.version import __version__

_MAX_REPLY_BYTES = 64 * 2**20
_MAX_ERROR_BYTES = 64 * 2**10

# The body of the current task's response, as far as it has been read. An SDK that expects a stream
# passes over a reply in plain JSON, which some servers send all the same.
received: ContextVar[bytearray] = ContextVar("received")


@functools.lru_cache(maxsize=16)
def http_client(route: Route, pid: int) -> httpx2.AsyncClient:
    """Keyed on the process too, since a forked worker inherits no usable sockets."""

    async def replace_headers(request: httpx2.Request) -> None:
        # The SDKs add an organisation, tokens and any headers that their own variables name,
        # whatever the address. Starting afresh also covers the variables that they have yet to add.
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode("ascii"),
                "Content-Length": str(len(request.content)),
                "Content-Type": "application/json",
                "Accept": "*/*",
                "Accept-Encoding": "identity",
                "User-Agent": f"promptlab/{__version__}",
                **route.headers(),
            }
        )

    async def limit_body(response: httpx2.Response) -> None:
        response.stream = _LimitedBody(response.stream, is_error=not response.is_success)

    try:
        return httpx2.AsyncClient(
            follow_redirects=False,
            timeout=None,  # the caller keeps one deadline for the whole call
            # A proxy cannot reach this machine's own server.
            trust_env=route.url.startswith("https") or not is_loopback(route.url),
            # llama.cpp closes a connection after each stream, unannounced. A call that reused it
            # would fail, and is not sent twice, since nobody knows whether it was paid for.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            event_hooks={"request": [replace_headers], "response": [limit_body]},
        )
    except (ImportError, OSError, ValueError, httpx2.InvalidURL):
        raise ModelError(
            "MODEL_UNREACHABLE",
            "The proxy or certificate settings in the environment cannot be used. "
            "Check *_PROXY and SSL_CERT_*.",
        ) from None


class _LimitedBody(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, *, is_error: bool) -> None:
        self._stream = stream
        self._is_error = is_error
        self._received = received.get()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._stream:
                self._received += chunk
                if len(self._received) > _MAX_REPLY_BYTES:
                    raise ModelError("MODEL_ERROR", "The model's reply did not end within 64 MB.")
                yield chunk
                if self._is_error and len(self._received) > _MAX_ERROR_BYTES:
                    return
        except httpx2.HTTPError:
            # An error's status says enough, even when its body breaks off.
            if not self._is_error:
                raise

    async def aclose(self) -> None:
        await self._stream.aclose()
