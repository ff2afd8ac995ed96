"""How well voiceprints tell a household's members from each other and from strangers."""

import asyncio
import json
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.recordings import clips
from benchmarks.speakers_stand_in import stand_in_model
from roro_box.audio.samples import HEARING_RATE_HZ, Samples, read_sound
from roro_box.configuration import load_settings
from roro_box.engines.interfaces import Voiceprinter
from roro_box.engines.scheduler import Scheduler
from roro_box.engines.voiceprint import SherpaVoiceprinter
from roro_box.hearing.speakers import best_match, mean_voiceprint
from roro_box.models.catalog import Box, Role, preferred
from roro_box.models.folder import Model, ModelsFolder

THREADS = 1


def voiceprinter_of(file: Path) -> Voiceprinter:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, file.stem)
        folder.mkdir()
        (folder / "model.onnx").symlink_to(file.resolve(strict=True))
        return SherpaVoiceprinter(Model(Role.VOICEPRINT, "speaker", folder), Scheduler(), THREADS)


def speakers(data: Path, model: Path | None) -> dict[str, object]:
    """Measures the default if it is installed, or else `model`, or else the stand-in."""
    default = preferred(Role.VOICEPRINT, Box.here())[0]
    if installed := ModelsFolder(load_settings().models_dir).open(default.name):
        return asyncio.run(measure(data, SherpaVoiceprinter(installed, Scheduler(), THREADS)))
    return asyncio.run(measure(data, voiceprinter_of(model or stand_in_model())))


async def measure(data: Path, engine: Voiceprinter) -> dict[str, object]:
    times_ms = []

    async def voiceprint(file: Path) -> Samples:
        audio = read_sound(file).at(HEARING_RATE_HZ)
        started = time.perf_counter()
        vector = await engine.voiceprint(audio)
        times_ms.append((time.perf_counter() - started) * 1000)
        return vector

    sentences, tests = defaultdict(list), []
    for row in map(json.loads, (data / "speaker-id/manifest.jsonl").read_text().splitlines()):
        vector = await voiceprint(data / "speaker-id" / row["file"])
        if row["role"] == "enrol":
            sentences[row["speaker"]].append(vector)
        else:
            tests.append((row["speaker"], vector))
    strangers = [await voiceprint(file) for file, _ in clips(data, ["asr-en", "asr-zh"])]
    enrolled = {name: mean_voiceprint(vectors) for name, vectors in sentences.items()}

    def named(vector: Samples, without: str | None = None) -> str | None:
        household = {name: known for name, known in enrolled.items() if name != without}
        return best_match(vector, household, engine.sure_above).name

    def share(outcomes: list[bool]) -> float:
        return round(statistics.fmean(outcomes), 3)

    verdicts = [(speaker, named(vector)) for speaker, vector in tests]
    return {
        "model": engine.name,
        "sure_above": engine.sure_above,
        "speakers": len(enrolled),
        "test_clips": len(tests),
        "identified": share([name == speaker for speaker, name in verdicts]),
        "taken_for_another": share([name not in (speaker, None) for speaker, name in verdicts]),
        "left_as_guest": share([name is None for _, name in verdicts]),
        "stranger_clips": len(strangers),
        "false_accepts_strangers": share([named(vector) is not None for vector in strangers]),
        "false_accepts_left_out": share([named(v, speaker) is not None for speaker, v in tests]),
        "voiceprint_ms": round(statistics.median(times_ms), 1),
    }
