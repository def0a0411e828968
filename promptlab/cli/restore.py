"""Replace the database with a backup. What it held is saved first."""

import argparse
from pathlib import Path

from promptlab.cli._own_database import warn_if_connected


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a file from 'promptlab backup'")


def run(args: argparse.Namespace) -> int:
    from promptlab.site import backups, bootstrap

    warn_if_connected()
    with bootstrap.database_to_ourselves():
        saved, kept_access = backups.restore(args.file)
    bootstrap.prepare()
    print(
        f"Restored {args.file}."
        + (f" What the database held before is in {saved}." if saved else "")
    )
    if not kept_access:
        print(
            "No later record of its people could be read here, so access is as it was at the "
            "backup. If you have revoked a token or deactivated someone since then, do it again."
        )
    return 0
