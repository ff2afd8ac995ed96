"""A D-Bus daemon of our own, which stands in for the system bus."""

import asyncio
from pathlib import Path

# It names no service folders, so nothing of the machine's can be started through it.
CONFIG = """<busconfig><listen>{address}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow own="*"/><allow send_destination="*"/>
<allow receive_sender="*"/></policy></busconfig>"""


class PrivateBus:
    def __init__(self, folder: Path) -> None:
        self.address = f"unix:path={folder}/bus"
        self._config = folder / "bus.conf"
        self._config.write_text(CONFIG.format(address=self.address))
        self._daemon: asyncio.subprocess.Process | None = None

    async def start_bus(self) -> None:
        self._daemon = await asyncio.create_subprocess_exec(
            *("dbus-daemon", "--nofork", "--print-address", f"--config-file={self._config}"),
            stdout=asyncio.subprocess.PIPE,
        )
        if not await self._daemon.stdout.readline():
            raise RuntimeError("dbus-daemon did not start")

    async def stop_bus(self) -> None:
        if self._daemon:
            self._daemon.terminate()
            await self._daemon.wait()
            self._daemon = None
