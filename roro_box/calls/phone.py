"""All that the box does with a phone, as one part for the daemon."""

from roro_box.calls import agent_tools, incoming, voice_tools
from roro_box.calls.help import Help
from roro_box.calls.switchboard import Switchboard
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import LanguageModel
from roro_box.phone.contacts import Contacts
from roro_box.phone.line import Line


class Phone:
    def __init__(self, line: Line, contacts: Contacts) -> None:
        self.board = board = Switchboard(line, contacts)
        self.help = Help(board)
        self.tools = [*agent_tools.tools(board), *voice_tools.tools(board), *self.help.tools()]

    def join(self, services: Services, model: LanguageModel) -> None:
        self.board.services, self.board.model = services, model

    async def run(self) -> None:
        """Until it is cancelled, which ends any call."""
        try:
            await incoming.attend(self.board)
        finally:
            await self.board.close()
