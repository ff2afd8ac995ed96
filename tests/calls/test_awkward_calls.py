import asyncio
import json
from contextlib import suppress

import pytest

from roro_box.calls.call import Exchange
from roro_box.calls.collecting import collect
from roro_box.outbox import Kind, Notice, OutboxFullError
from roro_box.phone.line import Stage
from tests.calls.fake_line import a_home
from tests.calls.test_calls import NUMBER, converse
from tests.clock import now, on_fake_clock
from tests.fakes import Model, Person
from tests.firmware.bench import a_satellite

pytestmark = pytest.mark.usefixtures("wall")

MESSAGES = {"takes_messages": True, "answer_after_s": 5}


def hangs_up_at(home, at_s):
    asyncio.get_running_loop().call_later(at_s - now(), home.line.become, Stage.IDLE)


def fill(outbox):
    with suppress(OutboxFullError):
        while True:
            outbox.post(Notice(Kind.MESSAGE, "Later.", "Later.", "en", "attic"))


@pytest.mark.parametrize("after_s", [-0.1, 0.2, 2.1])
@on_fake_clock
async def test_a_message_is_kept_when_the_phone_is_put_down_at_once(after_s, caplog):
    async with a_home(phone=MESSAGES) as home:
        home.line.become(Stage.INCOMING, "+15555550101")
        hangs_up_at(home, home.person.says("Lunch is at one.", at_s=16) + after_s)
        await home.until(50)
        assert home.replies[-1].endswith('who said: "Lunch is at one."')
        assert "unexpected" not in caplog.text


@on_fake_clock
async def test_a_message_without_a_pause_is_not_dropped():
    async with a_home(phone=MESSAGES, turn={"max_speech_s": 6}) as home:
        home.line.become(Stage.INCOMING, "+15555550101")
        home.person.says("Lunch is at one.", at_s=16, lasting_s=7)
        await home.until(60)
        assert "Lunch is at one." in home.replies[-1]


@on_fake_clock
async def test_a_call_that_follows_a_message_at_once_is_announced():
    async with a_home(phone=MESSAGES) as home:

        async def next_call_rings():
            home.line.become(Stage.INCOMING, "5550102")

        home.line.hang_up = next_call_rings
        home.line.become(Stage.INCOMING, "+15555550101")
        await home.until(32)
        assert any("Call from Sam Reed" in reply for reply in home.replies)


@on_fake_clock
async def test_no_message_is_taken_that_could_not_be_kept():
    async with a_home(phone=MESSAGES) as home:
        home.services.know_satellites(lambda: {"attic"})
        fill(home.services.outbox)
        home.line.become(Stage.INCOMING, "+15555550101")
        await home.until(15)
        assert home.line.state.stage is Stage.INCOMING


@on_fake_clock
async def test_answer_works_although_it_meant_nothing_a_moment_ago():
    async with a_home() as home:
        await home.says("answer")
        home.line.become(Stage.INCOMING, "+15555550101")
        await home.until(10)
        home.conversation.type("answer")
        await home.until(12)
        assert home.line.state.stage is Stage.ACTIVE


@on_fake_clock
async def test_words_between_two_tools_are_returned():
    async with a_home() as home:
        await home.tool("phone_dial", number=NUMBER)
        home.replies_with("We close early today.", "At nine.")
        await home.tool("phone_speak", text="Good morning.")
        await home.until(now() + 4)
        result = json.loads(await home.tool("phone_ask", question="When do you open?"))
    assert [e["caller"] for e in result["transcripts"]] == ["We close early today.", "At nine."]
    assert (result["answer"], result["turns"]) == ("At nine.", 1)


@on_fake_clock
async def test_words_that_were_cut_off_are_not_reported_as_said():
    async with a_home() as home:
        await home.tool("phone_dial", number=NUMBER)
        text = "The parcel will come tomorrow between nine and ten in the morning."
        home.person.says("Wait a moment please.", at_s=5.5)
        assert await home.tool("phone_speak", text=text) == "interrupted"
        hangs_up_at(home, now() + 1.5)
        assert await home.tool("phone_speak", text=text) == "hung_up"


@pytest.mark.parametrize(
    "mark", ["[END]", "[end]", "【END】", "［End］", "(END)", "[END", "【结束】"]
)
@pytest.mark.parametrize("goodbye", ["Goodbye. ", "Bye now."])
@on_fake_clock
async def test_the_end_mark_stops_the_call_and_is_never_spoken(goodbye, mark):
    async with a_home() as home:
        home.model.will_say(goodbye + mark, to="I will.")
        result = await converse(home, "I will.")
    assert (result["stop"], result["transcripts"][-1]["agent"]) == ("model", goodbye.strip())


@pytest.mark.parametrize("fault", ["fails", "stalls"])
@on_fake_clock
async def test_a_model_that_fails_or_stalls_ends_with_a_goodbye(fault):
    async with a_home() as home:
        if fault == "fails":
            home.model.will_say(ValueError("broken"), to="I will.")
        else:
            asyncio.get_running_loop().call_later(5, setattr, home.model, "thinks_s", 1e6)
        result = await converse(home, "I will.")
        assert now() < 200
    assert (result["stop"], result["transcripts"][0]["caller"]) == ("no_model", "I will.")
    assert result["transcripts"][-1]["agent"].endswith("Goodbye.")


@pytest.mark.parametrize(
    ("said", "value", "reported"),
    [
        ("No, I'm not coming.", "coming", "No, I'm not coming."),
        ("Is it at three?", "three", "Is it at three?"),
        ("A table for two at seven.", "at two", None),
        ("三个人，晚点到。", "三点", None),
        ("我们下午三点到。", "下午3点", "下午3点"),
        ("I am not coming.", "not coming", "not coming"),
    ],
)
@on_fake_clock
async def test_a_value_is_an_unbroken_run_of_their_words(said, value, reported):
    model = Model()
    model.will_call("report", answer=value)
    found = await collect(model, ["answer"], [Exchange("Well?", said)], "")
    assert found.get("answer") == reported


@pytest.mark.parametrize("steps", range(1, 5))
@pytest.mark.parametrize("how", ["hang up", "cancel"])
@on_fake_clock
async def test_a_call_given_up_as_it_begins_frees_the_phone(how, steps):
    async with a_home() as home:
        board = home.phone.board
        dialling = asyncio.create_task(board.connect_roro("agent", "en", NUMBER))
        for _ in range(steps):
            await asyncio.sleep(0)
        if how == "hang up" or not dialling.cancel():
            await board.hang_up()
        await asyncio.wait([dialling], timeout=0.5)
        assert dialling.done()
        assert (board.purpose, home.line.state.stage) == (None, Stage.IDLE)


@on_fake_clock
async def test_hanging_up_while_it_rings_is_not_told_as_no_answer():
    async with a_home() as home:
        home.line.picks_up = lambda number: False
        await home.says("call Mum", "yes", "hang up")
        await home.until(now() + 5)
        assert (home.replies[-1], home.line.state.stage) == ("Call ended.", Stage.IDLE)


@on_fake_clock
async def test_a_realtime_satellite_is_a_speakerphone():
    async with a_home() as home, a_satellite(home, mode="realtime") as bench:
        home.line.person = far = Person()
        assert await bench.asks("call Mum") == "Shall I call Mum?"
        await home.until(home.person.says("yes", at_s=now() + 0.5) + 4)
        heard_s = bench.heard_s
        await home.until(far.says("hello dear", at_s=now(), lasting_s=2) + 1)
        assert bench.heard_s - heard_s == pytest.approx(2, abs=0.2)
        await home.until(home.person.says("hello Mum", at_s=now()) + 1)
        assert any(samples.std() > 0.05 for _, samples in home.line.played)
        await home.until(home.person.says("hang up", at_s=now()) + 2)
        assert home.line.state.stage is Stage.IDLE
        assert await bench.asks("how was that") == "Very well."


@on_fake_clock
async def test_nobody_is_left_on_the_line_to_a_satellite_that_has_closed():
    async with a_home() as home:
        home.line.picks_up = lambda number: False
        async with a_satellite(home, mode="realtime") as bench:
            await bench.asks("call Mum")
            await bench.asks("yes")
        home.line.become(Stage.ACTIVE, NUMBER)
        await home.until(now() + 2)
        assert (home.phone.board.purpose, home.line.state.stage) == (None, Stage.IDLE)


@pytest.mark.parametrize("has_last_words", [False, True])
@on_fake_clock
async def test_a_program_can_dial_as_soon_as_it_is_told_idle(has_last_words):
    async with a_home() as home:
        await home.tool("phone_dial", number=NUMBER)
        if has_last_words:
            home.person.says("Goodbye then.", at_s=4)
        hangs_up_at(home, 4.5)
        while await home.tool("phone_check") != "idle":  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        assert await home.tool("phone_dial", number=NUMBER) == "dialling"
