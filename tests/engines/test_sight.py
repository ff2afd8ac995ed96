import asyncio
import io
import os
import sys

import pytest
from PIL import Image, ImageDraw

from roro_box.engines import sight
from roro_box.engines.llama.looking import Eyes
from roro_box.engines.llama.template import around_words
from roro_box.engines.scheduler import Job, Priority
from roro_box.engines.selftest import check
from roro_box.engines.sight import LocalSight
from roro_box.errors import RoroError
from roro_box.models.catalog import Box, Role
from roro_box.models.folder import Model, ModelsFolder
from tests.engines.vision_model import smolvlm

JOB = Job(Priority.FIRST_CLAUSE)


def blue_square():
    picture, file = Image.new("RGB", (1024, 768), "white"), io.BytesIO()
    ImageDraw.Draw(picture).rectangle((300, 200, 700, 600), "blue")
    picture.save(file, "JPEG")
    return file.getvalue()


@pytest.fixture
def junk(tmp_path):
    """An installed model whose files hold no weights."""
    folder = ModelsFolder(tmp_path)
    (workspace := folder.workspace("junk")).mkdir(parents=True)
    for name in ("model.gguf", "mmproj.gguf"):
        (workspace / name).write_bytes(b"junk")
    folder.admit(Model(Role.VISION, "gguf-vision", workspace))
    return Model(Role.VISION, "gguf-vision", tmp_path / "junk")


@pytest.fixture
def child(monkeypatch):
    """Runs other code in place of the model."""
    return lambda code: monkeypatch.setattr(sight, "COMMAND", (sys.executable, "-c", code))


@pytest.mark.real_models
async def test_a_real_model_says_what_it_sees():
    question = "What colour is it? <image><__media__><end_of_utterance>"
    assert "blue" in await LocalSight(smolvlm(), 2).describe(blue_square(), question, JOB)


@pytest.mark.real_models
async def test_a_real_model_passes_its_self_test():
    await check(smolvlm(), [])


async def test_a_model_that_invents_fails_its_self_test(junk, monkeypatch):
    monkeypatch.setattr(Eyes, "__init__", lambda *_: None)
    monkeypatch.setattr(Eyes, "describe", lambda *_: "A coloured bird.")
    with pytest.raises(RoroError, match="did not see"):
        await check(junk, [])


def test_a_projector_that_does_not_fit_is_named(models, junk):
    (junk.folder / "model.gguf").unlink()
    (junk.folder / "model.gguf").symlink_to(models[Role.LLM].folder / "model.gguf")
    with pytest.raises(RoroError, match="mmproj"):
        Eyes(junk.folder, 1)


async def test_the_cause_of_a_failure_comes_back_from_the_child(junk):
    with pytest.raises(RoroError, match="no GGUF model"):
        await LocalSight(junk, 1).describe(blue_square(), "", JOB)


async def test_damage_is_found_at_first_use_and_costs_the_start_nothing(junk):
    (junk.folder / "mmproj.gguf").write_bytes(b"rot")
    assert ModelsFolder(junk.folder.parent).select(Box(8, False)).models[Role.VISION] == junk
    with pytest.raises(RoroError, match="junk is damaged"):
        await LocalSight(junk, 1).describe(b"", "", JOB)


async def test_a_child_that_is_killed_harms_nothing(junk, child):
    child("import signal; signal.raise_signal(signal.SIGKILL)")
    with pytest.raises(RoroError, match="lack of memory"):
        await LocalSight(junk, 1).describe(bytes(1 << 20), "", JOB)


async def test_a_child_that_hangs_is_ended_and_a_crowd_is_refused(junk, child, monkeypatch):
    started, start = [], asyncio.create_subprocess_exec

    async def note(*arguments, **options):
        started.append(await start(*arguments, **options))
        return started[-1]

    child("import time; time.sleep(600)")
    monkeypatch.setattr(asyncio, "create_subprocess_exec", note)
    monkeypatch.setattr(sight, "LONGEST_LOOK_S", 0.5)
    eyes = LocalSight(junk, 1)
    looks = [eyes.describe(b"", "", JOB) for _ in range(sight.MOST_PICTURES_AT_ONCE + 1)]
    *late, refused = await asyncio.gather(*looks, return_exceptions=True)
    assert all("took over" in str(error) for error in late)
    assert "too many pictures" in str(refused)
    for process in started:
        with pytest.raises(ProcessLookupError):
            os.kill(process.pid, 0)


@pytest.mark.parametrize(
    "words", ["{{ m.content }}", "{% for part in m.content %}{{ part.text }}{% endfor %}"]
)
def test_a_template_may_want_a_message_whole_or_in_parts(words):
    template = "{% for m in messages %}User: " + words + "{% endfor %} Assistant:"
    assert around_words(template, "", "") == ("User: ", " Assistant:")
