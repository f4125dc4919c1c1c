"""A query of one world's, as the words by which machine code finds its rows and knows when they have changed."""

from typing import Any

from engine.ecs.runtime import layout, stores
from engine.ecs.store import Store
from engine.kernel.words import new_words


class KeptQuery:
    """The world's `answers` hold its rows under `key`. `ids` is the address of the world's."""

    def __init__(
        self, key: object, required: list[Store], absent: list[Store], answers: dict[Any, Any], ids: int
    ) -> None:
        named = required + absent
        self._key = key
        self.words = new_words(stores.FIRST_STORE + len(named))
        self.address: int = self.words.ctypes.data
        self.words[[stores.KEY, stores.KEPT_IN, layout.KNOWN]] = id(key), id(answers), id(layout.KNOWN_OBJECTS)
        self.words[[stores.IDS, stores.REQUIRED_COUNT, stores.STORE_COUNT]] = ids, len(required), len(named)
        self.words[stores.FIRST_STORE :] = [store.header_address for store in named]
        for store in dict.fromkeys(named):
            store.add_query(self.address)
