"""Create an API token."""

import argparse

from promptlab.cli._own_database import warn_if_connected


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    create = actions.add_parser("create", help="print a new token that acts for the owner")
    create.add_argument("name", metavar="NAME", help="what it is for, such as ci")
    create.add_argument(
        "--send-only", action="store_true", help="it can send data but not read what is stored"
    )
    create.add_argument(
        "--user", metavar="NAME", help="it acts for this person instead, with their role"
    )


def run(args: argparse.Namespace) -> int:
    from promptlab.site import bootstrap

    warn_if_connected()
    bootstrap.prepare()
    from promptlab.accounts.credentials import create_token, owner, person_named

    print(
        create_token(
            person_named(args.user) if args.user else owner(), args.name, send_only=args.send_only
        )
    )
    return 0
