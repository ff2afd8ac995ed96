"""`roro-box models add`, with the real self-test."""

import json
import shutil

import pytest

from benchmarks.box import linked_copy
from roro_box.configuration import load_settings
from roro_box.engines.admission import Admission
from roro_box.engines.loading import load_local
from roro_box.engines.scheduler import Scheduler
from roro_box.errors import RoroError
from roro_box.models.catalog import Box, Role
from roro_box.models.local import find_parts
from tests.engines.tone_models import keyword_spotter

ENGLISH = json.dumps({"espeak": {"voice": "en-us"}})


@pytest.fixture
def refused(cli, folder, models_dir):
    """Adds a bad model. Checks that nothing changed, and returns the one line of error."""
    linked_copy(models_dir, folder.path)

    def add(role, path):
        before = folder.names(), folder.select(Box.here(), [Role(role)])
        line = cli("add", role, path, status=1).partition("error: ")[2]
        assert len(line.splitlines()) == 1
        assert str(folder.path) not in line
        assert (folder.names(), folder.select(Box.here(), [Role(role)])) == before
        assert path.exists()
        assert not list(folder.path.glob(".incoming/*"))
        return line

    return add


def truncated(original, target):
    with original.open("rb") as file:
        target.write_bytes(file.read(3_000_000))
    return target


def test_a_truncated_language_model_is_refused(refused, models, tmp_path):
    file = truncated(models[Role.LLM].folder / "model.gguf", tmp_path / "half.gguf")
    assert "half failed its self-test as llm" in refused("llm", file)


def test_a_truncated_turn_model_does_not_replace_its_namesake(refused, models, tmp_path):
    judge = models[Role.TURN]
    file = truncated(judge.folder / "model.onnx", tmp_path / f"{judge.name}.onnx")
    assert "failed its self-test as turn" in refused("turn", file)


def test_a_turn_model_is_refused_as_a_recogniser(refused, models, tmp_path):
    file = shutil.copyfile(models[Role.TURN].folder / "model.onnx", tmp_path / "judge.onnx")
    (tmp_path / "tokens.txt").write_text("<blk> 0\n")
    assert "judge failed its self-test as asr" in refused("asr", file)


def test_a_corrupt_streaming_recogniser_is_refused(refused, tmp_path):
    (source := tmp_path / "zip").mkdir()
    for name in "encoder.onnx", "decoder.onnx", "joiner.onnx", "tokens.txt":
        (source / name).write_text("<html>Sign in</html>")
    assert "zip failed its self-test as asr-stream" in refused("asr-stream", source)


def test_a_turn_model_is_refused_as_a_voice(refused, models, tmp_path):
    file = shutil.copyfile(models[Role.TURN].folder / "model.onnx", tmp_path / "amy.onnx")
    (tmp_path / "amy.onnx.json").write_text(ENGLISH)
    assert "not a Piper voice" in refused("voice-en", file)


@pytest.mark.parametrize(
    ("role", "config", "cause"),
    [
        ("voice-en", ENGLISH, "amy cannot be converted"),
        ("voice-en", None, "needs the file"),
        ("voice-en", "<html>", "not the settings file of a Piper voice"),
        ("voice-zh", ENGLISH, 'speaks "en-us", so it cannot be voice-zh'),
        ("voice-zh", '{"espeak": {"voice": "cmn"}, "phoneme_type": "pinyin"}', "only espeak"),
    ],
)
def test_a_voice_that_cannot_work_is_refused(refused, tmp_path, role, config, cause):
    (tmp_path / "amy.onnx").write_text("<html>Sign in</html>")
    if config:
        (tmp_path / "amy.onnx.json").write_text(config)
    assert cause in refused(role, tmp_path / "amy.onnx")


def test_a_sound_model_is_admitted_and_used(cli, models, in_use, tmp_path):
    file = shutil.copyfile(models[Role.TURN].folder / "model.onnx", tmp_path / "judge.onnx")
    assert "turn: judge." in cli("add", "turn", file)
    assert in_use("turn") == "judge"


WHISPER = ["b-encoder.onnx", "b-encoder.int8.onnx", "b-decoder.int8.onnx", "b-tokens.txt"]


@pytest.mark.parametrize(
    ("files", "given", "kind", "network"),
    [
        (WHISPER, ".", "whisper", "b-encoder.int8.onnx"),
        (WHISPER, "b-decoder.int8.onnx", "whisper", "b-encoder.int8.onnx"),
        ([*WHISPER, "model.onnx"], "model.onnx", "sense-voice", "model.onnx"),
        (["model.onnx", "model.int8.onnx", "tokens.txt"], ".", "sense-voice", "model.int8.onnx"),
    ],
)
def test_a_recogniser_is_found_as_its_publisher_lays_it_out(tmp_path, files, given, kind, network):
    for name in files:
        (tmp_path / name).touch()
    found_kind, parts = find_parts(Role.ASR, tmp_path / given)
    assert found_kind == kind
    assert tmp_path / network in parts.values()


@pytest.mark.parametrize(
    ("role", "given", "cause"),
    [
        (Role.ASR, ".", "add it as asr-stream"),
        (Role.LLM, ".", "is a folder"),
        (Role.LLM, "absent.gguf", "does not exist"),
    ],
)
def test_a_path_that_does_not_suit_the_role_says_why(tmp_path, role, given, cause):
    for name in "encoder.onnx", "decoder.onnx", "joiner.onnx", "tokens.txt":
        (tmp_path / name).touch()
    with pytest.raises(RoroError, match=cause):
        find_parts(role, tmp_path / given)


@pytest.fixture
def wake_archive(tmp_path):
    """The tone model, laid out like the published archive. Files not to be used are empty."""
    tones = keyword_spotter(tmp_path / "tones").folder
    (archive := tmp_path / "kws-3M").mkdir()
    for part, used in ("encoder", ".int8"), ("decoder", ""), ("joiner", ".int8"):
        for chunk in 8, 16:
            for precision in {"", used}:
                (archive / f"{part}-epoch-13-avg-2-chunk-{chunk}-left-64{precision}.onnx").touch()
        name = f"{part}-epoch-13-avg-2-chunk-16-left-64{used}.onnx"
        (tones / f"{part}.onnx").replace(archive / name)
    (tones / "tokens.txt").replace(archive / "tokens.txt")
    (tones / "lexicon.txt").replace(archive / "en.phone")
    (archive / "test_wavs").mkdir()
    return archive


def test_a_wake_model_is_added_as_it_is_published(cli, folder, models, wake_archive, monkeypatch):
    monkeypatch.setattr(Admission, "_self_test", lambda *_: None)  # it hears tones, not speech
    assert "wake: kws-3M." in cli("add", "wake", wake_archive)

    added = folder.select(Box.here()).models
    engines = load_local(models | added, Scheduler(), load_settings())
    assert engines.spotter.phrases == ("Hey Roro", "你好若若")
    assert (added[Role.WAKE].folder / "lexicon.txt").exists()

    cli("use", "wake", "none")
    assert "wake: the wake phrase is matched on the transcript\n" in cli("list")


def test_a_wake_model_that_cannot_hear_speech_is_refused(refused, wake_archive):
    assert "as wake: it did not catch a test phrase" in refused("wake", wake_archive)


def test_a_wake_model_that_is_still_packed_says_so(tmp_path):
    (archive := tmp_path / "kws-3.3M.tar.bz2").touch()
    with pytest.raises(RoroError, match="unpack it"):
        find_parts(Role.WAKE, archive)
