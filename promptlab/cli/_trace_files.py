"""The files that `audit` and `import` are given."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from promptlab.core.errors import InputError
from promptlab.core.traces.files import Reader
from promptlab.core.traces.records import Item
from promptlab.core.traces.source import MAX_FILE_BYTES

_SUFFIXES = (
    *(".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xls", ".ods"),
    *(".traj", ".pb", ".binpb"),
)
_HIDDEN = (".", "~$")  # Excel keeps a lock file beside a workbook that is open


class Files:
    """The items of every file in turn.

    With several files, one that cannot be read is named and the rest go on.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self.names = [name for path in paths for name in _expanded(path)]
        self.failed = 0

    def __iter__(self) -> Iterator[Item]:
        for name in self.names:
            try:
                with _opened(name) as file:
                    yield from Reader(file, "Standard input" if name == "-" else name)
            except OSError as error:
                self.complain(f"Cannot read {name}: {error.strerror}.")
            except InputError as error:
                self.complain(error)

    def complain(self, problem: object) -> None:
        self.failed += 1
        print(f"promptlab: {printable(str(problem))}", file=sys.stderr)


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


def _expanded(path: str) -> list[str]:
    if path == "-" or not Path(path).is_dir():
        return [path]
    files = (
        file
        for file in Path(path).rglob("*")
        if file.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
    )
    names = sorted(
        str(file) for file in files if file.is_file() and not file.name.startswith(_HIDDEN)
    )
    if not names:
        raise InputError(f"{path} holds no file that ends in {', '.join(_SUFFIXES)}.")
    return names


@contextlib.contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    with contextlib.nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        if name != "-" and Path(name).is_file():
            yield file
            return
        # A pipe cannot be rewound, so it is copied:
        # no further than shows that it is over the limit.
        with tempfile.TemporaryFile() as copy:
            while copy.tell() <= MAX_FILE_BYTES and (data := file.read(2**20)):
                copy.write(data)
            yield copy
