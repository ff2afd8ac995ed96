import logging

import pytest

from roro_box import events
from roro_box.asker import Trust
from roro_box.conversation import lines
from roro_box.errors import RoroError
from roro_box.skills.registry import Tool
from tests.clock import on_fake_clock
from tests.conversation.room import a_room


@on_fake_clock
async def test_only_words_are_spoken_and_the_history_keeps_the_tags():
    written = "<think>Hm.</think><|emotion:sadness|>Oh no! 😄 It is **20%** off."
    async with a_room() as room:
        room.model.will_say(written)
        await room.says("hello there")
    assert [phrase.text for phrase in room.voice.phrases] == ["Oh no!", "It is twenty percent off."]
    assert [clause.emotion for clause in room.all(events.ClauseStarted)] == ["sadness", "elation"]
    assert room.stored == [("hello there", written)]


@on_fake_clock
async def test_the_language_follows_the_speaker_and_ok_does_not_switch_it():
    async with a_room() as room:
        await room.says("hello there", "这个 desk lamp 真好看", "OK", "what is a haiku")
    assert [prompt.language for prompt in room.model.prompts] == ["en", "zh", "zh", "en"]
    notes = [any(n in p.words for n in lines.LANGUAGE_NOTE.values()) for p in room.model.prompts]
    assert notes == [False, True, False, True]


@on_fake_clock
async def test_a_mixed_sentence_is_spoken_whole_by_both_voices():
    async with a_room() as room:
        room.model.will_say("这个 desk lamp 真好。")
        await room.says("你好呀")
    spoken = [(phrase.language, phrase.text) for phrase in room.voice.phrases]
    assert spoken == [("zh", "这个"), ("en", "desk lamp"), ("zh", "真好。")]


@on_fake_clock
async def test_a_model_without_chinese_says_so_in_chinese():
    async with a_room() as room:
        room.model.speaks_chinese = False
        await room.says("给我讲个故事", "what is a haiku")
    assert room.replies == [lines.CANNOT_SPEAK_CHINESE, "Very well."]
    assert room.model.prompts[0].exchanges == ()


@on_fake_clock
async def test_the_prompt_grows_only_at_its_end_and_is_warmed_between_turns():
    async with a_room(llm={"history_tokens": 200}) as room:
        await room.says(*(f"this is question {number}" for number in range(30)))
    prompts = room.model.prompts
    trims = sum(
        later.exchanges != (*earlier.exchanges, (earlier.words, "Very well."))
        for earlier, later in zip(prompts, prompts[1:], strict=False)  # noqa: RUF007
    )
    assert 1 <= trims <= 5
    assert max(len(prompt.exchanges) for prompt in prompts) < 12
    warmed = {prompt.exchanges for prompt in room.model.warmed}
    assert all(prompt.exchanges in warmed for prompt in prompts[1:])


@on_fake_clock
async def test_a_conversation_goes_on_after_a_restart():
    async with a_room() as before:
        await before.says("我叫小林")
    async with a_room(store=before.store) as after:
        await after.says("OK")
    assert after.model.prompts[0].exchanges == (
        (f"我叫小林{lines.LANGUAGE_NOTE['zh']}", "Very well."),
    )
    assert after.model.prompts[0].language == "zh"


@on_fake_clock
async def test_stop_ends_the_reply_and_says_nothing():
    async with a_room() as room:
        room.model.will_say("This goes on. " * 20)
        room.person.says("tell me a story.", at_s=0)
        room.person.says("Stop!", at_s=4)
        await room.until_quiet()
    assert len(room.model.prompts) == 1
    assert max(room.times(events.ReplyAudio)) < 4.2


@on_fake_clock
async def test_say_that_again_repeats_the_reply_without_the_model():
    async with a_room() as room:
        room.model.will_say("😢 That is a pity.")
        await room.says("say that again", "how is it outside", "再说一遍", "repeat that")
    assert room.replies == ["I haven't said anything yet.", *["That is a pity."] * 3]
    assert room.all(events.ClauseStarted)[-1].emotion == "sadness"
    assert len(room.model.prompts) == 1


def a_tool(calls, least_trust=Trust.ROOM):
    async def run(call):
        calls.append(call)
        return "Done."

    return Tool("gong", "Ring the gong.", run, least_trust, {"en": ["ring the gong"]})


@on_fake_clock
async def test_a_tool_is_told_who_is_asking():
    calls = []
    async with a_room(tools=[a_tool(calls)]) as room:
        await room.says("ring the gong, please.")
    assert [(call.asker.room, call.asker.trust) for call in calls] == [("kitchen", Trust.ROOM)]
    assert room.replies == ["Done."]


@on_fake_clock
async def test_a_tool_refuses_someone_with_too_little_trust():
    calls = []
    async with a_room(tools=[a_tool(calls, Trust.OWNER)]) as room:
        await room.says("ring the gong")
    assert not calls
    assert room.replies == [lines.NOT_ALLOWED["en"]]


@on_fake_clock
async def test_a_draft_calls_no_tool():
    calls = []
    async with a_room(tools=[a_tool(calls)], turn={"patience": 3}) as room:
        end = room.person.says("ring the gong", at_s=0)
        room.person.says("is what he told me.", at_s=end + 0.5)
        await room.until_quiet()
    assert not calls
    assert room.replies == ["Very well."]


@pytest.mark.parametrize("part", ["recogniser", "model", "voice"])
@on_fake_clock
async def test_an_engine_that_fails_gives_an_error_and_the_next_turn_works(part):
    failure = RoroError("it broke")
    async with a_room() as room:
        if part == "model":
            room.model.will_say(failure, to="story")
        else:
            (room.person if part == "recogniser" else room.voice).failure = failure
        room.person.says("tell me a story.", at_s=0)
        await room.until_quiet()
        room.voice.failure = None
        room.person.says("what is a haiku?", at_s=20)
        await room.until_quiet()
    assert [problem.message for problem in room.all(events.Problem)] == ["it broke"]
    assert (lines.FAILED["en"] in room.replies) == (part == "model")
    assert [turn for turn in room.stored if turn[1]] == [("what is a haiku?", "Very well.")]


@on_fake_clock
async def test_a_reply_with_nothing_to_say_is_not_met_with_silence():
    async with a_room() as room:
        room.model.will_say("<think>Hm.</think> ...")
        await room.says("hello there")
    assert room.replies == [lines.NO_ANSWER["en"]]


@on_fake_clock
async def test_a_server_that_is_down_is_reported_once_for_each_outage():
    async with a_room() as room:
        for down_since in (1.0, 1.0, None, 2.0):
            room.server.down_since = down_since
            await room.says("hello there")
    told = [lines.SERVER_DOWN["llm"]["en"] in reply for reply in room.replies]
    assert told == [True, False, False, True]
    assert {reply for _, reply in room.stored} == {"Very well."}


@on_fake_clock
async def test_each_turn_logs_one_line_with_its_stages_and_none_of_its_words(caplog):
    caplog.set_level(logging.DEBUG, "roro_box")
    async with a_room() as room:
        room.model.will_say("Your secret is safe.")
        room.model.will_say(ValueError("my " + "sec" + "ret"), to="again")
        room.person.says("I have a secret.", at_s=0)
        room.person.says("here is the secret again.", at_s=10)
        await room.until_quiet()
    first, second = (line for line in caplog.messages if line.startswith("turn "))
    assert all(f" {stage}_ms=" in first for stage in ("heard", "clause", "released", "sound"))
    assert "ended=failed" in second
    assert "secret" not in caplog.text
