"""Speed and memory of getting data in.

    python -m benchmarks.ingest ../shared [--traces N] [--rows N]

Rates are given by the clock and by CPU time, which is the fairer one on a busy machine. Linux only.
"""

import argparse
import itertools
import json
import os
import runpy
import sqlite3
import statistics
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from benchmarks.serving import (
    PROMPTLAB,
    command_output,
    cpu_seconds,
    environment,
    load_command,
    send_traces,
    server,
    stored_interactions,
)


class Rate(NamedTuple):
    """Traces a second."""

    clock: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.clock:,.0f} a second, {self.cpu:,.0f} a CPU second"


def measure_otlp(shared: Path, home: Path, traces: int) -> Rate:
    token = command_output(home, "token", "create", "load")
    with server(home) as (url, pid):
        send_traces(shared, url, token, 200, seed=2)  # warms it up
        before = cpu_seconds(pid)
        seconds = send_traces(shared, url, token, traces)
        used = cpu_seconds(pid) - before
        stored = stored_interactions(url, token) - 200
    if stored != traces:
        raise SystemExit(f"{traces:,} traces were acknowledged, and {stored:,} are stored.")
    return Rate(traces / seconds, traces / used)


def measure_workbench(shared: Path, home: Path, traces: int) -> None:
    """The workbench's request for an analysis, ten times a second, while traces come."""
    token = command_output(home, "token", "create", "typing")
    lines = (shared / "data" / "prompts" / "labelled.jsonl").read_bytes().splitlines()
    prompts = itertools.cycle(json.loads(line)["prompt"] for line in lines)
    cookies = urllib.request.HTTPCookieProcessor()
    browser, times = urllib.request.build_opener(cookies), []
    with server(home) as (url, _):
        browser.open(command_output(home, "login-link")).close()
        csrf = next(
            str(cookie.value) for cookie in cookies.cookiejar if cookie.name == "promptlab_csrf"
        )

        def analyse() -> float:
            body, start = (
                urllib.parse.urlencode({"prompt": next(prompts)}).encode(),
                time.monotonic(),
            )
            headers = {"X-CSRFToken": csrf, "HX-Request": "true"}
            with browser.open(
                urllib.request.Request(f"{url}/workbench/analysis/", body, headers)
            ) as answer:
                answer.read()
            return 1000 * (time.monotonic() - start)

        analyse()  # warms it up
        before = stored_interactions(url, token)
        with subprocess.Popen(
            load_command(shared, url, token, traces, seed=3), stdout=subprocess.DEVNULL
        ) as load:
            while load.poll() is None and stored_interactions(url, token) == before:
                time.sleep(0.1)  # the generator builds all its requests first
            while load.poll() is None:
                times.append(analyse())
                time.sleep(0.1)
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(
        f"Workbench during that load, {len(times)} analyses: median {median:.0f} ms, 95% within "
        f"{slow:.0f} ms"
    )


def measure_floor(shared: Path, home: Path, traces: int) -> Rate:
    """A loop that only decodes the same requests and inserts three rows a trace, as durably."""
    tool = runpy.run_path(str(shared / "tools" / "otlp_load.py"))
    bodies = [body for body, _ in tool["build_batches"](traces, 100, 1)]
    with closing(sqlite3.connect(home / "floor.sqlite3")) as database:
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")
        database.execute("CREATE TABLE spans (id BLOB PRIMARY KEY, attributes TEXT)")
        clock, cpu = time.monotonic(), time.process_time()
        for body in bodies:
            spans = TracesData.FromString(body).resource_spans[0].scope_spans[0].spans
            decoded = [
                (span, {pair.key: pair.value.string_value for pair in span.attributes})
                for span in spans
            ]
            rows = [
                (span.span_id, json.dumps(found))
                for span, found in decoded
                if not span.name.startswith("chat")
            ]
            with database:
                database.executemany("INSERT INTO spans VALUES (?, ?)", rows)
        clock, cpu = time.monotonic() - clock, time.process_time() - cpu
    return Rate(traces / clock, traces / cpu)


def write_rows(path: Path, rows: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number in range(rows):
            reply = (
                "I could not find that order."
                if number % 4 == 0
                else f"Order {number} left the depot on Monday."
            )
            tools = [
                {
                    "name": "find_order",
                    "status": "success",
                    "result": {"id": number, "notes": "packed " * 80},
                }
            ]
            row = {
                "agent": f"agent-{number % 10}",
                "prompt": f"Where is order {number}?",
                "response": reply,
            }
            print(json.dumps({**row, "tools": tools}), file=file)


def measure_import(home: Path, rows: int) -> tuple[float, float]:
    """CPU seconds and peak MiB of `promptlab import`, into a database that is already migrated."""
    write_rows(path := home / "rows.jsonl", rows)
    command_output(home, "login-link")
    process = subprocess.Popen(
        [*PROMPTLAB, "import", str(path)], env=environment(home), stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit("The import failed.")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(
        f"Import of {rows:,} rows ({path.stat().st_size / 2**20:.0f} MiB): {cpu:.1f} CPU s, peak "
        f"{peak:.0f} MiB"
    )
    return cpu, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--traces", type=int, default=10_000)
    parser.add_argument(
        "--rows",
        type=int,
        default=10_000,
        help="the smaller import; the larger has ten times as many",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        homes = [Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3)]
        # Imports go first: a child's peak memory starts from its parent's, which the floor's
        # requests would raise.
        if args.rows:
            small, large = (
                measure_import(homes[1], args.rows),
                measure_import(homes[2], args.rows * 10),
            )
            print(
                f"Ten times the rows: {large[0] / small[0]:.1f} times the CPU, "
                f"{large[1] / small[1]:.2f} the memory"
            )
        ours = measure_otlp(args.shared, homes[0], args.traces)
        floor = measure_floor(args.shared, homes[0], args.traces)
        print(f"OTLP, stored and audited: {ours}")
        print(f"Decode and insert only: {floor}")
        print(
            f"promptlab runs at 1/{floor.clock / ours.clock:.1f} of that loop by the clock, and "
            f"1/{floor.cpu / ours.cpu:.1f} by CPU time"
        )
        measure_workbench(args.shared, homes[0], args.traces * 3)


if __name__ == "__main__":
    main()
