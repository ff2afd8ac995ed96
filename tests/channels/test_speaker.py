import asyncio
import logging
from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
import pytest

from roro_box.audio import chimes
from roro_box.channels.speaker.channel import SpeakerChannel
from roro_box.channels.speaker.pipe import Order
from roro_box.errors import RoroError
from roro_box.outbox import Kind
from roro_box.skills.notices import message
from tests.channels.wire import until
from tests.clock import now, on_fake_clock
from tests.fakes import House

STORY = "Once there was a fox. She lived by the sea. Every day she swam out to the rocks."


class Home(House):
    """It is also the sound card."""

    state, note, reopenings = "listening", "", 0

    def __init__(self, **settings):
        super().__init__(**settings)
        self.orders = []

    async def run(self, hear, on_loss):
        self.state = "listening"
        await self.person.microphone(hear)

    def report(self, state, note):
        self.state, self.note = state, note

    def order(self, order, samples=None):
        self.orders.append((now(), order, samples))

    def times(self, kind):
        return [at for at, order, _ in self.orders if order is kind]

    def chimes(self, chime):
        return [at for at, _, samples in self.orders if np.array_equal(samples, chime)]

    @property
    def asked(self):
        return [said for said, _ in self.stored]


@asynccontextmanager
async def a_home(engines=lambda home: {}, **settings):
    home = Home(**settings)
    home.services.engines = replace(home.services.engines, **engines(home))
    home.channel = SpeakerChannel(home.services, home)
    running = asyncio.create_task(home.channel.run())
    yield home
    await until(max(spoken.end_s for spoken in home.person.script) + 30)
    running.cancel()


@on_fake_clock
async def test_talk_that_is_not_for_roro_leaves_no_trace(caplog):
    caplog.set_level(logging.DEBUG)
    async with a_home() as home:
        home.person.says("my secret is in the blue box", at_s=1)
        home.person.says("and so on", at_s=5, lasting_s=100)
    assert not (home.stored or home.model.prompts or home.times(Order.PLAY))
    assert "secret" not in caplog.text


@pytest.mark.parametrize(
    ("sentence", "asked"),
    [
        ("Hey Roro, how are you?", "how are you?"),
        ("你好若若，讲一个很长的故事吧", "讲一个很长的故事吧"),
    ],
)
@on_fake_clock
async def test_phrase_and_request_work_in_one_breath(sentence, asked):
    async with a_home() as home:
        end = home.person.says(sentence, at_s=1)
    assert home.asked == [asked]
    assert not home.chimes(chimes.LISTENING)
    assert home.times(Order.PLAY)[0] < end + 0.9


@on_fake_clock
async def test_the_phrase_alone_gets_a_chime_and_time_to_ask():
    async with a_home(wake={"follow_up_s": 0}) as home:
        end = home.person.says("Hey Roro", at_s=1)
        home.person.says("how are you?", at_s=end + 5)
    assert len(home.chimes(chimes.LISTENING)) == 1
    assert home.asked == ["how are you?"]


@on_fake_clock
async def test_the_owners_own_phrase_replaces_the_default():
    async with a_home(wake={"phrases": "Okay Jarvis"}) as home:
        home.person.says("Hey Roro, one two", at_s=1)
        home.person.says("OK, Jarvis, three four", at_s=5)
        home.person.says("Okay Jarviss, five six", at_s=25)
    assert home.asked == ["three four", "five six"]


@on_fake_clock
async def test_a_follow_up_needs_no_phrase_for_a_short_while():
    async with a_home() as home:
        home.person.says("Hey Roro, how are you?", at_s=1)
        home.person.says("and the cat?", at_s=9)
        home.person.says("pass the salt", at_s=25)
    assert home.asked == ["how are you?", "and the cat?"]


@pytest.mark.parametrize("parting", ["That's all, thanks.", "没事了", "Stop."])
@on_fake_clock
async def test_a_parting_ends_the_follow_up_at_once(parting):
    async with a_home() as home:
        home.person.says("Hey Roro, how are you?", at_s=1)
        home.person.says(parting, at_s=5)
        home.person.says("pass the salt", at_s=9)
    assert home.asked == ["how are you?"]


@pytest.mark.parametrize(("sound", "is_finished"), [("", True), ("嗯", True), ("Stop!", False)])
@on_fake_clock
async def test_a_reply_ducks_for_any_sound_and_stops_only_for_words(sound, is_finished):
    async with a_home() as home:
        home.model.will_say(STORY)
        home.person.says("Hey Roro, tell me a story.", at_s=0)
        home.person.says(sound, at_s=4)
    assert 4 < home.times(Order.DUCK)[0] < 4.1 < home.times(Order.RECOVER)[0]
    assert (home.stored[0][1] == STORY) == is_finished == (not home.times(Order.FLUSH))


@on_fake_clock
async def test_a_television_cannot_keep_roro_talking_for_ever():
    async with a_home() as home:
        home.model.will_say(STORY)
        end = home.person.says("Hey Roro, tell me a story.", at_s=0)
        for _ in range(20):
            end = home.person.says("and now for the weather in the north", at_s=end + 1.6)
    assert len(home.stored) <= 4


@on_fake_clock
async def test_talk_with_gaps_in_it_cannot_keep_roro_awake_for_ever_either():
    async with a_home() as home:
        home.person.says("Hey Roro, how are you?", at_s=0)
        for number in range(1, 30):
            home.person.says("pass me the salt.", at_s=5 * number)
    assert len(home.stored) == 1 + home.services.settings.wake.most_follow_ups


@on_fake_clock
async def test_a_request_in_many_slow_pieces_is_answered_whole():
    async with a_home() as home:
        home.model.thinks_s, end = 2.5, 0
        for piece in "Hey Roro, tell me.", "one.", "two.", "three.", "four.", "five.":
            end = home.person.says(piece, at_s=end + 1.8)
    assert home.asked == ["tell me. one. two. three. four. five."]


@on_fake_clock
async def test_a_failure_sounds_and_the_next_request_works():
    async with a_home() as home:
        home.model.will_say(RoroError("broken"), to="one")
        home.person.says("Hey Roro, number one", at_s=1)
        home.person.says("Hey Roro, number two", at_s=30)
    assert len(home.chimes(chimes.FAILURE)) == 1
    assert home.stored == [("number one", ""), ("number two", "Very well.")]


@on_fake_clock
async def test_a_recogniser_that_fails_shows_as_deafness_until_it_works_again():
    async with a_home() as home:
        home.person.failure = RoroError("the recogniser broke")
        await until(home.person.says("Hey Roro", at_s=1) + 2)
        assert home.channel.health()["state"] == "deaf"
        await until(home.person.says("Hey Roro, mute", at_s=5) + 10)
        assert home.channel.health() == {"state": "muted", "is_awake": False, "reopenings": 0}


@on_fake_clock
async def test_a_fault_in_the_channel_is_survived():
    async with a_home() as home:
        await until(1)
        home.person.script.append(None)  # the microphone trips over it
        await until(1.5)
        assert home.channel.health()["state"] == "deaf"
        home.person.script.clear()
        home.person.says("Hey Roro, how are you?", at_s=5)
    assert home.asked == ["how are you?"]


class Counting:
    def __init__(self, person):
        self.person, self.utterances = person, 0

    def listen(self, hints):
        self.utterances += 1
        return self.person.listen(hints)


@on_fake_clock
async def test_a_recognition_server_hears_nothing_before_the_phrase():
    def engines(home):
        return {"recogniser": Counting(home.person), "local_recogniser": home.person}

    async with a_home(engines) as home:
        await until(home.person.says("my secret is in the blue box", at_s=1) + 2)
        assert home.services.engines.recogniser.utterances == 0
        home.person.says("Hey Roro, how are you?", at_s=6)
    assert home.asked == ["how are you?"]


class Spotter:
    phrases = "Hey Roro", "你好若若"

    def listen(self):
        return self

    async def has_phrase(self, audio, *, is_paused):
        return now() > 6


@on_fake_clock
async def test_with_a_keyword_model_nothing_is_transcribed_before_it_fires():
    def engines(home):
        return {"recogniser": Counting(home.person), "spotter": Spotter()}

    async with a_home(engines) as home:
        await until(home.person.says("my secret is in the blue box", at_s=1) + 2)
        assert home.services.engines.recogniser.utterances == 0
        home.person.says("Hey, Warren, how are you?", at_s=6)
    assert home.asked == ["how are you?"]


def tell(home, kind):
    home.services.outbox.post(
        message(kind, "It is time.", "en", home.services.settings.speaker.room)
    )


@on_fake_clock
async def test_a_ring_is_stopped_without_the_wake_phrase():
    async with a_home() as home:
        tell(home, Kind.RING)
        home.person.says("Stop.", at_s=14)
    assert home.times(Order.PLAY)[0] < 14 and home.times(Order.PLAY)[-1] < 16
    assert not home.services.outbox.notices


@on_fake_clock
async def test_a_plain_message_does_not_open_the_microphone():
    async with a_home() as home:
        tell(home, Kind.MESSAGE)
        home.person.says("pass the salt", at_s=7)
    assert home.times(Order.PLAY) and not home.times(Order.ATTEND)
    assert not (home.asked or home.services.outbox.notices)


@on_fake_clock
async def test_a_missed_alarm_waits_until_someone_speaks_to_roro():
    async with a_home() as home:
        tell(home, Kind.MISSED)
        tell(home, Kind.REMINDER)
        await until(30)
        assert [notice.kind for notice in home.services.outbox.notices.values()] == [Kind.MISSED]
        home.person.says("Hey Roro, how are you?", at_s=31)
    assert not home.services.outbox.notices
