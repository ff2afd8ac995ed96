import random

import pytest

from roro_box import events
from roro_box.conversation import lines
from roro_box.conversation.state import State
from tests.clock import now, on_fake_clock
from tests.conversation.room import a_room

STORY = "Once there was a fox. She lived by the sea. Every day she swam out to the rocks."


@on_fake_clock
async def test_the_reply_is_drafted_in_the_pause_and_heard_as_soon_as_the_turn_ends():
    async with a_room() as room:
        end = room.person.says("tell me about the sea.", at_s=1)
        await room.until(end + 0.35)
        assert room.voice.phrases and not room.all(events.Heard | events.ReplyAudio)
        await room.until_quiet()
    assert room.all(events.Heard) == [events.Heard("tell me about the sea.")]
    assert room.times(events.ReplyAudio)[0] == room.times(events.ReplyStarted)[0] < end + 0.6


@pytest.mark.parametrize(
    ("first_part", "verdict", "pause_s"),
    [
        ("I would like a coffee.", 0.95, 0.3),
        ("I would like a", 0.95, 1.1),
        ("I would like", 0.1, 1),
    ],
)
@on_fake_clock
async def test_a_pause_inside_a_sentence_gives_one_answer(first_part, verdict, pause_s):
    async with a_room() as room:
        room.judge.verdict = verdict
        end = room.person.says(first_part, at_s=1)
        room.person.says("with milk.", at_s=end + pause_s)
        await room.until_quiet()
    assert room.stored == [(f"{first_part} with milk.", "Very well.")]
    assert room.replies == ["Very well."]


@on_fake_clock
async def test_words_whose_reply_was_never_heard_are_answered_with_the_rest():
    async with a_room() as room:
        room.model.thinks_s = 3
        end = room.person.says("I would like a coffee.", at_s=1)
        room.person.says("with milk.", at_s=end + 1)
        await room.until_quiet()
    assert [event.text for event in room.all(events.Heard)] == [
        "I would like a coffee.",
        "with milk.",
    ]
    assert room.stored == [("I would like a coffee. with milk.", "Very well.")]


@on_fake_clock
async def test_someone_who_was_talked_over_gets_more_patience():
    async with a_room() as room:
        end = room.person.says("I would like a coffee.", at_s=1)
        room.person.says("with milk and sugar.", at_s=end + 0.8)
        end = room.person.says("I would like a bun.", at_s=10)
        room.person.says("with some jam on it.", at_s=end + 0.8)
        await room.until_quiet()
    assert room.all(events.Heard)[-1].text == "I would like a bun. with some jam on it."


@pytest.mark.parametrize("noise", ["", "Mm-hmm.", "嗯嗯"])
@on_fake_clock
async def test_a_cough_or_a_nod_does_not_cost_the_rest_of_the_story(noise):
    async with a_room() as room:
        room.model.will_say(STORY)
        room.person.says("tell me a story.", at_s=0)
        room.person.says(noise, at_s=3)
        await room.until_quiet()
    assert room.replies == [STORY]
    assert room.stored == [("tell me a story.", STORY)]


@on_fake_clock
async def test_after_an_interruption_history_holds_only_what_was_played():
    async with a_room() as room:
        room.model.will_say(STORY, to="story")
        room.person.says("tell me a story.", at_s=0)
        end = room.person.says("what is a haiku?", at_s=4)
        await room.until_quiet()
    ((said, played),) = room.model.prompts[-1].exchanges
    assert said.endswith(")\ntell me a story.")
    assert played.startswith("Once there was a fox. She") and "sea" not in played
    assert STORY.startswith(played)
    assert not [at for at in room.times(events.ReplyAudio) if 4.2 < at < end]
    assert room.replies[-1] == "Very well."


@pytest.mark.parametrize("at_s", [1.25, 1.3, 1.4, 1.55, 1.8, 2.5, 4])
@on_fake_clock
async def test_an_abort_at_any_moment_ends_the_whole_turn(at_s):
    async with a_room() as room:
        room.model.will_say(STORY * 5, to="story")
        room.person.says("tell me a story.", at_s=0)
        await room.until(at_s)
        room.conversation.abort()
        await room.until(9)
        assert not [at for at in room.times(events.ReplyAudio) if at > at_s]
        assert room.model.writing == 0
        room.person.says("what is a haiku?", at_s=10)
        await room.until_quiet()
    assert room.model.prompts[-1].words.splitlines()[-1] == "what is a haiku?"
    assert room.replies[-1] == "Very well."


@on_fake_clock
async def test_noise_alone_gets_no_reply():
    async with a_room() as room:
        room.person.coughs(at_s=1)
        await room.until_quiet()
    assert not room.replies and not room.model.prompts


@on_fake_clock
async def test_a_microphone_that_stops_mid_utterance_is_still_answered():
    async with a_room() as room:
        await room.until(room.person.says("tell me about the sea.", at_s=1))
        room.microphone.cancel()
        await room.until_quiet()
    assert room.replies == ["Very well."]


@on_fake_clock
async def test_endless_speech_is_refused_once_and_the_next_turn_works():
    async with a_room() as room:
        end = room.person.says("and so on", at_s=1, lasting_s=150)
        room.person.says("what is a haiku?", at_s=end + 10)
        await room.until_quiet()
    assert [problem.message for problem in room.all(events.Problem)] == [
        "the speech ran over the limit of 60 s"
    ]
    assert room.replies == [lines.TOO_LONG["en"], "Very well."]


@pytest.mark.parametrize("seed", range(25))
@on_fake_clock
async def test_no_order_of_events_leaves_the_box_deaf(seed):
    chance = random.Random(seed)
    async with a_room() as room:
        room.model.will_say(STORY, to="story")
        conversation = room.conversation
        deeds = [
            lambda: room.person.says(chance.choice(["a story.", "stop", "", "um", "and"]), now()),
            lambda: room.person.says("tell me a story please.", now()),
            lambda: conversation.type("another story"),
            lambda: conversation.start_listening(button_ends_turn=chance.random() < 0.4),
            conversation.finish_listening,
            conversation.stop_reply,
            conversation.abort,
        ]
        for _ in range(40):
            chance.choices(deeds, [4, 2, 1, 2, 1, 1, 1])[0]()
            await room.until(now() + chance.choice([0, 0.05, 0.2, 0.5, 1.5]))
        conversation.start_listening(button_ends_turn=False)
        await room.until(now() + 30)
        assert conversation.state is State.QUIET
        room.person.says("what is a haiku?", now())
        await room.until_quiet()
    assert room.replies[-1] == "Very well."
    assert len(room.all(events.ReplyStarted)) == len(room.all(events.ReplyEnded))
    assert not room.all(events.Problem)


@on_fake_clock
async def test_a_cough_before_a_question_does_not_slow_its_answer():
    async with a_room() as room:
        end = room.person.says("tell me about the sea.", at_s=room.person.coughs(at_s=1) + 1)
        await room.until_quiet()
    assert room.times(events.ReplyAudio)[0] < end + 0.6
