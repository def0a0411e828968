"""Dates as programs, people and spreadsheets write them. One that is in doubt is an error."""

import contextlib
import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from promptlab.core.errors import InputError

Order = Literal["day first", "month first"]

_BLANKS = ("", "null", "none", "nan", "nat", "na", "n/a")
_NUMBER = re.compile(r"\d{1,20}(?:[.,]\d{1,20})?", re.ASCII)
_PACKED = re.compile(r"(?:19|20)\d\d(?:\d{4}|\d{8}|\d{10})?")  # 2026, 20261103, 20261103140500
_YEAR_FIRST = re.compile(r"\d{4}\D")
_DAY_AND_MONTH = re.compile(r"(?<![\d:])(\d\d?)([/. -]) ?(\d\d?)\2 ?\d\d(?:\d\d)?(?![\d:])")
_CJK_UNITS = str.maketrans("年月日년월일", "-- -- ")
# dateutil refuses a zone's name beside its offset, and reads "GMT+1" as an hour behind.
_NAME_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) (?:[A-Z]{3,5}|\(.*\))$")
# Hours ahead of UTC. CST, IST and BST are left out, since each names several zones.
_ZONES = {
    "EST": -5,
    "EDT": -4,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "KST": 9,
}
# A spreadsheet counts days. These run from 1982 to 2119; as Unix time all are on one day of 1970.
_SERIAL_DAYS = (30_000, 80_000)
_SERIAL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# A local time with no zone is read as UTC, which may put it some hours ahead.
_LEEWAY = timedelta(days=1)


class Dates:
    """The dates of one file, which settle for each other whether the day or the month is first.

    `survey` reads the whole file for that, and is called only when a date needs it.
    """

    def __init__(self, survey: Callable[[], set[Order]] = set) -> None:
        self._survey = survey
        self._orders: set[Order] | None = None

    def read(self, value: object, key: str = "timestamp") -> datetime | None:
        """In UTC, which a time with no zone is taken to be. None for a blank."""
        if is_blank(value):
            return None
        try:
            found = self._moment(value)
            return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
        except InputError as doubt:
            fault = str(doubt)
        except (ValueError, ArithmeticError, OSError):
            fault = "is not a date that promptlab can read"
        raise InputError(
            f"'{key}' is {str(value)[:60]!r}, which {fault}. "
            "Write it year first, as in 2026-01-31 14:05 or 2026-01-31T14:05+01:00."
        )

    def _moment(self, value: object) -> datetime:
        if isinstance(value, datetime):
            return value
        if isinstance(value, bool) or not isinstance(value, str | int | float | date):
            raise ValueError(value)
        text = str(value).strip()
        if _NUMBER.fullmatch(text) and not _PACKED.fullmatch(text):
            return _from_number(float(text.replace(",", ".")))
        if isinstance(value, float):
            return _from_number(value)
        with contextlib.suppress(ValueError):
            if not text.isdecimal():
                return datetime.fromisoformat(text)
        return _from_words(text, day_first=self._is_day_first(text))

    def _is_day_first(self, text: str) -> bool:
        found = _day_and_month(text)
        if found is None or int(found[1]) == int(found[3]):
            return False
        if own := _order_of(text):
            return own == "day first"
        if self._orders is None:
            self._orders = self._survey()
        if len(self._orders) == 1:
            return "day first" in self._orders
        if found[2] == "." and not self._orders:
            return True  # every country that writes dots puts the day first
        raise InputError("is ambiguous: nothing shows whether the day or the month comes first")


class DateSurvey(Dates):
    """Takes the place of `Dates` to learn which orders a file's dates are written in."""

    def __init__(self) -> None:
        super().__init__()
        self.orders: set[Order] = set()

    def read(self, value: object, key: str = "timestamp") -> None:
        if isinstance(value, str) and (order := _order_of(value.strip())):
            self.orders.add(order)


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS
    return value is None or (isinstance(value, float) and math.isnan(value))


def future_fault(moment: datetime | None) -> str:
    """Why a record of the past cannot have this date, or nothing."""
    if moment is None or moment <= datetime.now(UTC) + _LEEWAY:
        return ""
    return f"Its date, {moment:%Y-%m-%d}, is in the future. Correct it, or this machine's clock."


def _day_and_month(text: str) -> re.Match[str] | None:
    return None if _YEAR_FIRST.match(text) else _DAY_AND_MONTH.search(text[:100])


def _order_of(text: str) -> Order | None:
    """Where the date alone shows it, because one number is too large for a month."""
    found = _day_and_month(text)
    if found is None:
        return None
    first, second = int(found[1]), int(found[3])
    if second <= 12 < first <= 31:
        return "day first"
    return "month first" if first <= 12 < second <= 31 else None


def _from_number(number: float) -> datetime:
    if _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        return _SERIAL_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if number / per_second <= 1e11:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(number)


def _from_words(text: str, *, day_first: bool) -> datetime:
    from dateutil import parser

    if len(text) > 100:
        raise ValueError(text)
    text = _NAME_BESIDE_OFFSET.sub("", text).translate(_CJK_UNITS)
    # dateutil fills what is missing from a default, so two defaults show whether anything was.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
    )
    if one != other:
        raise InputError("lacks its day, month or year")
    return one


def _offset(name: str | None, seconds: int | None) -> int:
    if seconds is not None or not name:
        return seconds or 0
    if name not in _ZONES:
        raise InputError(f"has a time zone, {name}, that is unknown or has several meanings")
    return _ZONES[name] * 3600
