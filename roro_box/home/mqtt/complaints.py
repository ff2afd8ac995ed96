"""A log for what the network gets wrong, which the network cannot flood."""

import logging
import time

MOST_LINES_A_MINUTE = 20


class Malformed(ValueError):
    """Its message names the cause, and may be logged."""


class Ration(logging.Filter):
    """Lets a few lines through each minute, and each of them once."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0.0
        self._lines: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if (minute := time.monotonic() // 60) != self._minute:
            self._minute, self._lines = minute, set()
        line = record.getMessage()
        if line in self._lines or len(self._lines) >= MOST_LINES_A_MINUTE:
            return False
        self._lines.add(line)
        return True


log = logging.getLogger(__name__)
log.addFilter(Ration())


def complain(where: str, cause: str | Exception) -> None:
    if isinstance(cause, Exception) and not isinstance(cause, Malformed):
        cause = type(cause).__name__  # its message may quote a payload
    log.warning("MQTT: skipped %.200r: %.200s", where, cause)
