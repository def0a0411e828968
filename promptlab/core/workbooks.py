"""The cells of an Excel workbook, as the text that a CSV would hold."""

import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import IO

from promptlab.core.errors import InputError

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The sheets are read a row at a time, but the texts that they share are held in memory whole.
MAX_UNPACKED_BYTES = 500 * 2**20
_LAST_ROW = 2**20  # in Excel


def is_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _OLD_OFFICE))


def sheets(file: IO[bytes], filename: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows, from row 1. An only sheet needs no name, and has none.

    A row ends at its own last cell, so a stray cell far away costs no memory.
    """
    import openpyxl

    # It warns of styles and extensions that it would lose if it saved the file.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _explained(filename):
        _check_package(file, filename)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in shown:
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = sheet.iter_rows(max_row=_LAST_ROW, values_only=True)
        yield sheet.title if len(shown) > 1 else "", _texts(rows, filename)


def _check_package(file: IO[bytes], filename: str) -> None:
    file.seek(0)
    if file.read(4) == _OLD_OFFICE:
        raise InputError(
            f"{filename} has a password, or is in Excel's old format. "
            "Save it as .xlsx with no password, or as CSV."
        )
    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        is_excel = "[Content_Types].xml" in archive.namelist()
    if not is_excel:
        raise InputError(
            f"{filename} is an archive, or a spreadsheet in another format than Excel's. "
            "Unpack it, or save it as .xlsx or CSV."
        )
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{filename} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV."
        )


@contextmanager
def _explained(filename: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part makes it raise
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{filename} cannot be read as a workbook ({cause}). Save it again, as .xlsx or CSV."
        ) from None


def _texts(rows: Iterable[Iterable[object]], filename: str) -> Iterator[list[str]]:
    with _explained(filename):
        for row in rows:
            yield ["" if cell is None else _text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        # Excel writes a carriage return as _x000D_.
        return cell.replace("_x000D_\n", "\n").replace("\r\n", "\n")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # an id, as some programs write it
    if isinstance(cell, datetime) and cell.time() == time.min:
        return cell.date().isoformat()  # its time may be in the next column
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell)
