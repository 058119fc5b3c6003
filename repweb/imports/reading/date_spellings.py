"""Reads one date in any usual spelling, without settling what it leaves open."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

ORDERS = ("dmy", "mdy", "ymd")
CERTAIN = ""  # the order of a date that can be read in only one way

_DAY = 86400
_UNIX_DAY = date(1970, 1, 1).toordinal()
_SERIAL_DAY = 25569  # 1 January 1970, as spreadsheets count
_CLOCK = re.compile(
    r"(?:T|\b)(\d{1,2})[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s*([ap])\.?\s?m\b\.?)?"
    r"(?:\s*(?:UTC|GMT)?\s*([+-])(\d\d?):?(\d\d)?\b(?![-/.]))?",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"(\d{1,4}) ?[-/. 年] ?(\d\d?) ?[-/. 月] ?(\d{1,4})[.日]?")
_NUMBER = re.compile(r"\d{5,19}([.,]\d+)?(E\+?\d\d)?|\d[.,]\d{9,}E\+?\d\d")
_MIDNIGHT = re.compile(r"[T ]0?0:00(:00)?$")
_DAY_ZERO = re.compile(r"^1899-12-3\dT")  # the date that a spreadsheet gives a bare time
_OFFSET = re.compile(r"[+-]\d\d:?\d\d")
_ZONELESS = re.compile(r"[T ]\d\d?:\d\d(:\d\d)?$")
# Abbreviations with several meanings, such as CST and IST, leave the zone open.
_ZONES: dict[str, int | None] = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2,
    "eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "brt": -3, "est": -5,
    "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "cst": None, "ist": None,
}  # fmt: skip
_ZONE = re.compile(rf"(?<![a-z])({'|'.join(_ZONES)})\b|\(.*\)")
_WEEKDAY = re.compile(
    r"^(?:mar\.?,|(?:lun|mie|jue|vie|sab|dom|mer|jeu|ven|sam|dim)\w*\.?,?|martes,?|mardi,?) "
)


class _Months(parser.parserinfo):
    """English, Spanish, French, German, Italian and Portuguese, without accents."""

    JUMP = [*parser.parserinfo.JUMP, "de", "del", "a", "las", "la", "um", "le", "·", "er"]
    MONTHS = [
        tuple(names.split())
        for names in (
            "jan january ene enero janv janvier januar gen gennaio janeiro",
            "feb february febrero fev fevr fevrier februar febbraio fevereiro",
            "mar march marzo mars marz mrz marco",
            "apr april abr abril avr avril aprile",
            "may mayo mai mag maggio maio",
            "jun june junio juin juni giu giugno junho",
            "jul july julio juil juillet juli lug luglio julho",
            "aug august ago agosto aout",
            "sep sept september septiembre set setiembre septembre settembre setembro",
            "oct october octubre octobre okt oktober ott ottobre out outubro",
            "nov november noviembre novembre novembro",
            "dec december dic diciembre decembre dez dezember dicembre dezembro",
        )
    ]


_in_words = parser.parser(_Months()).parse


class Spelling(NamedTuple):
    days: dict[str, int]  # for each order that gives a real date, its midnight as a Unix time
    seconds: int | None  # since midnight; None if only the day is given
    offset: int | None  # seconds east of UTC; None if no zone is given


def _midnight(day: date) -> int:
    if not 1900 <= day.year <= 2200:
        raise ValueError(day)
    return (day.toordinal() - _UNIX_DAY) * _DAY


def _numeric_days(first: str, second: str, third: str) -> dict[str, int]:
    if len(first) == 4:
        return {CERTAIN: _midnight(date(int(first), int(second), int(third)))}
    days = {}
    readings = ((third, second, first), (third, first, second), (first, second, third))
    for order, (year, month, day) in zip(ORDERS, readings, strict=True):
        with suppress(ValueError):
            century = 2000 if len(year) == 2 else 0
            days[order] = _midnight(date(century + int(year), int(month), int(day)))
    return days


@lru_cache(maxsize=4096)
def _day(text: str) -> tuple[dict[str, int], int | None]:
    """What is left of a date without its time. It repeats from row to row, so it is cached."""
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    zone = _ZONE.search(text := text.lower())
    hours = _ZONES.get(zone[1]) if zone else None
    offset = None if hours is None else hours * 3600
    text = _WEEKDAY.sub("", _ZONE.sub(" ", text)).strip(" ,-·")
    if len(text) == 5 and text.isdecimal() and (serial := _from_number(text)):
        return serial.days, offset
    if numeric := _NUMERIC.search(text):
        return _numeric_days(*numeric.groups()), offset
    # Two different defaults show up a date that lacks its day, its month or its year.
    one, other = (_in_words(text, default=datetime(2000 + n, n, n)).date() for n in (1, 3))
    return ({CERTAIN: _midnight(one)} if one == other else {}), offset


def _from_number(text: str) -> Spelling | None:
    number = float(text.replace(",", "."))
    if 20_000 < number < 80_000:
        day, seconds = divmod(round((number - _SERIAL_DAY) * _DAY), _DAY)
        return Spelling({CERTAIN: day * _DAY}, None if number.is_integer() else seconds, None)
    while number > 1e11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    if not 5e8 < number < 5e9:
        return None
    day, seconds = divmod(int(number), _DAY)
    return Spelling({CERTAIN: day * _DAY}, seconds, 0)


def _from_iso(text: str) -> Spelling:
    moment = datetime.fromisoformat(text)
    seconds = moment.hour * 3600 + moment.minute * 60 + moment.second
    offset = moment.utcoffset()
    return Spelling(
        {CERTAIN: _midnight(moment)},
        seconds if len(text) > 10 else None,
        None if offset is None else offset // timedelta(seconds=1),
    )


def _from_parts(text: str) -> Spelling | None:
    clock = _CLOCK.search(text)
    if clock is None:
        return Spelling(_day(text)[0], None, None)
    days, offset = _day(f"{text[: clock.start()]} {text[clock.end() :]}")
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    if hour > 24 or minute > 59 or second > 60:
        return None
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "pP" else 0)
    if clock[5]:
        offset = (int(clock[6]) * 3600 + int(clock[7] or 0) * 60) * (-1 if clock[5] == "-" else 1)
    return Spelling(days, hour * 3600 + minute * 60 + second, offset)


def join_date(day: str, clock: str, offset: str) -> str:
    """One text from separate columns, unless the first already says it all."""
    if clock:
        day = _MIDNIGHT.sub("", day)
        if clock.startswith(("0.", "0,")) and clock[2:].isdecimal():  # a share of the day
            clock = str(timedelta(seconds=min(round(float(f"0.{clock[2:]}") * _DAY), _DAY - 1)))
        if ":" not in day and not (day.isdigit() and len(day) > 8):
            day = f"{day} {_DAY_ZERO.sub('', clock)}"
    return f"{day} {offset}" if _OFFSET.fullmatch(offset) and _ZONELESS.search(day) else day


def read_spelling(text: str) -> Spelling | None:
    """None if the text is not a date."""
    if len(text) > 100:
        return None
    if text[4:5] == "-" or len(text) == 8 or text[8:9] == "T":
        try:
            return _from_iso(text)
        except ValueError:
            pass
    try:
        spelling = _from_number(text) if _NUMBER.fullmatch(text) else _from_parts(text)
    except ValueError, OverflowError, ArithmeticError:
        return None
    return spelling if spelling and spelling.days else None
