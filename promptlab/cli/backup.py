"""Copy the database to a file, also while the server runs."""

import argparse
from pathlib import Path

from promptlab.cli._own_database import warn_if_connected
from promptlab.core.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="where to write it; an existing file is replaced"
    )


def run(args: argparse.Namespace) -> int:
    from promptlab.agents.home import home
    from promptlab.site import backups, bootstrap, database_schema

    warn_if_connected()
    with bootstrap.database():
        if not database_schema.applied("default"):
            raise InputError(f"There is nothing to back up yet in {home()}. Check PROMPTLAB_HOME.")
        backups.back_up(args.file)
    print(f"Backed up to {args.file} ({args.file.stat().st_size / 1e6:,.1f} MB).")
    return 0
