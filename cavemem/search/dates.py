"""The days that a query speaks of."""

import re
from datetime import date, timedelta

from cavemem.base import clock

_MONTHS = (
    "january february march april may june july august september october november december".split()
)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_WRITTEN = rf"\b(in |of )?(?:{_DAY} (?:of )?)?({_MONTH})\b\.?(?: {_DAY})?,? ?(\d{{4}})?"
_DAYS_AGO = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 3),
    "last month": (62, 14),
    "今天": (0, 0),
    "昨天": (1, 1),
    "上周": (14, 3),
}
_SCANNED = 500  # characters
_OTHER_DAY = 0.5


def _date(ts: int) -> date:
    return date.fromisoformat(clock.day(ts))


class Periods:
    def __init__(self, query: str) -> None:
        lowered = query[:_SCANNED].lower()
        today = _date(clock.now())
        self._spans = [
            (today - timedelta(first), today - timedelta(last))
            for words, (first, last) in _DAYS_AGO.items()
            if words in lowered
        ]
        self._months: list[tuple[int | None, int, int | None]] = [
            (int(year), int(month), int(day))
            for year, month, day in re.findall(r"\b(\d{4})-(\d\d)-(\d\d)", lowered)
        ]
        for lead, before, name, after, year in re.findall(_WRITTEN, lowered):
            if lead or before or after or year:  # alone, "may" and "march" are verbs
                month = [full[:3] for full in _MONTHS].index(name[:3]) + 1
                self._months.append(
                    (int(year or 0) or None, month, int(before or after or 0) or None)
                )

    def __bool__(self) -> bool:
        return bool(self._spans or self._months)

    def fit(self, ts: int) -> float:
        """1 for a time in one of the periods, a half for the right month but another day."""
        day = _date(ts)
        fits = [float(first <= day <= last) for first, last in self._spans]
        for year, month, number in self._months:
            if month == day.month and year in (None, day.year):
                is_that_day = number is None or abs(number - day.day) <= 1
                fits.append(1.0 if is_that_day else _OTHER_DAY)
        return max(fits, default=0.0)
