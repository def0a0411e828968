import pytest

from promptlab.core.errors import InputError
from promptlab.core.text.encoding import decode, stream_encoding


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"]
)
def test_chinese_text_reads_the_same_in_any_encoding(encoding):
    text = "prompt\n帮我修复这个登录报错\nfix the login bug\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("above", ["", "Fix the login bug\n" * 20_000], ids=["alone", "late"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("prompt\nIt’s broken\n", "cp1252"),
        ("Résumé “draft” for José", "cp1252"),
        ("prompt\nNapiš stručné shrnutí této zprávy pro ředitele\n", "cp1250"),
        ("prompt\r\nOpravte přihlášení uživatele, žádná změna\r\n", "cp1250"),
        ("prompt\n로그인 오류를 수정해 주세요\n", "cp949"),
        ("prompt\nGiriş hatasını düzelt ve şifreyi sıfırla\n", "cp1254"),
        ("prompt\nИсправь ошибку при входе\n", "cp1251"),
        ("prompt\n請修正這個登入的錯誤\n", "big5"),
    ],
)
def test_a_line_in_a_code_page_reads_as_typed(above, text, encoding):
    assert decode((above + text).encode(encoding)).removeprefix(above) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a plain line\n" * 30_000 + "café\n",
        "é",
        "prompt\nhi 🙂",
        'Why does <meta charset="iso-8859-1"> break “café”?',
        "Decode +ZeVnLIqe- and ~{<:Ky2;S{#,NpJ)l6HK!#~}",
    ],
    ids=[
        "empty",
        "late accent",
        "one accent",
        "one emoji",
        "names another charset",
        "looks like UTF-7",
    ],
)
def test_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "gbk"])
@pytest.mark.parametrize(
    "text",
    ["\x1b[31mFAILED\x1b[0m test_login 登录失败，请检查密码\n", "prompt\r\nfix the bug\r\n\x1a"],
    ids=["colours", "DOS end mark"],
)
def test_control_codes_in_text_do_not_make_it_binary(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.xfail(strict=True, reason="chardet picks another code page")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("prompt\n" + "订单?\n" * 40, "gbk"),
        ("prompt\nWrite a note about naïve for the team\n", "cp1252"),
    ],
    ids=["one Chinese word", "one accent"],
)
def test_a_code_page_is_told_from_a_single_word(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_binary_data_is_refused():
    with pytest.raises(InputError, match=r"book\.xlsx is binary"):
        decode(b"PK\x03\x04" + bytes(40) + bytes(range(256)), "book.xlsx")


@pytest.mark.parametrize(
    ("log", "text"),
    [
        ("✓ ok\n✗ bad ".encode() + b"\xff\n", "✓ ok\n✗ bad \ufffd\n"),
        ("测试失败，请检查输入\n".encode("gbk"), "测试失败，请检查输入\n"),
        ("1 failed\n".encode("utf-16"), "1 failed\n"),
    ],
)
def test_a_log_keeps_its_encoding_despite_a_bad_byte(log, text):
    assert log.decode(stream_encoding(log), "replace") == text
