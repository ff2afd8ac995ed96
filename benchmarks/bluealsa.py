"""A real BlueALSA that is unpacked into the cache, not installed, so that no service starts."""

import platform
import re
import shutil
import subprocess
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from benchmarks.box import CACHE

RELEASE = "trixie"
OLDEST_VERSION = (4, 1)  # 4.0 loses most first audio links to a race
SHIM = Path(__file__).with_name("sco_shim.c")
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
# The machine's own hooks would clean its cache and tell its services of an update.
APT_CONFIG = """#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Dir::State "{folder}"; Dir::State::status "{folder}/status"; Dir::Cache "{folder}";
Dir::Etc::sourcelist "{folder}/sources.list"; Dir::Etc::sourceparts "-";
Acquire::Languages "none"; Acquire::Retries "3";
"""


@cache
def bluealsa_command() -> tuple[str, ...]:
    """With the shim loaded. The first use downloads 24 MB from the machine's Debian mirror."""
    try:
        root = _unpacked()
    except (RuntimeError, OSError) as error:
        if program := _system_program():
            return "env", f"LD_PRELOAD={_shim()}", program
        advice = "install bluez-alsa-utils 4.1 or later"
        raise RuntimeError(f"BlueALSA could not be fetched; {advice}. {error}") from None
    loader = next(root.glob("usr/lib/*/ld-linux*"))  # it needs its own release's C library
    options = "--library-path", loader.parent, "--preload", _shim()
    return tuple(map(str, (loader, *options, root / "usr/bin/bluealsa")))


def _unpacked() -> Path:
    root = CACHE / f"bluealsa-{RELEASE}-{platform.machine()}"
    if root.exists():
        return root
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        folder = Path(scratch)
        for name in ("lists/partial", "archives/partial"):
            (folder / name).mkdir(parents=True)
        (folder / "status").touch()
        source = f"deb [signed-by={KEYRING}] {_mirror()} {RELEASE} main\n"
        (folder / "sources.list").write_text(source)
        (folder / "apt.conf").write_text(APT_CONFIG.format(folder=folder))
        apt = "apt-get", "-qq", "-c", folder / "apt.conf"
        _run(*apt, "update")
        _run(*apt, "install", "--download-only", "--no-install-recommends", "bluez-alsa-utils")
        for package in folder.glob("archives/*.deb"):
            _run("dpkg", "--extract", package, folder / "root")
        with suppress(OSError):  # another run may have got there first
            (folder / "root").rename(root)
    return root


def _mirror() -> str:
    system = platform.freedesktop_os_release()
    if system["ID"] == "debian":
        fields = "--format", "$(RELEASE) $(COMPONENT) $(REPO_URI)"
        for line in _run("apt-get", "indextargets", "--no-release-info", *fields).splitlines():
            if line.startswith(f"{system.get('VERSION_CODENAME')} main ") and "/debian" in line:
                return line.split()[2]
    raise RuntimeError("apt knows no Debian mirror")


def _system_program() -> str | None:
    if not (program := shutil.which("bluealsad") or shutil.which("bluealsa")):
        return None
    version = tuple(map(int, re.findall(r"\d+", _run(program, "--version"))))
    return program if version >= OLDEST_VERSION else None


def _shim() -> Path:
    library = CACHE / f"sco-shim-{platform.machine()}-{zlib.crc32(SHIM.read_bytes()):08x}.so"
    if not library.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            _run("cc", "-std=gnu11", "-shared", "-fPIC", "-o", f"{scratch}/shim", SHIM, "-ldl")
            Path(scratch, "shim").rename(library)
    return library


def _run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed: {result.stderr}")
    return result.stdout
