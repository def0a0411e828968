import contextlib
import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings

from promptlab.core.audit.interaction import Interaction
from promptlab.core.errors import InputError
from promptlab.core.traces import source
from promptlab.core.traces.redaction import Masker
from tests.core.traces import test_conversations, test_platform_exports, test_transcripts
from tests.core.traces.samples import (
    agent_run,
    brief,
    claude,
    lines,
    otlp_json,
    otlp_protobuf,
    read,
    read_all,
)
from tests.damage import mistyped, spliced

ROWS = [
    {"prompt": f"我的订单 {n} 在哪里?", "response": f'It is "here",\nrow {n}.', "tools": []}
    for n in range(40)
]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows(
        [["Prompt", "Response", "Tools"], *([row["prompt"], row["response"], "[]"] for row in rows)]
    )
    return text.getvalue()


@pytest.fixture(params=[2**20, 257], ids=["one block", "many blocks"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK", request.param)


@pytest.mark.parametrize(
    "content",
    [
        lines(*ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps({"items": ROWS, "count": 40}, indent=1),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        lines(*ROWS).encode("utf-16"),
        gzip.compress(lines(*ROWS).encode()),
        as_csv(ROWS),
        ("Export of May\r\n\r\n" + as_csv(ROWS, ";")).encode("gb18030"),
    ],
    ids=range(9),
)
def test_rows_read_the_same_with_the_same_ids_however_they_were_saved(content, blocks):
    turns = read(content)
    assert [brief(turn) for turn in turns] == [(row["prompt"], row["response"], []) for row in ROWS]
    assert [turn.id for turn in turns] == [turn.id for turn in read(lines(*ROWS))]


def test_equal_rows_in_one_file_are_separate_interactions():
    assert len({turn.id for turn in read(lines(ROWS[0], ROWS[0]))}) == 2


def test_bad_rows_are_named_and_the_rest_go_through(blocks):
    bad = (
        lines({"prompt": "No reply"}, 7, {**ROWS[0], "tools": [{"name": "a", "status": "eror"}]})
        + '{"prompt": "cut\n'
    )
    items = read_all(lines(*ROWS[:30]) + bad + lines(*ROWS[30:]), "runs.jsonl")
    problems = [str(item) for item in items if not isinstance(item, Interaction)]
    assert len(items) - len(problems) == 40
    assert [problem.split(":")[0] for problem in problems] == [
        f"runs.jsonl, line {n}" for n in (31, 32, 33, 34)
    ]
    assert "'response' is missing" in problems[0]
    assert "Did you mean 'error'?" in problems[2]


def test_a_broken_item_of_a_long_array_does_not_stop_the_rest(blocks):
    items = read_all(json.dumps(ROWS, indent=2).replace('row 20."', "row 20."))
    assert [item.place for item in items if not isinstance(item, Interaction)] == ["file, line 102"]
    assert len(items) == 40


def test_a_bad_csv_row_is_named_by_its_line_in_the_file(blocks):
    items = read_all(as_csv(ROWS) + "a,b,not json\r\nc,d,\r\n")
    assert str(items[40]).startswith("file, line 82: 'tools' must be JSON")
    assert brief(items[41]) == ("c", "d", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Dear diary", "is not JSON"),
        (b'{"name": "x", "version": 1}', "no format that promptlab reads"),
        (b"[]", "holds no interactions"),
        (b"PK\x03\x04", "cannot be read as a workbook"),
        (bytes(range(256)) * 4 + b"\0" * 20, "binary data"),
        (gzip.compress(b"{}" * 99)[:-9], "damaged or incomplete gzip"),
        (otlp_protobuf(agent_run())[:-5], "cut short"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_gets_one_line_that_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        read_all(content)


def test_limits_hold_after_decompression(monkeypatch):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 8 * 2**20)
    monkeypatch.setattr(source, "MAX_RECORD_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to over 8 MB"):
        read_all(gzip.compress(lines(*ROWS).encode() * 3000))
    with pytest.raises(InputError, match="record at line 2 that is over 1 MB"):
        read_all(gzip.compress(lines(ROWS[0], {"prompt": "x" * 5 * 2**20}).encode()))


def test_masking_reaches_every_field_and_leaves_valid_json():
    key = "sk-" + "Ab1" * 10
    call = {
        "name": "t",
        "result": [{"password": "tiger lily", "n": float("nan")}],
        "arguments": f"key {key}\0\ud800",
    }
    found = Interaction.from_dict(
        {"prompt": key, "response": key, "context": {key: key}, "tools": [call]}
    )
    text = json.dumps(
        Masker().interaction(found).to_dict(), ensure_ascii=False, allow_nan=False
    ).encode()
    assert [word for word in (key, "tiger", "\\u0000") if word.encode() in text] == []


VALID = [
    test_conversations.CHAT,
    [{"messages": test_conversations.CHAT, **test_conversations.COMPLETION}],
    agent_run(),
    [test_platform_exports.WHOLE["Langfuse download"]],
    test_platform_exports.RUNS,
    [
        {
            "input": "a",
            "output": "b",
            "date": "1/2/2025",
            "time": "9:05",
            "tool_calls": [{"name": "t"}],
        }
    ],
    [otlp_json(agent_run())],
    [
        claude("user", "Go"),
        claude("assistant", test_transcripts.CALL),
        claude("user", test_transcripts.RESULT),
    ],
    [
        test_transcripts.event(type="user_message", message="Go"),
        test_transcripts.event(type="exec_command_end", exit_code=1, result={}),
    ],
    [
        test_conversations.atif(
            {"source": "user", "message": "Go"},
            {"source": "agent", "tool_calls": [{}], "observation": {"results": [{}]}},
        )
    ],
    [
        {
            "history": test_conversations.CHAT,
            "trajectory": [{"action": "ls", "execution_time": 1.0}],
            "info": {},
        }
    ],
]


@pytest.mark.slow
@settings(max_examples=600)
@given(mistyped(*VALID))
def test_a_field_of_the_wrong_type_never_crashes_a_reader(document):
    with contextlib.suppress(InputError):
        for item in read_all(json.dumps(document)):
            if isinstance(item, Interaction):
                assert Interaction.from_dict(Masker().interaction(item).to_dict()).id


@given(spliced(otlp_protobuf(agent_run()), as_csv(ROWS[:3]).encode(), lines(*ROWS[:3]).encode()))
def test_damaged_bytes_never_crash_a_reader(content):
    with contextlib.suppress(InputError):
        assert all(map(str, read_all(content)))


ACCENTED = '{"prompt": "Café für Zoë", "response": "Voilà 🙂"}\n'.encode()
MISREAD = pytest.mark.xfail(strict=True, reason="chardet allows UTF-8 no bad byte")
STRAY_BYTE = b'{"prompt": "a \x96", "response": "b"}\n'


@pytest.mark.parametrize(
    "content",
    [
        ACCENTED + ACCENTED[:-5],
        ACCENTED * 600 + STRAY_BYTE,
        pytest.param(ACCENTED + STRAY_BYTE, marks=MISREAD),
        pytest.param(b"\xef\xbb\xbf" + ACCENTED + STRAY_BYTE, marks=MISREAD),
    ],
    ids=["cut off", "late", "early", "marked"],
)
def test_one_damaged_character_leaves_the_other_rows_as_they_were(content):
    assert brief(read_all(content)[0]) == ("Café für Zoë", "Voilà 🙂", None)
