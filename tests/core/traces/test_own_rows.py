"""promptlab's own rows, as people keep them in tables."""

import gzip
from datetime import datetime

import pytest

from tests.core.traces.samples import brief, lines, read, read_all
from tests.workbooks import workbook


def dated(*dates, heading="timestamp"):
    return f"{heading},prompt,response\n" + "".join(f"{date},a,b\n" for date in dates)


def days(content):
    return [
        item.message if isinstance(item, tuple) else f"{item.timestamp:%d %b}"
        for item in read_all(content)
    ]


@pytest.mark.parametrize(("later", "day"), [("25/11/2025", "11 Mar"), ("11/25/2025", "03 Nov")])
def test_a_date_far_down_the_column_settles_an_ambiguous_one(later, day):
    content = dated("11/3/2025", *["2025-01-01" + " " * 3000] * 800, later)
    assert days(gzip.compress(content.encode())) == [day, *["01 Jan"] * 800, "25 Nov"]
    rows = [{"prompt": "a", "response": "b", "timestamp": date} for date in ("11/3/2025", later)]
    assert days({"data": rows}) == [day, "25 Nov"]


@pytest.mark.parametrize("others", [["2025-11-03 9:05"], ["25/11/2025", "11/25/2025"]])
def test_a_date_that_its_column_does_not_settle_is_named(others):
    first, *rest = days(dated("11/3/2025 14:05", *others))
    assert "'11/3/2025 14:05', which is ambiguous" in first
    assert [day[3:] for day in rest] == ["Nov"] * len(others)


def test_a_date_in_the_future_is_named():
    assert "2999-01-01, is in the future" in days(dated("2025-11-03", "2999-01-01"))[1]


@pytest.mark.parametrize(
    "content",
    [
        dated("2025-11-03 14:05", heading="Created At"),
        dated("3 Nov 2025 14:05", heading="time"),
        dated("2025-11-03,14:05", heading="Date,Time"),
        workbook(
            [["Date", "prompt", "response"], [datetime.fromisoformat("2025-11-03 14:05"), "a", "b"]]
        ),
        lines({"messages": [{"role": "user", "content": "a"}], "created_at": "2025/11/03 14:05"}),
    ],
    ids=range(5),
)
def test_a_date_is_found_under_its_usual_names(content):
    assert [f"{turn.timestamp:%F %R}" for turn in read(content)] == ["2025-11-03 14:05"]


@pytest.mark.parametrize("duration", ["1.25", "45000", "2025", "0:03"])
def test_a_time_that_is_a_duration_is_no_date(duration):
    assert read(dated(duration, heading="time"))[0].timestamp is None


def test_an_inch_mark_shifts_no_row_of_a_large_table():
    reply = "Here it is:\n" + "x" * 1000 + "\nDone."
    rows = "".join(f'{n},List {n},"{reply}"\n' for n in range(1, 2400))
    turns = read('id,prompt,response\n0,Find a 27" monitor,Found one.\n' + rows)
    assert brief(turns[0]) == ('Find a 27" monitor', "Found one.", None)
    assert [(turn.id, turn.response) for turn in turns[1:]] == [
        (str(n), reply) for n in range(1, 2400)
    ]


def test_equal_rows_far_apart_are_separate():
    between = "".join(f"p{n},r\n" for n in range(20_100))
    turns = read(f"prompt,response\nsame,r\n{between}same,r\n")
    assert len({turn.id for turn in turns}) == 20_102


@pytest.mark.parametrize(
    ("asks", "answers"),
    [("Question", "Answer"), ("input", "output"), ("Prompt text", "completion")],
)
def test_the_usual_names_read_the_same_in_every_kind_of_file(asks, answers):
    prompt, reply = "Opravte přihlášení uživatele", "Žádná změna"
    table = f"{asks}\t{answers}\r\n{prompt}\t{reply}\r\n"
    files = [
        lines({asks: prompt, answers: reply}),
        table.encode("utf-16"),
        table.replace("\t", ";").encode("cp1250"),
        workbook([[asks, answers], [prompt, reply]]),
    ]
    expected = read(lines({"prompt": prompt, "response": reply}))
    assert [read(file) for file in files] == [expected] * 4


def test_a_bad_row_of_a_workbook_is_named_with_its_sheet():
    header = ["prompt", "response", "tools"]
    items = read_all(
        workbook(May=[header, ["a", "b"]], June=[header, ["c", "d", "oops"]]), "a.xlsx"
    )
    assert str(items[1]).startswith("a.xlsx, sheet 'June', line 2: 'tools' must be JSON")


def test_tool_calls_under_the_providers_name_are_read():
    calls = [
        {"function": {"name": "find", "arguments": "{}"}},
        {"name": "get", "error": "No"},
        "ls",
    ]
    [turn] = read(lines({"prompt": "a", "response": "b", "tool_calls": calls}))
    assert brief(turn)[2] == [("find", "success"), ("get", "error"), ("ls", "success")]


def test_a_column_of_messages_is_read_as_conversations():
    cell = '[{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]'
    assert [brief(turn) for turn in read(workbook([["messages"], [cell]]))] == [("a", "b", [])]


def test_numbers_and_flags_read_as_spreadsheets_and_data_frames_write_them():
    assert read(lines({"id": 7.0, "prompt": "a", "response": "b"}))[0].id == "7"
    turns = read("prompt,response,verified\na,b,1\na,b,No\na,b,TRUE\na,b,\n")
    assert [turn.verified for turn in turns] == [True, False, True, None]


def test_the_tools_that_a_request_offers_are_not_taken_for_calls():
    offered = [{"type": "function", "name": "find", "parameters": {}}]
    [turn] = read(lines({"input": "a", "output": "b", "tools": offered}))
    assert brief(turn) == ("a", "b", [])
