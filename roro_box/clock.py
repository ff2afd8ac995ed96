"""The calendar's time, in one place so that tests can move it."""

import asyncio
import os
from datetime import UTC, datetime, time
from time import tzset

MINUTE_S, HOUR_S, DAY_S = 60, 3600, 86400
FIRST_PLAUSIBLE_YEAR = 2026  # a Pi with no battery and no network starts in the past


def now() -> datetime:
    """In the box's time zone."""
    return datetime.now().astimezone()


def use_zone(name: str) -> None:
    """For the whole process. An empty name leaves the system's."""
    if name:
        os.environ["TZ"] = name
        tzset()


def stamp(moment: datetime) -> str:
    """As the database holds it. Stamps sort by time."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def moment_of(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def is_between(start: time, end: time, at: time) -> bool:
    """The span may cross midnight."""
    return start <= at < end if start <= end else not end <= at < start


def steady_s() -> float:
    """The event loop's time, which never jumps."""
    return asyncio.get_running_loop().time()
