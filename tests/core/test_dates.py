import contextlib
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlab.core.dates import Dates
from promptlab.core.errors import InputError


@pytest.mark.parametrize(
    "written",
    [
        "2025-11-03T15:05:00+01:00",
        "2025-11-03 14:05:00 UTC",
        "2025-11-03 14:05:00 +0000 UTC",
        "2025-11-03 9:05 EST",
        "2025-11-03 16:05 UTC+2",
        "2025/11/3 14:05",
        "2025年11月3日 14:05",
        "2025. 11. 3. 14:05",
        "03.11.2025 14:05",
        "3-Nov-25 14:05",
        "November 3, 2025 at 2:05\u202fPM",
        "Mon, 03 Nov 2025 14:05:00 GMT",
        "Mon Nov 03 2025 15:05:00 GMT+0100 (Central European Standard Time)",
        "20251103140500",
        1762178700,
        "1762178700.0",
        1762178700 * 10**3,
        1762178700 * 10**6,
        1762178700 * 10**9,
        45964.586805556,
        "45964,586805556",
    ],
)
def test_one_moment_reads_the_same_however_it_is_written(written):
    assert Dates().read(written) == datetime(2025, 11, 3, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("11/3/2025 14:05", "is ambiguous"),
        ("03-11-25", "is ambiguous"),
        ("14:05", "lacks its day"),
        ("05:00.0", "lacks its day"),
        ("Nov 3", "lacks its day, month or year"),
        ("2025", "lacks its day"),
        ("2025-11-03 14:05 CST", "time zone, CST"),
        ("1.76218E+12", "is not a date"),
        ("31/02/2025", "is not a date"),
        ("yesterday", "is not a date"),
        (True, "is not a date"),
        ({"at": 1}, "is not a date"),
    ],
)
def test_a_date_in_doubt_is_an_error_that_says_why(written, cause):
    with pytest.raises(InputError, match=cause):
        Dates().read(written)


@pytest.mark.parametrize("written", ["25/11/2025", "11/25/2025", "2025-11-25", 20251125])
def test_a_date_may_show_its_own_order(written):
    assert Dates().read(written) == datetime(2025, 11, 25, tzinfo=UTC)


@pytest.mark.parametrize("blank", [None, "", " ", "NaT", float("nan")])
def test_a_blank_is_no_date(blank):
    assert Dates().read(blank) is None


@given(st.text("0123456789/-.:, +TZapmNovUTC") | st.floats() | st.integers())
def test_anything_gives_utc_or_an_error_and_never_a_crash(written):
    with contextlib.suppress(InputError):
        found = Dates().read(written)
        assert found is None or found.tzinfo is UTC
