"""Audit files of any supported format and store them, here or on the team server.

A bad row, or one whose id another turn already has, is named on standard error. The other rows go
through, and the command exits 2.
"""

import argparse
import secrets
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from promptlab.agents.client import Connection, ServerError, call, current_connection
from promptlab.cli._io import print_json
from promptlab.cli._trace_files import Files, printable
from promptlab.core.audit.interaction import Interaction
from promptlab.core.errors import InputError
from promptlab.core.text import plural
from promptlab.core.traces.batches import BatchResult, batched, conflict
from promptlab.core.traces.files import assembled
from promptlab.core.traces.records import UnreadRow
from promptlab.core.traces.redaction import Masker, identifier

_BUSY = (429, 502, 503, 504)
_PAUSES = (1, 2, 5, 10)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input"
    )
    parser.add_argument(
        "--agent", default="unnamed", metavar="NAME", help="the agent of records that name none"
    )
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")


def run(args: argparse.Namespace) -> int:
    files, connection = Files(args.paths), current_connection()
    states: Counter[str] = Counter(added=0, updated=0, known=0)
    agents: Counter[str] = Counter()
    key, title = secrets.token_hex(16), identifier(", ".join(map(_short_name, args.paths)))

    def on_batch(progress: BatchResult) -> None:
        states.update(progress.states)
        agents.update(progress.agents)
        for problem in progress.problems:
            files.complain(problem)
        if sys.stderr.isatty():
            print(f"{states.total():,} read", end="\r", file=sys.stderr)

    if connection:
        query = {"imported": "true", "import_id": key, "import_name": title}
        _send(connection, f"/api/v1/interactions?{urlencode(query)}", files, args.agent, on_batch)
        page = f"{connection.url}/imports/"
    else:
        page = _store(key, title, files, args.agent, on_batch)
    if not states.total() and not files.failed:
        files.complain(
            "No turn of an agent was found. Spans need GenAI or OpenInference attributes."
        )
    if args.json:
        print_json({**states, "failed": files.failed})
    elif states.total():
        where = f" on {connection.url}" if connection else ""
        rest = (
            f"{states['updated']:,} updated, {states['known']:,} already stored, {files.failed:,} "
            f"left out"
        )
        print(f"Added {plural(states['added'], 'interaction')}{where}; {rest}.")
        for name, count in agents.most_common():
            print(f"  {printable(name)}: {count:,}")
        if agents:
            print(f"See them, or undo this, at {page}")
    return 2 if files.failed else 0


def _short_name(path: str) -> str:
    return "standard input" if path == "-" else Path(path).absolute().name


def _store(
    key: str, title: str, files: Files, agent: str, on_batch: Callable[[BatchResult], None]
) -> str:
    """Returns the address of the import's page."""
    from django.db import OperationalError

    from promptlab.site.bootstrap import prepare

    prepare()
    from promptlab.audits.import_tallies import command_job, count_batch
    from promptlab.audits.imports.batches import store_items
    from promptlab.common.address import absolute_url

    def counted(progress: BatchResult) -> None:
        count_batch(job, progress)
        on_batch(progress)

    try:
        job = command_job(key, title)
        store_items(files, job=job, default_agent=agent, on_batch=counted)
    except OperationalError as error:
        raise InputError(
            f"Cannot write to the database: {error}. Run it again to add the rest."
        ) from None
    return absolute_url(job.get_absolute_url())


def _send(
    connection: Connection,
    path: str,
    files: Files,
    agent: str,
    on_batch: Callable[[BatchResult], None],
) -> None:
    for batch in batched(assembled(files)):
        problems = [item for item in batch if isinstance(item, UnreadRow)]
        turns = [item for item in batch if isinstance(item, Interaction)]
        states: Counter[str] = Counter()
        agents: Counter[str] = Counter()
        for turn, answer in _post(connection, path, turns, agent, problems):
            if answer.get("conflict"):
                problems.append(conflict(turn, answer["agent"]))
                continue
            states[answer["stored"]] += 1
            if answer["stored"] == "added":
                agents[answer["agent"]] += 1
        on_batch(BatchResult(len(batch), states, problems, agents))


def _post(
    connection: Connection,
    path: str,
    turns: list[Interaction],
    agent: str,
    problems: list[UnreadRow],
) -> list[tuple[Interaction, dict[str, Any]]]:
    """Each turn with the server's answer.

    A batch that is too large is halved, until the one turn at fault can be named.
    """
    if not turns:
        return []
    masker = Masker()
    rows = [_row(masker, turn, agent) for turn in turns]
    try:
        return list(zip(turns, _call_patiently(connection, path, rows), strict=True))
    except ServerError as error:
        if error.status != 413:
            raise
        if len(turns) == 1:
            problems.append(UnreadRow(f"The turn {rows[0]['id']}", str(error)))
            return []
    halves = turns[: len(turns) // 2], turns[len(turns) // 2 :]
    return [pair for half in halves for pair in _post(connection, path, half, agent, problems)]


def _row(masker: Masker, turn: Interaction, agent: str) -> dict[str, Any]:
    row = masker.interaction(turn).to_dict()
    return row | {"agent": row["agent"] or agent, "former_id": turn.former_id}


def _call_patiently(connection: Connection, path: str, rows: list[dict[str, Any]]) -> Any:
    for pause in (*_PAUSES, 0):
        try:
            return call(connection, "POST", path, rows, timeout=120)
        except ServerError as error:
            if not pause or error.status not in _BUSY:
                raise
        time.sleep(pause)
    return None
