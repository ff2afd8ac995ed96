"""The models that Roro knows by name, and which of them suit this box."""

import os
import tomllib
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from importlib.metadata import files
from pathlib import Path
from typing import Literal

from roro_box.errors import RoroError

Kind = Literal[
    "transducer",
    "sense-voice",
    "whisper",
    "short-whisper",
    "gguf",
    "piper",
    "smart-turn",
    "keywords",
    "sentences",
    "speaker",
    "gguf-vision",
]


class Role(StrEnum):
    """In the order of a first download: the language model is last, so that a set-up which was
    cut short still lacks something needed and goes on at the next start."""

    VOICE_EN = "voice-en"
    VOICE_ZH = "voice-zh"
    ASR = "asr"
    ASR_STREAM = "asr-stream"
    TURN = "turn"
    WAKE = "wake"
    VOICEPRINT = "voiceprint"
    EMBEDDER = "embedder"
    VISION = "vision"
    LLM = "llm"


# What stands in for a role that has no model. The other roles need one.
STAND_INS = {
    Role.VOICE_ZH: "espeak-ng speaks Chinese",
    Role.ASR_STREAM: "speech is transcribed in one pass",
    Role.TURN: "turns end on words and silence alone",
    Role.WAKE: "the wake phrase is matched on the transcript",
    Role.VOICEPRINT: "voices are not told apart",
    Role.EMBEDDER: "memories are found by their words alone",
    Role.VISION: "only a server can look at pictures",
}


@dataclass(frozen=True)
class Entry:
    name: str
    role: Role
    kind: Kind
    repo: str
    licence: str
    size_mb: int
    files: dict[str, str]  # our name for each file -> its path in the repository
    sha256: dict[str, str] = field(default_factory=dict)
    convert: str | None = None
    starter: bool = False
    needs_gpu: bool = False
    min_memory_gb: float = 0


@dataclass(frozen=True)
class Box:
    memory_gb: float
    has_gpu: bool

    @staticmethod
    def here() -> Box:
        memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
        # A GPU counts only if llama.cpp was built for it. Importing that would take a second.
        has_gpu = any("libggml-cuda" in file.name for file in files("llama-cpp-python") or ())
        return Box(memory_gb, has_gpu)


@cache
def catalog() -> dict[str, Entry]:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / "catalog.toml", here.parents[1] / "models" / "catalog.toml"
    text = (in_wheel if in_wheel.exists() else in_checkout).read_text(encoding="utf-8")
    return {
        name: Entry(name=name, **row | {"role": Role(row["role"])})
        for name, row in tomllib.loads(text).items()
    }


def entry_named(name: str) -> Entry:
    if name not in catalog():
        raise RoroError(f'no model named "{name}"; the catalog has: {", ".join(catalog())}')
    return catalog()[name]


def fitting(role: Role, box: Box) -> list[Entry]:
    """The role's models that this box can run, best first and the starter last."""
    entries = [
        entry
        for entry in catalog().values()
        if entry.role is role
        and entry.min_memory_gb <= box.memory_gb
        and (box.has_gpu or not entry.needs_gpu)
    ]
    return sorted(entries, key=lambda entry: entry.starter)


def preferred(role: Role, box: Box) -> list[Entry]:
    """The role's default for this box, then its starter. Either may be missing."""
    entries = fitting(role, box)
    return entries[:1] + [entry for entry in entries[1:] if entry.starter]
