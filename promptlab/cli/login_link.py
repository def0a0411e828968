"""Print a one-time link that signs the owner in."""

import argparse

from promptlab.cli._own_database import warn_if_connected


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", metavar="NAME", help="sign this person in instead")


def run(args: argparse.Namespace) -> int:
    from promptlab.site import bootstrap

    warn_if_connected()
    bootstrap.prepare()
    from promptlab.accounts.credentials import create_sign_in_link, person_named

    print(create_sign_in_link(person_named(args.user) if args.user else None))
    return 0
