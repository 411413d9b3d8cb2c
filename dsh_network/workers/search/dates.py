"""The dates that engines give their hits, as YYYY-MM-DD."""

import contextlib
import re
from datetime import UTC, date, datetime, timedelta

# Engines stand the epoch in for a date that they do not know.
FIRST_YEAR = 1990
LONGEST_DATE_CHARS = 60

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)(日|[t ]\d\d:.*)?",
    rf"([a-z]{{3}},? )?(?P<day>\d\d?) {_MONTH},? (?P<year>\d{{4}})( \d\d:.*)?",
    rf"([a-z]{{3}},? )?{_MONTH} (?P<day>\d\d?),? ([\d:]{{8}} )?(?P<year>\d{{4}})",
)
_UNIT_MINUTES = {"minute": 1, "分钟": 1, "hour": 60, "小时": 60, "day": 1440, "天": 1440}
_AGO = rf"(\d{{1,3}}) ?({'|'.join(_UNIT_MINUTES)})(s? ago|之?前)"


def iso_date(text: str) -> str:
    """Empty unless all of `text` is a believable date."""
    now = datetime.now(UTC)
    text = " ".join(text[:LONGEST_DATE_CHARS].lower().split())
    if ago := re.fullmatch(_AGO, text):
        return (now - timedelta(minutes=int(ago[1]) * _UNIT_MINUTES[ago[2]])).date().isoformat()
    for spelling in _SPELLINGS:
        if (found := re.fullmatch(spelling, text)) and FIRST_YEAR <= int(found["year"]) <= now.year + 1:
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"]) + 1
            with contextlib.suppress(ValueError):
                return date(int(found["year"]), month, int(found["day"])).isoformat()
    return ""
