"""A real box for benchmarks and tests: the starter models, and a daemon on a free loopback port."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from roro_box.models import convert

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "roro-box"
PIPECAT = "pipecat-ai==1.15.0"
SMART_TURN = "smart-turn-v3.2-cpu"
START_TIMEOUT_S = 120


def environment(**settings: object) -> dict[str, str]:
    """This process's environment with these RORO_ settings and no others."""
    settings = {"speaker__enabled": False} | settings  # a developer's own microphone stays shut
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RORO_")}
    return inherited | {f"RORO_{name.upper()}": str(value) for name, value in settings.items()}


def roro_box(*arguments: object, **settings: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "roro_box", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as empty:
        env = environment(**{"data_dir": empty} | settings)
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=1800)


def starter_models() -> Path:
    """A models folder with the starter set, and the copy of Smart Turn that Pipecat ships."""
    converters = sorted(Path(convert.__file__).parent.glob("*.py"))
    version = zlib.crc32(b"".join(file.read_bytes() for file in converters))
    folder = CACHE / f"starter-models-{version:08x}"  # a changed converter is run again
    _succeed(roro_box("models", "pull", "--starter", models_dir=folder))
    if not (folder / SMART_TURN).exists():
        with tempfile.TemporaryDirectory() as scratch:
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", scratch]
            subprocess.run([*pip, PIPECAT], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                inside = f"pipecat/audio/turn/smart_turn/data/{SMART_TURN}.onnx"
                file = wheel.extract(inside, scratch)
            _succeed(roro_box("models", "add", "turn", file, models_dir=folder))
    return folder


def linked_copy(models: Path, target: Path) -> Path:
    """A models folder that can be changed without touching the original's choices."""
    target.mkdir(parents=True, exist_ok=True)
    for item in models.iterdir():
        if item.name == "choices.json":
            (target / item.name).write_bytes(item.read_bytes())
        elif not item.name.startswith("."):
            (target / item.name).symlink_to(item)
    return target


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@dataclass(frozen=True)
class Box:
    port: int
    token: str
    process: subprocess.Popen[bytes]
    log_file: Path
    ready_s: float

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}{path}"

    def client(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(headers={"Authorization": f"Bearer {self.token}"})

    def peak_memory_mb(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)

    def turns(self) -> list[Mapping[str, str]]:
        """The facts in each turn's log line."""
        lines = self.log_file.read_text().splitlines()
        facts = [line.partition(" turn ")[2].split() for line in lines if " turn channel=" in line]
        return [dict(fact.split("=") for fact in line) for line in facts]


@contextmanager
def running_box(models: Path, outside: Mapping[str, str] = {}, **settings: object) -> Iterator[Box]:
    """`outside` has environment variables that are not Roro's own."""
    port, token = free_port(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as scratch:
        log_file = Path(scratch, "log")
        fixed = {"models_dir": models, "admin_token": token, "data_dir": f"{scratch}/data"}
        command = [sys.executable, "-m", "roro_box", "run", "--port", str(port)]
        started = time.monotonic()
        with log_file.open("w") as log:
            env = environment(**fixed | settings) | outside
            process = subprocess.Popen(command, env=env, stderr=log)
        try:
            while not answers(f"http://127.0.0.1:{port}/health"):
                if process.poll() is not None or time.monotonic() > started + START_TIMEOUT_S:
                    raise RuntimeError(f"the box did not start:\n{log_file.read_text()}")
                time.sleep(0.1)
            yield Box(port, token, process, log_file, round(time.monotonic() - started, 1))
        finally:
            process.terminate()
            process.wait()


def answers(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


def _succeed(result: subprocess.CompletedProcess[str]) -> None:
    if result.returncode:
        raise RuntimeError(result.stderr)
