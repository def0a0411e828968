"""Say what works on this machine, and how to mend the rest.

Exits 1 if any check finds a problem.
"""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from promptlab.agents import outbox
from promptlab.agents.client import Connection, ServerError, current_connection, identity, request
from promptlab.agents.home import home, write_private
from promptlab.agents.team import cache_path, read_cache, refresh_team
from promptlab.cli._diagnosis import Diagnosis
from promptlab.cli._io import print_json
from promptlab.core.errors import InputError
from promptlab.core.library import builtin_library
from promptlab.core.text import plural, shorten
from promptlab.version import __version__

_TIMEOUT_SECONDS = 5
_MARKS = {"ok": "✓", "off": "–", "warning": "!", "problem": "✕"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--resend", action="store_true", help="queue the records that a server refused once more"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each check")


def run(args: argparse.Namespace) -> int:
    """Exits 1 when any check finds a problem."""
    healthy = True
    for finding in _findings(resend=args.resend):
        healthy &= finding.status != "problem"
        if args.json:
            print_json(finding._asdict())
        else:
            fix = f"\n{'':22}{finding.fix}" if finding.fix else ""
            print(
                f"{_MARKS[finding.status]} {finding.status:<8} {finding.check:<10} "
                f"{finding.detail}{fix}",
                flush=True,
            )
    return 0 if healthy else 1


def _findings(*, resend: bool) -> Iterator[Diagnosis]:
    from promptlab.cli._doctor_hooks import hook_findings
    from promptlab.cli._doctor_traces import trace_findings

    data = _data_folder()
    yield data
    if data.status != "ok":
        return
    try:
        connection = current_connection()
    except InputError as error:
        connection = None
        yield Diagnosis(
            "server", "problem", str(error), "Mend or unset PROMPTLAB_URL and PROMPTLAB_TOKEN."
        )
    else:
        access = _team_server(connection) if connection else [_local_server()]
        yield from access
        online = connection is not None and all(finding.status != "problem" for finding in access)
        yield from _outbox(connection, online=online, resend=resend)
        yield _templates(connection, online=online)
        if online or (connection is None and access[0].status == "ok"):
            yield from trace_findings(connection, timeout=_TIMEOUT_SECONDS)
    yield _settings(connection)
    yield from hook_findings()
    yield from _models()


def _data_folder() -> Diagnosis:
    try:
        probe = home() / ".doctor"
        write_private(probe, "")
        probe.unlink(missing_ok=True)
    except (InputError, OSError) as error:
        return Diagnosis(
            "data",
            "problem",
            str(error),
            "Free some space, or set PROMPTLAB_HOME to a folder of your own.",
        )
    return Diagnosis("data", "ok", f"promptlab {__version__} keeps its data in {home()}")


def _local_server() -> Diagnosis:
    with contextlib.suppress(OSError, ServerError):
        address = (home() / "address").read_text(encoding="utf-8")
        request(Connection(address, ""), "GET", "/healthz", timeout=_TIMEOUT_SECONDS)
        return Diagnosis(
            "server", "ok", f"The local server answers at {address}, and needs no token."
        )
    fix = "Start one with 'promptlab serve', or join a team's with 'promptlab connect URL'."
    return Diagnosis(
        "server", "off", "None is running or connected. Commands and hooks work without one.", fix
    )


def _team_server(connection: Connection) -> list[Diagnosis]:
    url = connection.url
    try:
        who = identity(connection, timeout=_TIMEOUT_SECONDS)
    except ServerError as error:
        if error.status not in (401, 403):
            fix = "Check the address, your network and that it is running."
            return [Diagnosis("server", "problem", str(error), fix)]
        return [Diagnosis("server", "ok", f"{url} answers."), _refused_token(connection)]
    server = Diagnosis("server", "ok", f"{url} runs promptlab {who.version}.")
    if who.version != __version__:
        server = server._replace(
            status="warning", fix=f"This machine runs {__version__}. Install the same release."
        )
    rights = f"{who.role}, send only" if who.send_only else who.role
    token = Diagnosis("token", "ok", f"'{who.token}' acts for {who.user} ({rights}).")
    if who.role == "viewer":
        token = token._replace(
            status="warning", fix="A viewer cannot send results. Ask an admin for the member role."
        )
    return [server, token]


def _refused_token(connection: Connection) -> Diagnosis:
    detail = "There is none."
    if connection.token:
        detail = "The server does not accept it: it is wrong or revoked."
    use = f"run: promptlab connect {connection.url}"
    if os.environ.get("PROMPTLAB_TOKEN"):
        use = "put it in PROMPTLAB_TOKEN"
    return Diagnosis("token", "problem", detail, f"Make one at {connection.url}/account/ and {use}")


def _outbox(connection: Connection | None, *, online: bool, resend: bool) -> Iterator[Diagnosis]:
    from promptlab.agents.sender import flush

    folder, rejected = outbox.folder_for(connection), outbox.rejected_folder(connection)
    if resend:
        outbox.requeue(connection)
    sent, failure = 0, ""
    if connection and online:
        try:
            sent = flush(connection)
        except ServerError as error:
            failure = str(error)
    count = len(outbox.waiting(folder))
    if not count:
        done = f"Sent {plural(sent, 'record')}. " if sent else ""
        yield Diagnosis("outbox", "ok", f"{done}Nothing is waiting.")
    elif connection:
        fix = failure or "Nothing is lost: they are sent once the server takes them."
        yield Diagnosis(
            "outbox",
            "problem" if failure else "warning",
            f"{plural(count, 'record')} waiting.",
            fix,
        )
    else:
        yield Diagnosis(
            "outbox", "ok", f"{plural(count, 'record')} waiting, for 'promptlab serve' to store."
        )
    if refused := outbox.waiting(rejected):
        reason = refused[-1].with_suffix(".reason")
        why = "The server's log says why."
        if reason.exists():
            why = shorten(reason.read_text(encoding="utf-8"), 200)
        fix = f"Mend the cause and run 'promptlab doctor --resend', or delete {rejected}"
        yield Diagnosis(
            "outbox",
            "warning",
            f"{plural(len(refused), 'record')} refused and set aside. {why}",
            fix,
        )


def _templates(connection: Connection | None, *, online: bool) -> Diagnosis:
    failure = ""
    if connection and online:
        try:
            refresh_team(connection, timeout=_TIMEOUT_SECONDS)
        except ServerError as error:
            failure = str(error)
    library = read_cache(connection).library
    shipped = {template.text for template in builtin_library()}
    own = sum(template.text not in shipped for template in library)
    detail = f"{len(list(library))} in use, {own} of them edited or added by the team."
    if connection is None or (online and not failure):
        return Diagnosis("templates", "ok", detail)
    was_fetched = cache_path(connection).exists()
    source = "They are the copy last fetched." if was_fetched else "None has been fetched yet."
    return Diagnosis(
        "templates", "problem" if failure else "warning", f"{detail} {source}", failure
    )


def _settings(connection: Connection | None) -> Diagnosis:
    from promptlab.agents.workspace import find_config, read_config
    from promptlab.core.settings import load_team, resolve

    config, team_text = find_config(Path.cwd()), read_cache(connection).settings_text
    try:
        checks = resolve(read_config(config) if config else "", team_text, str(config)).gates.checks
    except InputError as error:
        return Diagnosis("settings", "problem", str(error))
    keys = load_team(team_text).locked
    locked = f" The team locks {', '.join(keys)}." if keys else ""
    if config is None:
        fix = "For gates, run 'promptlab gate init' in your project."
        return Diagnosis(
            "settings",
            "off",
            f"There is no promptlab.yaml here, so the defaults apply.{locked}",
            fix,
        )
    return Diagnosis(
        "settings", "ok", f"{config} is valid, with {plural(len(checks), 'gate')}.{locked}"
    )


def _models() -> Iterator[Diagnosis]:
    from promptlab.llm import check_connection, resolve_route

    for check, teacher in (("model", False), ("teacher", True)):
        try:
            route = resolve_route(teacher=teacher)
        except InputError as error:
            yield Diagnosis(check, "problem", str(error))
            continue
        if route:
            tried = check_connection(route)
            fix = "" if tried.ok else f"Check its name, {' and '.join(route.variables)}."
            yield Diagnosis(check, "ok" if tried.ok else "problem", tried.message, fix)
        elif not teacher:
            fix = "To rewrite prompts with one, set PROMPTLAB_MODEL, such as ollama:llama3.2."
            yield Diagnosis(
                check,
                "off",
                "None is set for commands and hooks. The admin's Models page tests the server's.",
                fix,
            )
