"""Settles a table's day-month order and time zone from its own evidence, or asks."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from repweb.imports.reading import limits
from repweb.imports.reading.date_spellings import CERTAIN, ORDERS, Spelling, read_spelling
from repweb.imports.reading.limits import Ambiguous, BadRow, Refused

_HOUR, _DAY, _QUARTER_HOUR = 3600, 86400, 900
_WIDEST_OFFSET = 14 * _HOUR + 120
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])(\d\d?):?([0-5]\d)?", re.IGNORECASE)
_OPEN = {"date_order": "the order of its day, month and year", "timezone": "its time zone"}


def zone_named(name: str) -> tzinfo:
    try:
        if offset := _OFFSET.fullmatch(name):
            span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(-span if offset[1] == "-" else span)
        return UTC if name.upper() in ("UTC", "GMT", "Z") else ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise Refused(
            f"“{name}” is not a time zone. Use a name such as Europe/Madrid, UTC or +01:00."
        ) from error


def _question(date: str, *options: str) -> str:
    return f"“{date}” is ambiguous: nothing shows {', or '.join(_OPEN[name] for name in options)}."


class Calendar:
    """Turns one table's dates into UTC."""

    def __init__(self, order: str = "", zone: str = "", implied_zone: str = "") -> None:
        if order and order not in ORDERS:
            raise Refused(f"The date order must be one of {', '.join(ORDERS)}, not “{order}”.")
        self._chosen_order = order
        self._zone = zone_named(zone) if zone else None
        self._implied_zone = zone_named(implied_zone) if implied_zone else None
        self._orders_seen: set[str] = set()  # each shown by a date that fits no other
        self._offsets: dict[int, int] = {}  # by day, since summer time changes them

    @property
    def order(self) -> str:
        return self._chosen_order or (min(self._orders_seen) if len(self._orders_seen) == 1 else "")

    def study(self, dates: Iterable[tuple[int, str, int | None]]) -> None:
        """Reads (line, date, time in the id) until the evidence suffices, or raises."""
        doubts: dict[str, tuple[int, str]] = {}
        years: defaultdict[str, set[int]] = defaultdict(set)
        for count, (line, text, id_time) in enumerate(dates):
            spelling = read_spelling(text)
            if spelling and not self._agrees(spelling, id_time):
                days = _usual_days(spelling)
                if len(days) == 1 and CERTAIN not in days:
                    self._orders_seen.update(days)
                if _year_may_lead(years, spelling):
                    self._orders_seen.update(("ymd", "dmy"))
                if len(set(days.values())) > 1 or "ymd" in self._orders_seen:
                    doubts.setdefault("date_order", (line, text))
                if spelling.seconds and spelling.offset is None:
                    doubts.setdefault("timezone", (line, text))
            if count >= limits.SAMPLE_ROWS and not self._still_open(doubts):
                return
        if options := self._still_open(doubts):
            line, text = doubts[options[0]]
            raise Ambiguous(f"Line {line}: {_question(text, *options)}", options)

    def _still_open(self, doubts: dict[str, tuple[int, str]]) -> tuple[str, ...]:
        zone = self._zone or self._offsets or self._implied_zone
        settled = {"date_order": self.order, "timezone": zone}
        return tuple(option for option in doubts if not settled[option])

    def _agrees(self, spelling: Spelling, id_time: int | None) -> bool:
        """Whether the id's time is this date in some zone. If so, the table's habits are noted."""
        if id_time is None:
            return False
        clock = spelling.seconds
        slack = _WIDEST_OFFSET + (0 if clock else _DAY)
        gaps = {
            order: gap
            for order, day in spelling.days.items()
            if abs(gap := day + (clock or 0) - id_time) <= slack
        }
        if len(gaps) == 1 and CERTAIN not in gaps:
            self._orders_seen.update(gaps)
        if gaps and clock and spelling.offset is None:
            gap = min(gaps.values(), key=abs)
            offset = round(gap / _QUARTER_HOUR) * _QUARTER_HOUR
            if abs(gap - offset) <= 120:
                self._offsets[(id_time + gap) // _DAY] = offset
        if not gaps and CERTAIN in spelling.days:
            return abs(_swapped(spelling.days[CERTAIN]) + (clock or 0) - id_time) <= slack
        return bool(gaps)

    def moment(self, text: str, id_time: int | None) -> datetime | None:
        spelling = read_spelling(text) if text else None
        if spelling:
            return datetime.fromtimestamp(self._unix_time(spelling, text, id_time), UTC)
        if id_time is not None:
            return datetime.fromtimestamp(id_time, UTC)
        if text:
            raise BadRow(f"“{text[:60]}” is not a date that can be read.")
        return None

    def _unix_time(self, spelling: Spelling, text: str, id_time: int | None) -> int:
        days, clock, offset = spelling
        if offset is not None and CERTAIN in days:
            stated = days[CERTAIN] + (clock or 0) - offset
            if id_time is None:
                return stated
            # Some tools write local time and call it UTC. The id shows that by whole hours.
            gap = abs(stated - id_time)
            return id_time if 1800 <= gap + 1 <= _WIDEST_OFFSET and (gap + 1) % 1800 < 3 else stated
        if id_time is not None and self._agrees(spelling, id_time):
            return id_time
        local = self._day(spelling, text) + (clock or 0)
        if offset is not None or clock is None:
            return local - (offset or 0)
        return local - self._offset(local, text)

    def _day(self, spelling: Spelling, text: str) -> int:
        if self.order in spelling.days:
            return spelling.days[self.order]
        days = set(_usual_days(spelling).values())
        if self._chosen_order and CERTAIN not in spelling.days:
            raise BadRow(f"“{text}” is not a date in the order {self.order}.")
        if len(days) > 1:
            raise BadRow(_question(text, "date_order"))
        return days.pop()

    def _offset(self, local: int, text: str) -> int:
        if self._offsets and not self._zone:
            day = local // _DAY
            if day not in self._offsets:
                day = min(self._offsets, key=lambda known: abs(known - local // _DAY))
            return self._offsets[day]
        if zone := self._zone or self._implied_zone:
            wall_clock = datetime.fromtimestamp(local, UTC).replace(tzinfo=zone)
            return local - int(wall_clock.timestamp())
        if local % _DAY == 0:  # a day that a spreadsheet has given the time 00:00
            return 0
        raise BadRow(_question(text, "timezone"))


def _year_may_lead(years: defaultdict[str, set[int]], spelling: Spelling) -> bool:
    """25-03-14 and 25-03-15 could be a year apart, but are likelier a day. Adds to `years`."""
    for order in ("dmy", "ymd"):
        if CERTAIN not in spelling.days:
            day = spelling.days.get(order)
            years[order].add(datetime.fromtimestamp(day, UTC).year if day else 0)
    return 0 not in years["ymd"] and len(years["ymd"]) == 1 < len(years["dmy"] - {0})


def _swapped(midnight: int) -> int:
    """Undoes a spreadsheet's reading of a date in the wrong country's order."""
    day = datetime.fromtimestamp(midnight, UTC)
    return int(day.replace(month=day.day, day=day.month).timestamp()) if day.day <= 12 else midnight


def _usual_days(spelling: Spelling) -> dict[str, int]:
    """A two-digit year comes first only if an id or the analyst says so, or nothing else fits."""
    return {order: day for order, day in spelling.days.items() if order != "ymd"} or spelling.days
