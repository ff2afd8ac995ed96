"""Reading the names of other machines' tools, and giving them names of our own."""

import re
import zlib

LONGEST_CHARS, LONGEST_PREFIX_CHARS = 64, 20

_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def words_of(name: str) -> list[str]:
    """From snake_case or camelCase, in lower case."""
    return [word.lower() for word in _BREAK.split(name) if word]


def bare(name: str) -> str:
    """Without a prefix such as Home Assistant's `intent__`."""
    return name.rpartition("__")[2] or name


def lent_name(server: str, tool: str) -> str:
    """The prefix never holds `__`, so two servers' tools cannot share a name."""
    prefix = _fitted(server, "_".join(re.findall("[A-Za-z0-9-]+", server)), LONGEST_PREFIX_CHARS)
    room = LONGEST_CHARS - len(prefix) - 2
    return f"{prefix}__{_fitted(tool, re.sub('[^A-Za-z0-9_-]+', '_', tool), room)}"


def _fitted(name: str, plain: str, longest: int) -> str:
    if plain == name and 0 < len(name) <= longest:
        return name
    return f"{plain[: longest - 9] or 'x'}-{zlib.crc32(name.encode(errors='replace')):08x}"
