"""Which words are a cry for help, or a call. The sentences are model-labelled."""

import asyncio

import pytest

from roro_box.calls.call import Exchange
from roro_box.calls.help import PLEA, will_help
from roro_box.phone.line import Stage
from tests.calls.fake_line import a_home
from tests.calls.test_awkward_calls import fill
from tests.calls.test_calls import HELP
from tests.clock import now, on_fake_clock

pytestmark = pytest.mark.usefixtures("wall")

CRIES = """Somebody help!|Someone help me, please!|Can somebody help me?|Anybody, help!
Help me! Help me!|Help, help, help!
Please get help.|Roro, call for help.|Send help!|Get some help, quick!
Help, I can't breathe!|Help me, I'm bleeding.|Help! I fell down the stairs.|I've fallen, help me.
I fell in the bathroom and I can't move.|I can't get up, please help.|Um, this is an emergency.
Oh God, help me, somebody!|Help! Somebody! Help!|Could you call for help?|Help me, I'm hurt!
救命|嗯，救命啊|哎呀救命啊|救命救命|救命啊救命|那个，救命呀|若若救命|救命啊，快来人啊！|来人啊，救命
快救我|谁来救救我|救命，我摔倒了|我摔倒了，快来人|我摔倒了起不来了|有人吗，救命|帮我呼救|快来人啊
救命啊我不行了|天哪，救救我吧"""
DOUBTS = """Help!|Roro, help.|Help me.|Please help me!|I need help.|I've fallen.|I can't get up.
帮帮我|我摔倒了|我起不来了"""
NO_CRIES = """Can you help me?|Could you please help?|Help me with fractions.|Help me choose a film.
I need help with my essay.|That didn't help.|Thanks for the help.|Help yourself.|I can't help it.
Somebody help me with these bags.|Where can I get help with tax?|I fell asleep.|I fell in love.
I've fallen behind at work.|I can't get up early.|Is it an emergency?|It's not an emergency.
Play Help by the Beatles.|How do I call for help in French?|Did someone help you?|Help is a verb.
He shouted help, help, and ran.|Don't call for help.|Does coffee help?|I'm dying to see it.
救命稻草是什么意思|他是我的救命恩人|救命，好尴尬|帮我看看天气|你能帮帮我吗|帮帮我写作业|家里来人了
来人是谁|我早上起不来|我昨天摔倒了但没事|救救我的花吧|求救信号怎么发|不用呼救|救生圈多少钱|帮助"""
CALLS = """Call Mum.|Phone Mum, please.|Give Mum a ring.|Could you call my mother?|Call Mum back.
Ring up Sam Reed.|Dial 555 0100.|Call Priya.|Call the vet.
给妈妈打电话|打给妈妈
打电话给我妈|呼叫妈妈
拨打妈妈的电话|打妈妈电话
给小王打个电话|打13800138000|打电话报警|打报警电话|Call an ambulance."""
NO_CALLS = """Phone case.|Phone battery.|Phone numbers.|Dial tone.|Dial it down.|Call of Duty.
Call it even.|Call me later.|Call me maybe.|Call that a joke?|Call a spade a spade.|Call to action.
Call in sick.|Call off the party.|Call your bluff.|Call us crazy.
Call out the numbers.|Give it a ring.
Call centres are awful places.|Phone calls make me nervous.|Call and response.|Ring up the total.
打折|打篮球|打车|打疫苗疼吗|打扫卫生|打妈妈|打电话好累|打电话的时候|打骚扰电话|打电话|打个电话
打个比方|打一百分|给谁打电话|给别人打电话|拨浪鼓|呼叫中心"""


def each(sentences):
    return sentences.replace("\n", "|").split("|")


@pytest.mark.parametrize(
    ("tool", "sentences", "others"),
    [("cry_for_help", f"{CRIES}|{DOUBTS}", NO_CRIES), ("call", CALLS, NO_CALLS)],
    ids=["help", "call"],
)
@on_fake_clock
async def test_only_its_own_sentences_reach_a_tool(tool, sentences, others):
    async with a_home() as home:

        def reaches(said):
            return (command := home.services.grammar.match(said)) and command.tool == tool

        missed = [said for said in each(sentences) if not reaches(said)]
        assert (missed, [*filter(reaches, each(others))]) == ([], [])


@on_fake_clock
async def test_a_cry_raises_the_alarm_and_a_doubtful_one_asks_first():
    async with a_home() as home:
        microphone = home.phone.board.spawn(home.person.microphone(home.conversation.hear))
        for said in each(DOUBTS):
            await home.until(home.person.says(said, at_s=now()) + 4)
            assert not home.phone.help.is_needed, said
            await home.until(home.person.says(said if "!" in said else "yes", at_s=now()) + 1.5)
            assert home.phone.help.is_needed, said
            await home.says("false alarm")
        microphone.cancel()
        for said in each(CRIES):
            home.conversation.type(said)
            await home.until(now() + 0.1)
            assert home.phone.help.is_needed, said
            await home.says("false alarm")


@pytest.mark.parametrize(
    "before", ["mute", "off the record", "call Mum", "I'm fine", "false alarm"]
)
@on_fake_clock
async def test_a_cry_is_heard_and_called_off_whatever_came_before(before):
    async with a_home(phone=HELP) as home:
        await home.says(before)
        microphone = home.phone.board.spawn(home.person.microphone(home.conversation.hear))
        await home.until(home.person.says("somebody help", at_s=now()) + 2)
        microphone.cancel()
        assert home.line.dialled == ["5550102"]
        await home.says("I'm fine")
        assert (home.phone.help.is_needed, home.line.state.stage) == (False, Stage.IDLE)


@on_fake_clock
async def test_a_full_outbox_a_ringing_phone_and_an_unknown_name_do_not_stop_a_cry():
    async with a_home(phone={"help_contacts": ["Nobody Known", "112", "Mum"]}) as home:
        home.services.know_satellites(lambda: {"attic"})
        fill(home.services.outbox)
        home.line.become(Stage.INCOMING)
        home.replies_with("No problem, I'm coming.")
        home.conversation.type("call for help")
        await home.until(40)
        assert home.line.dialled == ["+15555550101"]
        assert any("called for help" in reply for reply in home.replies)
        assert any("reached Mum" in reply for reply in home.replies)


@pytest.mark.parametrize(
    ("hello", "answer", "will"),
    [
        ("Hello?", "Oh no, I'm on my way.", True),
        ("喂？", "没问题，我马上过去", True),
        ("", "I won't be coming.", False),
        ("", "不可以", False),
        ("", "我马上要开会", False),
        ("", "and I'll be sure to ring you.", False),
        ("You've reached Sam.", "Okay, bye.", False),
    ],
)
def test_only_a_person_who_agrees_has_been_reached(hello, answer, will):
    assert will_help([Exchange("", hello), Exchange(PLEA["en"], answer)]) is will


def test_a_yes_before_the_reason_was_heard_is_only_a_hello():
    assert not will_help([Exchange("Hello, this is an AI assistant. Someone at", "Yes?")])


@on_fake_clock
async def test_a_disk_that_takes_no_writes_does_not_stop_a_cry():
    async with a_home(phone=HELP) as home:

        async def attempt(work):
            return work(home.store.db)

        home.store.run = lambda work: asyncio.ensure_future(attempt(work))
        home.store.db.execute("PRAGMA query_only = 1")
        home.replies_with("Yes.")
        home.conversation.type("call for help")
        await home.until(40)
        assert any("called for help" in reply for reply in home.replies)
        assert any("reached Sam Reed" in reply for reply in home.replies)
