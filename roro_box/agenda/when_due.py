"""A time as it was asked for, and the moments that it falls due."""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from roro_box.clock import DAY_S
from roro_box.errors import RoroError

FURTHEST_DAYS = 3660
SHORTEST_REPEAT_S = 60  # any more often, and one ring would run into the next
LEAP_YEAR = 2000
EVERY_DAY, WORKING_DAYS, WEEKEND = (0, 1, 2, 3, 4, 5, 6), (0, 1, 2, 3, 4), (5, 6)
_MONTHS_BETWEEN_LEAP_DAYS = 8 * 12


class NoSuchTimeError(RoroError):
    pass


@dataclass(frozen=True)
class When:
    """A duration, or a time on the wall clock with at most one way of naming its day.

    Given              Once                       With `repeats`
    after_s            so long afterwards         at that interval
    no day             the next such time         daily
    days_ahead         0 today, 1 tomorrow        every so many days
    weekdays           the next of them           on each of them
    day                the next such day          monthly; a shorter month's last day
    month, day         the next such date         yearly
    year, month, day   that date

    These fields are stored, so their names and meanings must stay.
    """

    after_s: float | None = None
    hour: int = 0
    minute: int = 0
    days_ahead: int | None = None
    weekdays: tuple[int, ...] = ()  # Monday is 0
    year: int | None = None
    month: int | None = None
    day: int | None = None
    repeats: bool = False
    has_time: bool = True  # False if the hour was not said, but chosen

    def __post_init__(self) -> None:
        if self.after_s is not None:
            if not 0 < self.after_s <= FURTHEST_DAYS * DAY_S:
                raise NoSuchTimeError("a wait must be more than nothing and at most ten years")
            if self.repeats and self.after_s < SHORTEST_REPEAT_S:
                raise NoSuchTimeError("nothing can repeat more often than once a minute")
        if not (0 <= self.hour < 24 and 0 <= self.minute < 60):
            raise NoSuchTimeError("the clock has no such time")
        if self.days_ahead is not None and not self.repeats <= self.days_ahead <= FURTHEST_DAYS:
            raise NoSuchTimeError("the day must be within the next ten years")
        if not set(self.weekdays) <= set(EVERY_DAY):
            raise NoSuchTimeError("the week has no such day")
        if (self.year, self.month, self.day) != (None, None, None):
            try:
                date(self.year or LEAP_YEAR, 1 if self.month is None else self.month, self.day or 0)
            except ValueError:
                raise NoSuchTimeError("the calendar has no such date") from None

    def next_after(self, moment: datetime) -> datetime | None:
        """When it is first due if asked for at `moment`, and strictly later; None if it is past."""
        if self.after_s is not None:
            return (moment.astimezone(UTC) + timedelta(seconds=self.after_s)).astimezone()
        for day in self._days_from(moment.astimezone().date()):
            # A timestamp puts a skipped time after the gap, and a repeated one at its first pass.
            stamp = datetime.combine(day, time(self.hour, self.minute)).timestamp()
            if stamp > moment.timestamp():
                return datetime.fromtimestamp(stamp, UTC).astimezone()
        return None

    def _days_from(self, today: date) -> Iterator[date]:
        if self.days_ahead is not None:
            yield today + timedelta(self.days_ahead)
        elif self.day is None:
            days = (today + timedelta(ahead) for ahead in range(8))
            yield from (day for day in days if day.weekday() in (self.weekdays or EVERY_DAY))
        elif self.year and self.month:
            yield date(self.year, self.month, self.day)
        else:
            for ahead in range(_MONTHS_BETWEEN_LEAP_DAYS + 1):
                day = months_later(today, ahead, self.day)
                if self.month in (None, day.month) and (self.repeats or day.day == self.day):
                    yield day


def months_later(start: date, months: int, day: int) -> date:
    """That day of the month, or its last if it is too short."""
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))
