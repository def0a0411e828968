"""For commands that use this machine's database even when it is connected to a team server."""

import sys

from promptlab.agents.client import current_connection
from promptlab.core.errors import InputError


def warn_if_connected() -> None:
    """On standard error, since a script may be capturing a token or a link."""
    try:
        connection = current_connection()
    except InputError:
        return  # a mistyped PROMPTLAB_URL must not stop a backup, which does not need it
    if connection:
        print(
            f"This uses this machine's database. For {connection.url}, run it on that server.",
            file=sys.stderr,
        )
