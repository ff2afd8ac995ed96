"""Benchmarks of a real box, from outside. docs/performance.md has the method and the figures."""

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks import home as devices
from benchmarks import intents as sentences
from benchmarks import memory as recall
from benchmarks import peer_lab, probe
from benchmarks import phone as calls
from benchmarks import satellites as crowd
from benchmarks import speakers as identification
from benchmarks.box import Box, linked_copy, roro_box, running_box, starter_models
from benchmarks.recordings import LATENCY_CLIPS, Clips, clips
from benchmarks.room import PARTS

SIDES = "peer", "realtime", "auto", "no-smart-turn"
STAGES = "paused", "heard", "judged", "clause", "audio", "released", "sound"
REPEATS = 40


@contextmanager
def box_after(*model_command: object, store: Path | None = None) -> Iterator[Box]:
    """A box with the starter models, changed first by this `roro-box models` command."""
    with tempfile.TemporaryDirectory() as scratch:
        models = linked_copy(starter_models(), Path(scratch, "models"))
        if model_command:
            changed = roro_box("models", *model_command, models_dir=models)
            if changed.returncode:
                sys.exit(changed.stderr)
        data_dir = Path(scratch, "data")
        if store:
            shutil.copytree(store, data_dir)
        with running_box(models, data_dir=data_dir) as box:
            yield box


def play(box: Box, recordings: Clips, mode: str = "realtime") -> list[probe.Turn]:
    return asyncio.run(probe.play(box.url("/ws/xiaozhi"), box.token, recordings, mode))


def inside(box: Box) -> dict[str, object]:
    """What the box itself says of the run."""
    turns = box.turns()
    reached = {s: [int(t[f"{s}_ms"]) for t in turns if f"{s}_ms" in t] for s in STAGES}
    recalled = [int(t["recalled_tokens"]) for t in turns]
    extra = [
        int(t["prompt_tokens"]) - int(t["word_tokens"]) - int(t["recalled_tokens"]) for t in turns
    ]
    return {
        "ready_s": box.ready_s,
        "peak_memory_mb": box.peak_memory_mb(),
        "most_extra_prompt_tokens": max(extra, default=0),
        "turns_that_recalled": sum(map(bool, recalled)),
        "most_recalled_tokens": max(recalled, default=0),
        "stages_p50_ms": {stage: round(median(ms)) for stage, ms in reached.items() if ms},
    }


def latency(options: argparse.Namespace) -> dict[str, object]:
    """Voice-to-voice, beside Pipecat with the same models."""
    recordings = clips(options.data, ["asr-en", "turn-pauses"], options.match)[:: options.every]
    results: dict[str, dict] = {}
    for side in options.sides:
        if side == "peer":
            peer_lab.build(options.lab)
            model = starter_models() / "smollm2-135m/model.gguf"
            with peer_lab.running_peer(options.lab, model) as url:
                results[side] = probe.summary(asyncio.run(probe.play(url, "", recordings)))
        else:
            change = ("use", "turn", "none") * (side == "no-smart-turn")
            with box_after(*change, store=options.store) as box:
                turns = play(box, recordings, "auto" if side == "auto" else "realtime")
                results[side] = probe.summary(turns) | inside(box)
        print(side, json.dumps(results[side]), file=sys.stderr)
    if peer := results.get("peer"):
        for result in results.values():
            result["p50_of_peer"] = round(result["p50_ms"] / peer["p50_ms"], 3)
    return results


def repeat(options: argparse.Namespace) -> dict[str, object]:
    """One recording 40 times: a long conversation must be as quick as a short one."""
    recording = clips(options.data, ["asr-en"], "/stp-")[0]
    with box_after(*("add", "llm", options.llm) * bool(options.llm)) as box:
        turns = play(box, [recording] * REPEATS)
        waits = [turn.wait_ms or probe.NO_REPLY_S * 1000 for turn in turns]
        first, last = round(median(waits[:10])), round(median(waits[-10:]))
        ends = {"first_ten_ms": first, "last_ten_ms": last, "ratio": round(last / first, 3)}
        return ends | probe.summary(turns) | inside(box)


def chinese(options: argparse.Namespace) -> dict[str, object]:
    """Mandarin, heard and answered aloud. Each character counts as a word."""
    with box_after() as box:
        return probe.summary(play(box, clips(options.data, ["asr-zh"])[:: options.every])) | inside(
            box
        )


def room(options: argparse.Namespace) -> dict[str, object]:
    """The box's own microphone and loudspeaker."""
    figures: dict[str, object] = {}
    for part in options.parts:
        figures |= (found := PARTS[part](options.data, options.every))
        print(part, json.dumps(found), file=sys.stderr)
    return figures


def memory(options: argparse.Namespace) -> dict[str, object]:
    """Recall on LoCoMo beside plain FTS5, and its speed among 100,000 turns."""
    if options.store and options.store.exists():
        sys.exit(f"{options.store} exists; name a new folder")
    return asyncio.run(recall.measure(options.data, options.store))


def speakers(options: argparse.Namespace) -> dict[str, object]:
    """Voiceprints: who is recognised, and who is let in by mistake."""
    return identification.speakers(options.data, options.model)


def intents(options: argparse.Namespace) -> dict[str, object]:
    """Commands as text: clean, as recognisers write them, and near misses."""
    return asyncio.run(sentences.measure(options.data, options.seed))


def home(options: argparse.Namespace) -> dict[str, object]:
    """Spoken commands through a real broker, beside exact matching and beside Pipecat."""
    return devices.measure(options.data, options.lab)


def satellites(options: argparse.Namespace) -> dict[str, object]:
    """One talking among 32, three talking at once, and 500 dropped connections."""
    return crowd.measure(options.data, options.every)


def phone(options: argparse.Namespace) -> dict[str, object]:
    """A call's turns beside a satellite's, and the rules that stop a call."""
    return calls.measure(options.data, options.every)


def main() -> None:
    benchmarks = {
        run.__name__: run
        for run in (
            latency,
            repeat,
            chinese,
            room,
            memory,
            speakers,
            intents,
            home,
            satellites,
            phone,
        )
    }
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("name", choices=benchmarks)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the recordings' folder")
    parser.add_argument(
        "--every", type=int, default=1, help="play every Nth clip, for a quick look"
    )
    parser.add_argument("--match", default=LATENCY_CLIPS, help="latency: set/file pattern")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES, help="latency: which")
    parser.add_argument("--lab", type=Path, default=peer_lab.LAB, help="latency: the peer's folder")
    parser.add_argument("--llm", type=Path, help="repeat: a GGUF file instead of the starter")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="room: which")
    parser.add_argument("--model", type=Path, help="speakers: a voiceprint model's file")
    parser.add_argument(
        "--store", type=Path, help="memory: keep its large store here; latency: start from that"
    )
    parser.add_argument("--seed", type=int, default=sentences.SEED, help="intents: the messy copy")
    options = parser.parse_args()
    if not any(options.data.glob("*/manifest.jsonl")):
        parser.error(f"{options.data} holds no recordings; docs/performance.md describes --data")
    print(json.dumps(benchmarks[options.name](options)))


main()
