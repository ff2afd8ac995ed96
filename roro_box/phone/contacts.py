"""The people whom Roro can call by name."""

import asyncio
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from roro_box.errors import RoroError
from roro_box.phone.numbers import plain_number, same_number
from roro_box.store.database import Store
from roro_box.store.state import get_state, put_state

MOST_CONTACTS = 5000
MOST_ALIASES = 10
LONGEST_NAME = 100
STATE_KEY = "contacts"


@dataclass(frozen=True)
class Contact:
    """One number. A person with several is several contacts of one name, the best first."""

    name: str
    number: str
    label: str = ""
    aliases: tuple[str, ...] = ()


class Contacts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._changing = asyncio.Lock()
        self.all: tuple[Contact, ...] = ()
        self.version = 0  # goes up whenever `all` changes

    async def open(self) -> None:
        rows = await self._store.run(lambda db: get_state(db, STATE_KEY)) or []
        self.all = tuple(
            Contact(name, number, label, tuple(aliases)) for name, number, label, aliases in rows
        )
        self.version += 1

    async def add(self, contacts: Iterable[Contact]) -> int:
        """All or none. Returns how many were new; a known one only gains aliases and a label."""
        async with self._changing:
            before = self.all
            await self._keep(await asyncio.to_thread(_merged, before, contacts))
            return len(self.all) - len(before)

    async def remove(self, name: str) -> bool:
        """Every number of that name, in any case. False if there is none."""
        wanted = plain_text(name).casefold()
        async with self._changing:
            before = self.all
            await self._keep(tuple(c for c in before if c.name.casefold() != wanted))
            return len(self.all) < len(before)

    def with_number(self, number: str) -> Contact | None:
        try:
            number = plain_number(number)
        except RoroError:
            return None
        alike = [c for c in self.all if c.number.endswith(number[-3:])]
        alike.sort(key=lambda contact: contact.number != number)
        return next((c for c in alike if same_number(c.number, number)), None)

    async def _keep(self, contacts: tuple[Contact, ...]) -> None:
        if contacts != self.all:
            rows = [(c.name, c.number, c.label, c.aliases) for c in contacts]
            await self._store.run(lambda db: put_state(db, STATE_KEY, rows))
            self.all = contacts
            self.version += 1


def plain_text(text: str) -> str:
    """One line, with nothing in it that could steer a terminal."""
    visible = "".join(char for char in text if char.isprintable() or char.isspace())
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def checked(contact: Contact) -> Contact:
    """As it is kept, or an error that says what is wrong with it."""
    if len(contact.aliases) > MOST_ALIASES:
        raise RoroError(f"a contact has at most {MOST_ALIASES} aliases")
    texts = contact.name, contact.label, *contact.aliases
    if max(map(len, texts)) > LONGEST_NAME:
        raise RoroError(f"a name, label or alias is at most {LONGEST_NAME} characters")
    name, label, *aliases = map(plain_text, texts)
    if not name.strip("."):  # "." and ".." could not be named in a URL, to remove them
        raise RoroError("a contact needs a name")
    try:
        number = plain_number(contact.number)
    except RoroError as error:
        raise RoroError(f'the number of "{name}" cannot be used: {error}') from None
    return Contact(name, number, label, tuple(dict.fromkeys(a for a in aliases if a and a != name)))


def _merged(known: tuple[Contact, ...], added: Iterable[Contact]) -> tuple[Contact, ...]:
    spellings = {contact.name.casefold(): contact.name for contact in known}
    merged = {(contact.name, contact.number): contact for contact in known}
    for contact in map(checked, added):
        name = spellings.setdefault(contact.name.casefold(), contact.name)
        if old := merged.get((name, contact.number)):
            aliases = tuple(dict.fromkeys(old.aliases + contact.aliases))
            contact = checked(Contact(name, old.number, contact.label or old.label, aliases))
        merged[name, contact.number] = replace(contact, name=name)
        if len(merged) > MOST_CONTACTS:
            raise RoroError(f"the box keeps at most {MOST_CONTACTS:,} numbers, so none was added")
    return tuple(merged.values())
