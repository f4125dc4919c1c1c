"""The options that are kept with the settings. Those that a save or a campaign has brought are not the player's own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from engine.app.shell.records import Settings
from engine.ecs.catalogues import Catalogues, Texts, renamed
from engine.ecs.stored import migrated, version_of
from engine.ecs.values import Decoder, Encoder
from engine.errors import EngineError
from engine.runner.options import are_alike, set_options, values_of
from engine.runner.spelling import spelt, unspelt

_VERSION = "$version"  # of the options' class, among the stored ones
_NOT_STORED = object()


class RememberedOptions:
    """Making it gives the game's `options` the stored values of these `names`. A problem goes to `report`."""

    def __init__(self, options: Any, names: tuple[str, ...], settings: Settings, report: Callable[[str], object]):
        self._options = options
        self._names = names
        self._settings = settings
        self._report = report
        self._lent: dict[str, tuple[Any, Any]] = {}  # by name: the player's value, and the one in its place
        self._unusable = False  # whether the stored ones could not be migrated, and so are to be left as they are
        for name, value in self._stored().items():
            self._set(name, value)
        self._at_start = self.own()

    def follow_renames(self, catalogues: Catalogues) -> None:
        """Call it once the game has read its data, and has its flags."""
        for name, value in self.own().items():
            encoded = Encoder().encode(value)
            try:
                renames = catalogues.renames(lambda: Texts().gather(encoded, name), None)  # noqa: B023
            except ValueError as error:
                self._report(str(error))
            else:
                if renames:
                    self._set(name, Decoder({}).decode(renamed(encoded, name, renames)))
        self._at_start = self.own()

    def own(self) -> dict[str, Any]:
        """The values as the player has chosen them."""
        now = values_of(self._options)
        self._lent = {name: pair for name, pair in self._lent.items() if are_alike(now[name], pair[1])}
        return {name: self._lent[name][0] if name in self._lent else now[name] for name in self._names}

    @contextmanager
    def lending(self) -> Iterator[None]:
        """Whatever the block changes of them is not the player's choice."""
        before = self.own()
        try:
            yield
        finally:
            now = values_of(self._options)
            self._lent = {name: (own, now[name]) for name, own in before.items() if not are_alike(own, now[name])}

    def take_back(self) -> None:
        """Give the game the player's own again."""
        set_options(self._options, self.own())
        self._lent = {}

    def keep(self, *, only_changed: bool = False) -> None:
        """Put them among the settings. With `only_changed`, those that the flags gave are left out."""
        if self._unusable:
            return
        own = self.own()
        version = version_of(type(self._options))
        if self._settings.options.get(_VERSION, 1) != version:
            self._settings.options, only_changed = {_VERSION: version}, False
        for name, value in own.items():
            if not (only_changed and are_alike(value, self._at_start[name])):
                self._settings.options[name] = spelt(Encoder().encode(value), named=True, text=True)
        self._at_start = own

    def _stored(self) -> dict[str, Any]:
        cls, found = type(self._options), {}
        version = self._settings.options.get(_VERSION, 1)
        for name, value in self._settings.options.items():
            try:
                found[name] = Decoder({}, patient=True).decode(unspelt(value))
            except (ValueError, TypeError, LookupError, AttributeError) as error:
                self._report(f"the option {name}: {error}")
        found.pop(_VERSION, None)
        if version != version_of(cls):
            try:
                found = self._migrated(found, version)
            except (ValueError, TypeError) as error:
                self._report(str(error))
                self._unusable = True
                return {}
        gone, unset = found.keys() - values_of(self._options).keys(), set(self._names) - found.keys()
        if gone and unset:
            self._report(f"there is no option {min(gone)!r}, which may now be {min(unset)!r}; it needs a `migrate`")
        return {name: value for name, value in found.items() if name in self._names}

    def _migrated(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        """Only the remembered fields were stored, so each other one that `migrate` asks for is given a stand-in."""
        fields = values_of(self._options) | stored
        while True:
            try:
                today = migrated(type(self._options), dict(fields), version)
            except ValueError as error:
                asked = error.__cause__.args[0] if isinstance(error.__cause__, KeyError) else None
                if not isinstance(asked, str) or asked in fields:
                    raise
                fields[asked] = _NOT_STORED
            else:
                return {name: value for name, value in today.items() if value is not _NOT_STORED}

    def _set(self, name: str, value: Any) -> None:
        try:
            set_options(self._options, {name: value})
        except EngineError as error:
            self._report(str(error))
