"""What one long trace costs a real server when its spans come a few at a time.

    python -m benchmarks.long_traces [SPANS ...] [--each N]

Each span holds about 9 KB, and the root comes last, as exporters send it. Bytes are those that the
server hands to the system to write. Linux only.
"""

import argparse
import itertools
import json
import random
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.serving import command_output, cpu_seconds, server

BUDGET = 12  # for ten times the spans
_WORDS = "order invoice refund account late plan ticket policy flight price the my for with"
_REPLY = "All the invoices add up."
_START = 1_760_000_000 * 10**9


def spans_of(trace_id: str, count: int) -> Iterator[dict[str, Any]]:
    """A model call and its tool by turns, and then the agent's span."""
    chance = random.Random(count)

    def text() -> str:
        return " ".join(chance.choices(_WORDS.split(), k=1500))

    def message(role: str, *parts: object) -> str:
        return json.dumps([{"role": role, "parts": parts}])

    def span(number: int, attributes: dict[str, str]) -> dict[str, Any]:
        is_root = number == 1
        return {
            "traceId": trace_id,
            "spanId": f"{number:016x}",
            "parentSpanId": "" if is_root else f"{1:016x}",
            "name": attributes["operation.name"],
            "startTimeUnixNano": str(_START + number * 10**9),
            "endTimeUnixNano": str(_START + (count + 2 if is_root else number + 1) * 10**9),
            "attributes": [
                {"key": f"gen_ai.{key}", "value": {"stringValue": value}}
                for key, value in attributes.items()
            ],
        }

    asked = {"input.messages": message("user", {"type": "text", "content": "Check the invoices."})}
    for number in range(2, count + 1):
        call_id = f"call-{number // 2}"
        if number % 2:
            tool = {"tool.name": "read", "tool.call.id": call_id, "tool.call.result": text()}
            yield span(number, {"operation.name": "execute_tool", **tool})
        else:
            call = {"type": "tool_call", "id": call_id, "name": "read", "arguments": {"n": number}}
            plan = message("assistant", {"type": "text", "content": text()}, call)
            yield span(number, {"operation.name": "chat", **asked, "output.messages": plan})
    reply = message("assistant", {"type": "text", "content": _REPLY})
    yield span(1, {"operation.name": "invoke_agent", **asked, "output.messages": reply})


def bytes_written(pid: int) -> int:
    counters = dict(line.split(": ") for line in Path(f"/proc/{pid}/io").read_text().splitlines())
    return int(counters["wchar"])


def measure(count: int, each: int) -> tuple[float, int]:
    """CPU seconds and bytes written, on a warm server with nothing else stored."""
    with tempfile.TemporaryDirectory() as scratch:
        token = command_output(Path(scratch), "token", "create", "load")
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        with server(Path(scratch)) as (url, pid):

            def call(path: str, body: bytes | None = None) -> Any:
                request = urllib.request.Request(url + path, body, headers)
                with urllib.request.urlopen(request) as answer:
                    return json.load(answer)

            def send(trace_id: str, length: int) -> int:
                spans, sent = spans_of(trace_id, length), 0
                while some := list(itertools.islice(spans, each)):
                    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": some}]}]})
                    call("/v1/traces", body.encode())
                    sent += len(body)
                return sent

            for part in ("1", "2"):
                send(part * 32, 4)  # warms it up
            cpu, written = cpu_seconds(pid), bytes_written(pid)
            sent = send("3" * 32, count)
            cpu, written = cpu_seconds(pid) - cpu, bytes_written(pid) - written
            # Asking for the trace by its id would have it read, outside the measurement.
            stored = call("/api/v1/interactions?limit=1")["items"][0]
    if (stored["response"], len(stored["tools"])) != (_REPLY, count // 2):
        raise SystemExit(f"The trace of {count:,} spans was not read whole.")
    print(f"{count:,} spans, {sent / 1e6:.1f} MB: {cpu:.2f} CPU s, {written / 1e6:,.0f} MB written")
    return cpu, written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spans", type=int, nargs="*", default=[40, 400, 4000])
    parser.add_argument("--each", type=int, default=1, help="spans in a request")
    args = parser.parse_args()
    costs = {count: measure(count, args.each) for count in args.spans}
    for few, many in itertools.pairwise(costs):
        cpu, written = (more / less for less, more in zip(costs[few], costs[many], strict=True))
        print(
            f"{many:,} against {few:,}: {cpu:.1f} times the CPU, {written:.1f} times the bytes "
            f"(budget: {BUDGET * many / few / 10:.0f})"
        )


if __name__ == "__main__":
    main()
