import pytest

from roro_box.errors import RoroError
from roro_box.phone.contacts import MOST_CONTACTS, Contact, Contacts
from roro_box.store.database import Store

MUM = Contact("Mum", "+8613800138000", "mobile", ("妈妈",))


@pytest.fixture
def store(tmp_path):
    yield (store := Store(tmp_path / "roro.db"))
    store.close()


async def opened(store):
    await (contacts := Contacts(store)).open()
    return contacts


async def test_contacts_survive_a_restart_in_their_order(store):
    assert await (await opened(store)).add([MUM, Contact(" mum\n", "010-5555 0100")]) == 2
    assert (await opened(store)).all == (MUM, Contact("Mum", "01055550100"))


async def test_adding_again_only_adds_aliases(store):
    contacts = await opened(store)
    await contacts.add([MUM])
    version = contacts.version
    assert await contacts.add([MUM, MUM]) == 0 and contacts.version == version
    assert await contacts.add([Contact("MUM", "+86 138 0013 8000", aliases=("Ma",))]) == 0
    assert contacts.all == (Contact("Mum", MUM.number, "mobile", ("妈妈", "Ma")),)
    assert contacts.version != version


async def test_removing_takes_every_number_of_the_name(store):
    contacts = await opened(store)
    await contacts.add([MUM, Contact("Mum", "5550100"), bob := Contact("Bob", "5550101")])
    version = contacts.version
    assert await contacts.remove("mum") and not await contacts.remove("mum")
    assert (await opened(store)).all == (bob,) and contacts.version != version


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([Contact("Bob", "*21#")], 'number of "Bob"'),
        ([Contact("\x1b ", "5550100")], "needs a name"),
        ([Contact("x" * 101, "5550100")], "100 characters"),
        ([Contact("Bob", "5550100", aliases=tuple("abcdefghijk"))], "10 aliases"),
        ([Contact("Bob", f"555{n:04}") for n in range(MOST_CONTACTS)], "5,000"),
    ],
)
async def test_a_refusal_adds_nobody(store, bad, cause):
    contacts = await opened(store)
    with pytest.raises(RoroError, match=cause):
        await contacts.add([MUM, *bad])
    assert contacts.all == (await opened(store)).all == ()


async def test_a_caller_is_known_by_either_form_of_the_number(store):
    await (contacts := await opened(store)).add([MUM])
    assert contacts.with_number("13800138000") == MUM
    assert contacts.with_number("13900138000") is contacts.with_number("") is None
