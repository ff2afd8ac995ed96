import asyncio
import io

import numpy as np
import pytest
from PIL import Image
from playwright.async_api import expect

from benchmarks.box import free_port
from roro_box import clock
from roro_box.asker import Asker, Trust
from roro_box.audio.samples import HEARING_RATE_HZ, read_sound, silence, to_wav
from roro_box.speech.tags import TAGS
from roro_box.tasks import book
from roro_box.tasks.task import Task
from roro_box.web import browsers, listening
from roro_box.web.app import make_app
from roro_box.web.pages import FOLDER
from tests.browser.visitor import MARKUP, PASSWORD
from tests.channels.test_chat import STORY, tell
from tests.fakes import tone

PITCH_HZ = 700
RECORD = """async () => {
  const { listen, wavOf } = await import("/static/lib/microphone.js");
  const pieces = [];
  const stop = await listen((pcm) => pieces.push(pcm));
  while (pieces.length < 30) await new Promise((resolve) => setTimeout(resolve, 50));
  stop();
  return [...new Uint8Array(await wavOf(pieces).arrayBuffer())];
}"""

HAND_OVER = """async (box) => {
  const picture = await new OffscreenCanvas(9, 9).getContext("2d").canvas.convertToBlob();
  const data = new DataTransfer();
  data.items.add(new File([picture], "dot.png"));
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData: data }));
  box.dispatchEvent(new DragEvent("drop", { dataTransfer: data, bubbles: true }));
}"""


class Hears:
    words = "what is a haiku?"

    async def partial(self, audio, *, even_if_costly):
        return self.words

    async def final(self, audio):
        return self.words


def a_picture():
    file = io.BytesIO()
    Image.new("RGB", (2000, 1000), "teal").save(file, "PNG")
    return {"name": "sea.png", "mimeType": "image/png", "buffer": file.getvalue()}


def test_every_emotion_has_an_expression():
    face = (FOLDER / "pages/talk/face.js").read_text().replace('"', " ").split()
    assert set(TAGS["emotion"]) <= set(face)


@pytest.mark.asyncio(loop_scope="package")
async def test_signing_in_and_speaking_over_the_boxs_own_https(a_visitor, recording, monkeypatch):
    sound = np.concatenate([silence(0.3, 48_000), tone(0.8, 48_000, PITCH_HZ), silence(1, 48_000)])
    recording.write_bytes(to_wav(sound, 48_000))
    for module in listening, browsers:  # as on a network
        monkeypatch.setattr(module, "is_loopback", lambda host: False)
    server = {"port": free_port(), "https_port": free_port()}
    async with a_visitor(server=server) as visitor:
        page, house, parts = visitor.page, visitor.box.house, visitor.box.parts
        house.person.listen = lambda hints: Hears()
        house.model.will_say("A short poem.", to="haiku")
        await parts.owner.set_password(PASSWORD)
        async with listening.listening(make_app(parts), parts):
            await page.goto(f"http://127.0.0.1:{server['port']}/")
            assert page.url.startswith(f"https://127.0.0.1:{server['https_port']}/")
            await page.get_by_label("Password", exact=True).fill(PASSWORD)
            await visitor.press("Sign in")
            await page.get_by_role("button", name="Microphone").click()
            await expect(page.get_by_role("log")).to_contain_text("A short poem.")
            await page.goto("about:blank")


@pytest.mark.asyncio(loop_scope="package")
async def test_typing_and_speaking_through_a_lost_connection_and_a_reload(a_visitor, recording):
    sound = np.concatenate([silence(0.3, 48_000), tone(0.8, 48_000, PITCH_HZ), silence(1, 48_000)])
    recording.write_bytes(to_wav(sound, 48_000))
    async with a_visitor() as visitor:
        page, house, hears = visitor.page, visitor.box.house, Hears()
        house.person.listen, house.model.sees = lambda hints: hears, True
        house.model.will_say(f"<|emotion:awe|>{STORY * 5}", to="bold")
        house.model.will_say("A short poem.", to="haiku")
        await visitor.open("talk")
        log, box = page.get_by_role("log"), page.get_by_label("Message", exact=True)
        status, face = page.get_by_label("What Roro is doing"), page.get_by_label("Roro's face")
        microphone = page.get_by_role("button", name="Microphone")

        await box.fill(MARKUP)
        await box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
        await expect(box).to_have_value(MARKUP)
        await page.locator("input[type=file]").set_input_files(a_picture())
        await box.evaluate(HAND_OVER)
        await box.press("Enter")
        await expect(log).to_contain_text(MARKUP)
        await expect(log.get_by_alt_text("Your picture")).to_have_count(3)
        await expect(face).to_have_attribute("data-emotion", "awe")
        await page.keyboard.press("Escape")
        await expect(log).to_contain_text("Interrupted")
        assert len(house.model.prompts[0].pictures) == 3

        await microphone.click()
        await expect(log).to_contain_text("A short poem.")
        await expect(status).to_have_text("Listening")
        await microphone.click()
        await expect(microphone).to_have_attribute("aria-pressed", "false")

        hears.words = "and who wrote one?"
        await page.keyboard.down("Space")
        await expect(status).to_contain_text("Let go to send")
        await expect(page.locator(".talk-caption")).to_have_text(hears.words)
        await page.keyboard.up("Space")
        await expect(log).to_contain_text(f"{hears.words}Very well.")

        services, visitor.box.status.services = house.services, None
        await visitor.box.parts.connections.close_all(None)
        await expect(status).to_have_text("Reconnecting…")
        await box.fill("are you there?")
        await visitor.press("Send")
        visitor.box.status.services = services
        await expect(log).to_contain_text("are you there?Very well.")
        tell(house, "Dinner is ready.")
        await expect(log).to_contain_text("Dinner is ready.")

        key, asker = next(iter(services.handsets)), Asker(Trust.OWNER, "chat")
        task = Task(key, asker, "en", clock.now(), "find a train", [], state="done")
        book.add(house.store.db, task, [])
        await page.reload()
        await expect(log.get_by_role("article", name="Task")).to_contain_text("find a train")
        await expect(log).to_contain_text("are you there?Very well.")
        await expect(log).to_contain_text(MARKUP)
        assert len(house.stored) == 4
        await visitor.press("New conversation")
        await expect(page.get_by_role("button", name="Tell me a story")).to_be_visible()

        may_answer, reply = asyncio.Event(), house.model.reply

        async def held_reply(*asked):
            await may_answer.wait()
            async for piece in reply(*asked):
                yield piece

        house.model.reply = held_reply
        await box.fill("Research heat pumps")
        await box.press("Enter")
        card = log.get_by_role("article", name="Task")
        await expect(card).to_contain_text("Working")
        may_answer.set()
        await expect(card).to_contain_text("Done")

        wav = await asyncio.wait_for(page.evaluate(RECORD), 30)
    heard = read_sound(bytes(wav))
    peak_hz = np.abs(np.fft.rfft(heard.samples)).argmax() * heard.rate_hz / len(heard.samples)
    assert heard.rate_hz == HEARING_RATE_HZ and abs(peak_hz - PITCH_HZ) < 15
