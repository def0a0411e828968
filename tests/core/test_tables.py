import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlab.core import workbooks
from promptlab.core.columns import PROMPT
from promptlab.core.errors import InputError
from promptlab.core.prompts.batch import read_prompts
from promptlab.core.tables import csv_rows, is_table, workbook_rows
from tests.core.test_rows import summary
from tests.workbooks import rewritten, workbook


def table(text):
    return list(csv_rows(io.StringIO(text), "rows.csv", PROMPT))


def sheet_rows(data):
    return list(workbook_rows(io.BytesIO(data), "rows.xlsx", PROMPT))


def prompts(data, name):
    return [row.prompt for row in read_prompts(data, name)]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("top", ["", "sep={}\n", "Our prompts, March{}\n\n"])
def test_a_table_is_found_under_titles_with_any_delimiter(delimiter, top):
    text = top.format(delimiter) + 'ID| Prompt \n1|"a, b; ""c""\nd"\n|\n\n2|e\n'.replace(
        "|", delimiter
    )
    skipped = top.count("\n")
    assert summary(table(text)) == [
        (2 + skipped, {"id": "1", "prompt": 'a, b; "c"\nd'}),
        (6 + skipped, {"id": "2", "prompt": "e"}),
    ]


def test_a_single_column_needs_no_quotes():
    rows = table('prompt\nfix this, please\n"Dune" in short\n"a, b"\n')
    assert [row.value["prompt"] for row in rows] == ["fix this, please", '"Dune" in short', "a, b"]


@pytest.mark.parametrize("bad", ['2,"never closed', "2,one,too many"])
def test_a_bad_table_row_is_named_and_the_rest_go_through(bad):
    rows = table(f'id,prompt\n1,a\n{bad}\n3,"c"\n')
    assert summary(rows) == [
        (2, {"id": "1", "prompt": "a"}),
        (3, "error"),
        (4, {"id": "3", "prompt": "c"}),
    ]


def test_a_very_long_cell_is_read():
    assert len(table("id,prompt\n1," + "x" * 300_000)[0].value["prompt"]) == 300_000


@pytest.mark.parametrize(
    ("text", "cause"), [("id,body\n1,a", "no 'prompt' column"), ("prompt,Prompt\na,b", "two")]
)
def test_a_table_without_one_clear_column_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        table(text)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Questions\nid,prompt\n1,a\n", [{"id": "1", "prompt": "a"}]),
        ("topic,question\nprompt,a\n", [{"topic": "prompt", "question": "a"}]),
        ("question\ninput, then output\n", [{"question": "input, then output"}]),
    ],
)
def test_neither_a_title_nor_a_row_is_taken_for_the_header(text, rows):
    assert [row.value for row in table(text)] == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id\tprompt\n1\ta", True),
        ("Title\n\nID\tQuestion\n1\ta", True),
        ("question\nWhy?", True),
        ("[draft] improve my prompt", False),
        ("Question:\nWhy?\n---\nQuestion:\nHow?", False),
        ("Input, then sort the list\nFix it", False),
    ],
)
def test_content_decides_whether_text_is_a_table(text, expected):
    assert is_table(text, "rows.txt", PROMPT) is expected


@pytest.mark.parametrize("heading", ["question", "Input", "Prompt text", "userPrompt"])
def test_prompts_read_the_same_from_csv_unicode_text_and_a_workbook(heading):
    rows = [["ID", heading], [1, 'Přelož 27" monitor'], [2, "two\nlines"]]
    text = f'ID,{heading}\r\n1,"Přelož 27"" monitor"\r\n2,"two\nlines"\r\n'
    found = [
        prompts(text.encode(), "a.csv"),
        prompts(text.replace(",", "\t").encode("utf-16"), "a.txt"),
        prompts(workbook(rows), "a.xlsx"),
    ]
    assert found == [['Přelož 27" monitor', "two\nlines"]] * 3


def test_an_instruction_keeps_the_input_that_it_is_about():
    data = b"instruction,input,output\nTranslate this.,Bonjour,Hello\nSay hi.,,Hi\n"
    assert prompts(data, "a.csv") == ["Translate this.\n\nBonjour", "Say hi."]


def test_a_workbooks_cells_become_the_text_that_a_csv_would_hold():
    cells = [7, "a", datetime.fromisoformat("2025-11-03 14:05"), True, 0.5, "#REF!"]
    [row] = sheet_rows(workbook([[], ["Title"], ["id", "prompt", "c", "d", "e", "f"], cells]))
    assert row.line == 4
    assert list(row.value.values()) == ["7", "a", "2025-11-03T14:05:00", "True", "0.5", "#REF!"]


@pytest.mark.parametrize("place", ["XFD1048576", "XFD2", "Z900000"])
def test_a_stray_cell_far_away_changes_nothing(place):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["prompt", "response"], ["a"]])))
    book.active[place] = "x"
    book.save(file := io.BytesIO())
    assert summary(sheet_rows(file.getvalue())) == [(2, {"prompt": "a", "response": ""})]


def test_a_sheet_that_understates_its_size_is_read_whole_with_excels_line_ends():
    data = workbook([["prompt"], ["a"], ["b_x000D_\nc"]])
    assert prompts(rewritten(data, b"A1:A3", b"A1"), "a.xlsx") == ["a", "b\nc"]


def test_every_visible_sheet_with_the_column_is_read():
    data = workbook(
        Notes=[["About"]],
        May=[["prompt"], ["a"]],
        June=[["question"], ["b"]],
        Hidden=[["prompt"], ["c"]],
    )
    assert [(row.sheet, row.line) for row in sheet_rows(data)] == [("May", 2), ("June", 2)]


def test_a_workbook_that_cannot_be_read_says_why(monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as logs:
        logs.writestr("a.csv", "prompt\na")
    for data, cause in [
        (archive.getvalue(), "is an archive"),
        (workbook([["prompt"]])[:-99], "cannot be read"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "has a password, or is in Excel's old format"),
        (rewritten(workbook([["prompt"], ["a"]]), b"</sheetData>", b""), "cannot be read"),
        (workbook([["id", "body"]]), "no 'prompt' column; it begins with 'id body'"),
    ]:
        with pytest.raises(InputError, match=cause):
            sheet_rows(data)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        sheet_rows(workbook([["prompt"], *([f"{n}" * 9000] for n in range(99))]))


@given(st.text(alphabet='{}[]",:;\n a1\\\x00'))
def test_any_text_gives_rows_in_order_and_never_a_crash(text):
    for rows in (table("a,prompt\n" + text), table("prompt\n" + text)):
        lines = [row.line for row in rows]
        assert lines == sorted(lines)
