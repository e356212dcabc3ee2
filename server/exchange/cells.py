"""What people type into a cell, as words, numbers and dates. A refusal leaves out the place."""

import math
import re
import unicodedata
from collections.abc import Iterable, Set
from datetime import date, datetime, timedelta

from ml.messages import Refusal

YES = {"yes", "y", "true", "1", "是", "有", "同意", "√", "✓"}
NO = {"no", "n", "false", "0", "否", "无", "不同意", "×"}
_NOT_RECORDED = {"", "na", "n/a", "#n/a", "nan", "null", "/", "—", "未知", "不详", "未测"}

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[., '’])\d{3}((?P=group)\d{3})*((?P<decimal>[.,])\d+)?", re.ASCII
)
_FRACTION = re.compile(r"[+-]?\d+([.,])\d+")
_TIME_OF_DAY = re.compile(r"[ T]+\d{1,2}:\d\d.*")
_YEAR_LAST = re.compile(r"(\d{1,2})[/-](\d{1,2})[/-](\d{4})")
_PLAIN_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def fold(text: str) -> str:
    """One spelling, whatever the case, width and separators: `Light red` is `light_red`."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    # A minus sign is no separator: -1 often stands for a missing value, and is not 1.
    return re.sub(r"(?!^-\d)[\s_-]+", "_", plain).strip("_.:*。")


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says in one of the usual ways that nothing was recorded."""
    return fold(text) in _NOT_RECORDED


def parse_yes_no(text: str) -> bool:
    if fold(text) not in YES | NO:
        raise Refusal('"{value}" is neither yes nor no. Write one of the two.', value=text)
    return fold(text) in YES


def decimal_marks(cells: Iterable[str]) -> frozenset[str]:
    """Those that a table's numbers prove, as 23,5 proves the comma and 1,234.5 the point."""
    marks = set()
    for cell in cells:
        if grouped := _grouped(cell):
            marks |= set(grouped["decimal"] or "")
        elif found := _FRACTION.fullmatch(cell):
            marks.add(found[1])
    return frozenset(marks)


def parse_number(text: str, marks: Set[str] = frozenset()) -> float:
    """A finite number. `marks`, from `decimal_marks`, settle or unsettle one like 1,234."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    if doubtful := _THOUSANDS_OR_DECIMALS.fullmatch(plain):
        if doubtful[1] == "," and marks == {"."}:
            return float(plain.replace(",", ""))
        # A workbook's own numbers have points, so a comma elsewhere casts doubt and proves nothing.
        if doubtful[1] == "," or "," in marks:
            raise Refusal(
                '"{value}" could be {whole} or {fraction}. Write it as one of the two.',
                value=text,
                whole=plain.replace(doubtful[1], ""),
                fraction=f"{plain.replace(',', '.')}0",
            )
    elif grouped := _grouped(plain):
        plain = plain.replace(grouped["group"], "")
    pointed = plain.replace(",", ".")
    if not _NUMBER.fullmatch(pointed) or not math.isfinite(float(pointed)):
        raise Refusal('"{value}" is not a number. Write digits only, such as 23.5.', value=text)
    return float(pointed)


def _grouped(text: str) -> re.Match[str] | None:
    found = _GROUPED.fullmatch(text)
    return found if found and found["group"] != found["decimal"] else None


def puts_day_first(column: Iterable[str]) -> bool | None:
    """The order that a column's dates prove, as 25/11/2026 does; None if none, or both."""
    found = (_YEAR_LAST.match(text) for text in column)
    orders = {int(m[1]) > 12 for m in found if m and max(int(m[1]), int(m[2])) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_date(text: str, day_first: bool | None = None) -> date:
    """A date that can mean only one day. `day_first` settles those that could mean two."""
    plain = _TIME_OF_DAY.sub("", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", plain):
        return _SPREADSHEET_EPOCH + timedelta(days=int(plain[:5]))
    if _YEAR_LAST.fullmatch(plain):
        days = _readings(plain.replace("-", "/"), ("%d/%m/%Y", "%m/%d/%Y"))
    else:
        days = _readings(plain, ("%Y%m%d",) if re.fullmatch(r"\d{8}", plain) else _PLAIN_DATES)
    if not days:
        raise Refusal('"{value}" is not a date. Write it like 2026-04-23.', value=text)
    if days[0] != days[-1] and day_first is None:
        raise Refusal(
            '"{value}" could be {one} or {other}. Write it as one of the two.',
            value=text,
            one=days[0].isoformat(),
            other=days[-1].isoformat(),
        )
    return days[0] if day_first else days[-1]


def _readings(text: str, patterns: Iterable[str]) -> list[date]:
    days = []
    for pattern in patterns:
        try:
            days.append(datetime.strptime(text, pattern).date())  # noqa: DTZ007
        except ValueError:
            continue
    return days
