"""The clock, heat, power and Bluetooth adapter, as the kernel reports them."""

import ctypes
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from roro_box import clock
from roro_box.appliance.doctor.findings import Finding, fault, ok, skipped, warning
from roro_box.clock import DAY_S
from roro_box.settings import Settings

SYS = Path("/sys")
HOT_C = 80  # a Pi begins to slow down here
# The bits of a Pi's get_throttled. Sixteen places up, each says "at some time since it started".
LOW_VOLTAGE, SLOWED, SINCE_BOOT = 0b0001, 0b1110, 16
_UNSYNCHRONISED = 5  # adjtimex's TIME_ERROR

COOL_IT = "Give it a fan or a heat sink, and room for air."
POWER_IT = "Use the official power supply, and a powered hub for USB speakers and disks."
SET_IT = "Connect the box to a network and run `sudo timedatectl set-ntp true`, or use `date -s`."


def check_clock(settings: Settings) -> Finding:
    now = clock.now()
    reads = f"It is {now:%Y-%m-%d %H:%M %Z}"
    if _is_synchronised():
        result = f"{reads}, by network time."
    elif now.timestamp() < Path(__file__).stat().st_mtime - DAY_S:
        return fault(f"{reads}, which is before Roro Box was installed.", SET_IT)
    else:
        return warning(f"{reads}, but nothing keeps the clock right, so alarms may be off.", SET_IT)
    if not settings.timezone and now.tzname() == "UTC":
        return warning(result, 'Unless you live by UTC, set `timezone`, such as "Asia/Shanghai".')
    return ok(result)


def check_heat() -> Finding:
    readings = map(_read, SYS.glob("class/thermal/thermal_zone*/temp"))
    # A Jetson's power chip reads exactly 100 °C for ever.
    degrees = [int(text) / 1000 for text in readings if text.isdecimal() and text != "100000"]
    flags = _throttling() or 0
    if not degrees and not flags & (SLOWED | SLOWED << SINCE_BOOT):
        return skipped("This machine reports no temperature.")
    result = f"The processor is at {max(degrees):.0f} °C" if degrees else "The processor is hot"
    if flags & SLOWED and not flags & LOW_VOLTAGE:
        return warning(f"{result}, and is being slowed down.", COOL_IT)
    if max(degrees, default=0) >= HOT_C:
        return warning(f"{result}, where it may slow down.", COOL_IT)
    if (earlier := flags >> SINCE_BOOT) & SLOWED and not earlier & LOW_VOLTAGE:
        return warning(f"{result}, and has been slowed down since it started.", COOL_IT)
    return ok(f"{result}.")


def check_power() -> Finding:
    if (flags := _throttling()) is None:
        return skipped("Only a Raspberry Pi reports its voltage, to users in the group video.")
    if flags & LOW_VOLTAGE:
        return fault("The voltage is too low, which slows the box and damages SD cards.", POWER_IT)
    if flags >> SINCE_BOOT & LOW_VOLTAGE:
        return warning("The voltage has been too low since the box started.", POWER_IT)
    return ok("The voltage has been steady.")


def adapter_trouble() -> tuple[str, str] | None:
    """What is wrong with the Bluetooth adapter, and the fix."""
    if not any(SYS.glob("class/bluetooth/hci*")):
        return "There is no Bluetooth adapter.", "Plug one in, or enable the built-in one."
    switches = list(SYS.glob("class/bluetooth/hci*/rfkill*"))
    if switches and all("1" in (_read(s / "soft"), _read(s / "hard")) for s in switches):
        return "Bluetooth is blocked.", "Run `sudo rfkill unblock bluetooth`."
    return None


def _is_synchronised() -> bool:
    only_asking = ctypes.create_string_buffer(512)  # a struct timex whose modes are 0
    return ctypes.CDLL(None).adjtimex(only_asking) not in (_UNSYNCHRONISED, -1)


def _throttling() -> int | None:
    text = _read(SYS / "devices/platform/soc/soc:firmware/get_throttled")
    if not text and (program := shutil.which("vcgencmd")):
        with suppress(OSError, subprocess.SubprocessError):
            text = subprocess.check_output([program, "get_throttled"], text=True, timeout=5)
    flags = re.fullmatch(r"(?:throttled=0x)?([0-9a-f]+)", text.strip())
    return int(flags[1], 16) if flags else None


def _read(path: Path) -> str:
    with suppress(OSError):  # a sensor that is asleep refuses
        return path.read_bytes().decode(errors="replace").strip()
    return ""
