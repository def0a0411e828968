"""Apply today's rules to the stored replies. People's and teachers' verdicts stay."""

import argparse
import sys

from promptlab.cli._own_database import warn_if_connected
from promptlab.core.errors import InputError, did_you_mean
from promptlab.core.text import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="NAME", help="only this agent's replies")
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would change, and change nothing"
    )


def run(args: argparse.Namespace) -> int:
    from promptlab.site import bootstrap

    bootstrap.prepare()
    from promptlab.audits.models import Agent
    from promptlab.audits.reaudit import ReauditTally, reaudit

    warn_if_connected()
    agent = None
    if args.agent is not None:
        agent = Agent.objects.filter(name=args.agent).first()
        if agent is None:
            advice = did_you_mean(args.agent, Agent.objects.values_list("name", flat=True))
            raise InputError(f"There is no agent named {args.agent[:60]!r}. {advice}")

    tally = ReauditTally()
    for tally in reaudit(agent, dry_run=args.dry_run):
        if sys.stderr.isatty():
            print(f"{tally.read:,}…", end="\r", file=sys.stderr)

    changed = "would change" if args.dry_run else "changed"
    moved = plural(tally.moved.total(), "outcome")
    print(f"Read {plural(tally.read, 'interaction')} again. {moved} {changed}.")
    for (before, after), count in tally.moved.most_common():
        print(f"{count:>8,}  {before} → {after}")
    if tally.outranked:
        others = plural(tally.outranked, "other")
        print(f"The rules now read {others} differently, but better evidence decides there.")
    return 0
