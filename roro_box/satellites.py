"""The satellites that the owner has paired, and those that wait for it.

A device proves who it is with its Client-Id. Its token is derived from that and a salt, so it is
the same at every version check although the database holds neither secret.
"""

import asyncio
import hmac
import logging
import secrets
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta

from sqlite_utils import Database

from roro_box import clock
from roro_box.errors import RoroError
from roro_box.store.database import Store, logged
from roro_box.store.striking import strike
from roro_box.store.token import fits_hash, hash_of

log = logging.getLogger(__name__)

MOST_PAIRED = 256
MOST_PENDING, MOST_PENDING_PER_ADDRESS = 512, 32  # so one host cannot take every place
PENDING_S = 600  # since it last asked, which a waiting device does every few seconds
SAVE_SIGHTING_EVERY = timedelta(hours=1)  # spares the card
CODE_DIGITS = 6
LONGEST_NAME = 64


@dataclass(frozen=True)
class Device:
    """What a device says of itself."""

    id: str  # its Device-Id in lower case, which anyone on the network can learn
    client_id: str = field(repr=False)
    board: str = ""
    firmware: str = ""


@dataclass(frozen=True)
class Satellite:
    id: str
    name: str  # its id, until the owner names it
    chosen_room: str | None
    board: str
    firmware: str
    last_seen: str  # a stamp
    salt: str = field(repr=False)
    token_hash: str = field(repr=False)

    @property
    def room(self) -> str:
        return self.chosen_room or self.name.lower()


@dataclass
class Pending:
    device: Device
    address: str
    code: str = field(repr=False)
    challenge: str = field(repr=False)
    asked_at_s: float  # on the loop's clock, since a box without a battery sets its calendar late


class Satellites:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._paired: dict[str, Satellite] = {}
        self._pending: dict[tuple[str, str], Pending] = {}
        self._saved_at: dict[str, datetime] = {}
        self._changing = asyncio.Lock()
        self.reached_at: dict[str, str] = {}  # the box's address that each has used in this run

    async def open(self) -> None:
        rows = await self._store.run(lambda db: list(db.table("satellites").rows))
        self._paired = {row["id"]: Satellite(**row) for row in rows}
        self._saved_at = {s.id: clock.moment_of(s.last_seen) for s in self.paired}

    @property
    def paired(self) -> list[Satellite]:
        return list(self._paired.values())

    @property
    def pending(self) -> list[Pending]:
        self._expire()
        return list(self._pending.values())

    def rooms(self) -> set[str]:
        return {satellite.room for satellite in self._paired.values()}

    def with_id(self, device_id: str) -> Satellite | None:
        return self._paired.get(device_id)

    def named(self, id_or_name: str) -> Satellite | None:
        wanted = id_or_name.strip().lower()
        return next((s for s in self._paired.values() if wanted in (s.id, s.name.lower())), None)

    def token_of(self, device: Device) -> str | None:
        """None unless it was paired with this Client-Id."""
        if not (satellite := self._paired.get(device.id)):
            return None
        token = _token(satellite.salt, device)
        return token if fits_hash(token, satellite.token_hash) else None

    def admit(self, device: Device, token: str) -> Satellite | None:
        own = self.token_of(device)
        return self._paired[device.id] if own and fits_hash(token, hash_of(own)) else None

    def is_known(self, device: Device) -> bool:
        return _key(device) in self._pending or self.token_of(device) is not None

    def note_seen(self, device: Device, reached_at: str) -> None:
        """For a paired device. The disk hears of it once an hour at most."""
        old, now = self._paired[device.id], clock.now()
        seen = {
            "board": device.board or old.board,
            "firmware": device.firmware or old.firmware,
            "last_seen": clock.stamp(now),
        }
        self._paired[device.id], self.reached_at[device.id] = replace(old, **seen), reached_at
        if abs(now - self._saved_at[device.id]) >= SAVE_SIGHTING_EVERY:
            self._saved_at[device.id] = now
            update = (
                "UPDATE satellites SET board = :board, firmware = :firmware, "
                "last_seen = :last_seen WHERE id = :id"
            )
            logged(self._store.run(lambda db: db.execute(update, seen | {"id": old.id}).rowcount))

    def keep_waiting(self, device: Device, address: str) -> Pending:
        """Its place in the queue. When that is full, newcomers are refused and none is dropped."""
        self._expire()
        if not (pending := self._pending.get(_key(device))):
            from_there = sum(other.address == address for other in self._pending.values())
            if from_there >= MOST_PENDING_PER_ADDRESS or len(self._pending) >= MOST_PENDING:
                raise RoroError("too many devices are waiting to be paired; try again later")
            pending = Pending(device, address, self._new_code(), secrets.token_hex(16), 0)
            self._pending[_key(device)] = pending
        pending.asked_at_s = asyncio.get_running_loop().time()
        return pending

    async def approve(
        self, code: str, name: str | None = None, room: str | None = None
    ) -> Satellite:
        """A device that was paired before keeps its name and room, and its old token dies."""
        async with self._changing:
            offered = hash_of(code)
            device = next((p.device for p in self.pending if fits_hash(p.code, offered)), None)
            if not device:
                raise RoroError("no device is waiting with that code; listen to it again")
            old = self._paired.get(device.id)
            if not old and len(self._paired) >= MOST_PAIRED:
                raise RoroError(f"there are already {MOST_PAIRED} satellites; revoke one first")
            salt = secrets.token_hex(16)
            new = Satellite(
                device.id,
                old.name if old else device.id,
                old.chosen_room if old else None,
                device.board,
                device.firmware,
                clock.stamp(clock.now()),
                salt,
                hash_of(_token(salt, device)),
            )
            satellite = await self._keep(new, name, room)
            self._pending.pop(_key(device), None)
        log.info("paired satellite %s%s", device.id, " in place of its old pairing" * bool(old))
        return satellite

    async def change(
        self, device_id: str, name: str | None = None, room: str | None = None
    ) -> Satellite:
        async with self._changing:
            if device_id not in self._paired:
                raise RoroError(f"{device_id} is not paired")
            return await self._keep(self._paired[device_id], name, room)

    async def revoke(self, device_id: str) -> None:
        async with self._changing:
            await self._store.run(lambda db: strike(db, "satellite", [device_id]))
            self._paired.pop(device_id, None)
            self._saved_at.pop(device_id, None)
        log.info("revoked satellite %s", device_id)

    async def _keep(self, satellite: Satellite, name: str | None, room: str | None) -> Satellite:
        if name is not None:
            satellite = replace(satellite, name=_checked("name", name))
        if room is not None:
            satellite = replace(satellite, chosen_room=_checked("room", room).lower())
        for label in satellite.id, satellite.name:
            if (other := self.named(label)) and other.id != satellite.id:
                raise RoroError(f'"{label}" already names the satellite {other.id}')
        old = self._paired.get(satellite.id)

        def write(db: Database) -> None:
            if old and old.salt != satellite.salt:  # its old token must stay dead
                strike(db, "satellite", [old.id])
            db.table("satellites").insert(asdict(satellite), replace=True)

        await self._store.run(write)
        self._paired[satellite.id], self._saved_at[satellite.id] = satellite, clock.now()
        return satellite

    def _expire(self) -> None:
        oldest_s = asyncio.get_running_loop().time() - PENDING_S
        self._pending = {key: p for key, p in self._pending.items() if p.asked_at_s > oldest_s}

    def _new_code(self) -> str:
        taken = {pending.code for pending in self._pending.values()}
        lowest = 10 ** (CODE_DIGITS - 1)  # no leading zero for a person or a program to drop
        while (code := str(lowest + secrets.randbelow(9 * lowest))) in taken:
            pass
        return code


def _key(device: Device) -> tuple[str, str]:
    return device.id, hash_of(device.client_id)


def _token(salt: str, device: Device) -> str:
    return hmac.new(salt.encode(), device.client_id.encode(errors="replace"), "sha256").hexdigest()


def _checked(what: str, typed: str) -> str:
    text = " ".join(typed.split())
    if len(text) > LONGEST_NAME or not text.isprintable() or not any(map(str.isalnum, text)):
        raise RoroError(
            f"a {what} is up to {LONGEST_NAME} printable characters, with a letter or a digit"
        )
    return text
