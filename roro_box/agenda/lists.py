"""The household's lists: shopping, things to do, and any that they make."""

import json

from roro_box.home.names import Names
from roro_box.store.database import Store

SHOPPING, TO_DO = "shopping", "to-do"
MOST_LISTS, MOST_ITEMS, LONGEST_ITEM_CHARS = 50, 500, 200
_OTHER_NAMES = {"购物清单": SHOPPING, "待办清单": TO_DO, "待办事项": TO_DO}


class Lists:
    def __init__(self, store: Store) -> None:
        self.version = 0
        self._store = store
        self._take({})

    async def open(self) -> None:
        rows = await self._store.run(lambda db: db.execute("SELECT * FROM lists").fetchall())
        self._take({name: json.loads(items) for name, items in rows})

    async def keep(self, name: str, items: list[str] | None) -> None:
        """Returns once it is on the disk. None deletes the list."""
        before = self.items
        kept = {key: value for key, value in before.items() if key != name}
        self._take(kept if items is None else kept | {name: items})
        row = [name, json.dumps(items, ensure_ascii=False)]
        write = "REPLACE INTO lists VALUES (?, ?)", row
        delete = "DELETE FROM lists WHERE name = ?", [name]
        try:
            await self._store.run(
                lambda db: db.execute(*delete if items is None else write).close()
            )
        except Exception:
            self._take(before)
            raise

    def _take(self, items: dict[str, list[str]]) -> None:
        self.items: dict[str, list[str]] = {SHOPPING: [], TO_DO: []} | items
        self.names = Names([*((name, name) for name in self.items), *_OTHER_NAMES.items()])
        self.version += 1
