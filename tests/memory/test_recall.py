from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.conversation.prompting import RECALLED_TOKENS
from roro_box.memory import index
from roro_box.memory.terms import terms_of
from tests.clock import now, on_fake_clock
from tests.conversation.room import a_room
from tests.fakes import MemoryStore

TOLD = [
    "We planted three apple trees behind the shed.",
    "The plumber says the boiler needs a new valve.",
    "上次在杭州吃的那家面馆特别好",
    "家里的猫最近总是掉毛",
    "Remember that my interview is next Friday",
]


@pytest.mark.parametrize(
    ("asked", "recalled"),
    [
        ("Which trees did we plant?", "apple trees"),
        ("what was wrong with the boiler?", "new valve"),
        ("我说过杭州的什么？", "面馆"),
        ("我的猫怎么了", "掉毛"),
        ("Do I have plans on Friday?", "8 January 2027"),
        ("What did I say yesterday?", "2 January"),
        ("What is the capital of Peru?", None),
        ("How do volcanoes form?", None),
        ("火山是怎么形成的", None),
        ("Hello!", None),
        ("How were you yesterday?", None),
    ],
)
@on_fake_clock
async def test_a_few_lines_are_recalled_when_they_bear_on_it_and_none_when_not(
    calendar, asked, recalled
):
    async with a_room(key="hall") as before:
        await before.says(*TOLD)
    calendar.now += timedelta(1)
    async with a_room(store=before.store) as room:
        await room.says(asked)
    added = room.model.prompts[-1].words.rpartition(asked)[0].partition("\n")[2]
    assert (recalled in added) if recalled else added == ""
    assert room.model.count_tokens(added) <= RECALLED_TOKENS


@on_fake_clock
async def test_what_the_prompt_holds_is_not_recalled_again():
    async with a_room(key="hall") as before:
        await before.says(TOLD[1])
    async with a_room(store=before.store) as room:
        await room.says(TOLD[0], "Which trees did we plant?", *["Is our boiler broken?"] * 2)
    assert room.last_prompt.count("apple") == room.last_prompt.count("valve") == 1


@given(st.text(max_size=60))
def test_any_text_is_a_valid_query_that_finds_itself(text):
    db = MemoryStore().db
    index.add(db, index.Entry("turn", 1, text, 700_000, None))
    if terms := terms_of(text):
        assert db.execute(
            "SELECT 1 FROM memory_terms(?)", [index.matching(terms, "said")]
        ).fetchall()


@on_fake_clock
async def test_turns_are_condensed_twice_over_and_the_originals_stay():
    sizes = {"short_term_turns": 3, "mid_term_summaries": 2}
    async with a_room(memory=sizes) as room:
        await room.says(*(f"The garden has {n} roses." for n in range(7)))
        room.model.will_say("The garden has 0, 1 or 2 roses.", to="0 roses")
        room.model.will_say("A dragon ate 99 knights.", to="3 roses")
        await room.idles()
    mid, unfaithful, long = room.store.db.table("summaries").rows
    assert (mid["term"], mid["text"]) == ("mid", "The garden has 0, 1 or 2 roses.")
    assert "dragon" not in unfaithful["text"] and "The garden has 4 roses." in unfaithful["text"]
    assert long["term"] == "long" and mid["summary_id"] == unfaithful["summary_id"] == long["id"]
    assert len(room.stored) == 7


@on_fake_clock
async def test_a_routine_is_known_at_its_time_of_day(calendar):
    async with a_room(key="hall") as before:
        for _ in range(4):
            await before.says("Read me the shipping forecast")
            calendar.now += timedelta(1)
    for hours, is_known in (0, True), (6, False):
        calendar.now += timedelta(hours=hours)
        async with a_room(store=before.store, key=f"room {hours}") as room:
            await room.until(room.person.says("good day to you", at_s=now()) + 3)
        assert ("shipping forecast" in room.last_prompt) == is_known


@on_fake_clock
async def test_a_year_of_talk_leaves_the_prompt_the_same_size(calendar):
    things = ["garden", "piano", "sister", "bicycle", "novel", "kitchen", "holiday"]
    async with a_room() as room:
        room.microphone.cancel()
        sizes = []
        for day in range(365):
            calendar.now += timedelta(1)
            thing = things[day % 7]
            await room.says(f"I like the {thing} number {day}.", f"What did I say of my {thing}?")
            sizes.append(len(room.last_prompt))
            if day % 30 == 0:
                await room.idles()
    assert len(room.facts) > 300
    assert max(sizes[-30:]) <= max(sizes[30:60]) * 1.05
