"""Real .xlsx files, written by another library than the one that reads them."""

import io

import openpyxl


def workbook(rows=None, **sheets):
    """One sheet of `rows`, or several by name. One named Hidden is hidden."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in content:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
