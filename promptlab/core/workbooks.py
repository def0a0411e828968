"""The cells of an Excel or OpenDocument workbook, as the text that a CSV would hold."""

import zipfile
from collections.abc import Iterator
from datetime import date, time
from typing import IO

from promptlab.core.errors import InputError

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED_ZIP = (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError)
# A sheet is held in memory whole.
MAX_UNPACKED_BYTES = 500 * 2**20


def is_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _OLD_OFFICE))


def sheets(file: IO[bytes], filename: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows, from row 1. An only sheet needs no name, and has none."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    try:
        _check_size(file, filename)
        book = CalamineWorkbook.from_filelike(file)
        shown = SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = (list(map(_text, row)) for row in sheet.iter_rows(preserve_errors=True))
            yield name if len(names) > 1 else "", rows
    except PasswordError:
        raise InputError(f"{filename} has a password. Save a copy without it.") from None
    except (CalamineError, *_DAMAGED_ZIP) as error:
        raise InputError(
            f"{filename} is an archive, or a workbook that cannot be read ({error}). "
            "Unpack it, or save it as CSV."
        ) from None


def _check_size(file: IO[bytes], filename: str) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{filename} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV."
            )
    file.seek(0)


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # every number is a float, an id among them
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(getattr(cell, "value", cell))  # an error such as #REF! has a value
