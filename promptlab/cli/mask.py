"""Mask the keys and passwords in what is already stored. This cannot be undone."""

import argparse
import shutil

from promptlab.agents.home import home
from promptlab.cli._own_database import warn_if_connected
from promptlab.core.text import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="count what holds a secret, and change nothing"
    )


def run(args: argparse.Namespace) -> int:
    from promptlab.site import bootstrap

    bootstrap.prepare()
    from promptlab.site.stored_secrets import mask_stored

    warn_if_connected()
    total = 0
    for table, count in mask_stored(dry_run=args.dry_run):
        total += count
        if count:
            print(f"  {plural(count, table.noun)}", flush=True)
    if not args.dry_run:
        # Earlier releases cached rewrites with their secrets.
        shutil.rmtree(home() / "cache" / "rewrites", ignore_errors=True)
    if not total:
        print("No secret was found in the database.")
    elif args.dry_run:
        print(f"Found secrets in {plural(total, 'record')}. Nothing was changed.")
    else:
        print(f"Masked secrets in {plural(total, 'record')}. Change those that others have seen.")

    backups = sorted((home() / "backups").glob("*.sqlite3"))
    if total or backups:
        print("Backups and exports that were made earlier are not masked.")
    for path in backups:
        print(f"  {path}")
    return 0
