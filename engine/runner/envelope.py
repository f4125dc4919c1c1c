"""One stored dataclass as bytes: a table that says what it is, for which game and in which version.

As text it is JSON. Otherwise it is `MAGIC`, then MessagePack under zlib, whose checksum catches damage. The value
itself goes through the same codec as a snapshot, and so comes back as it went in.
"""

import dataclasses
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from engine.content.files import read_bytes, write_atomically
from engine.content.typed import Misfit, typed
from engine.ecs.catalogues import Catalogues, Texts, marked_fields, renamed
from engine.ecs.fields import annotations
from engine.ecs.limits import check_json, check_packed
from engine.ecs.stored import is_known_as, stored_name
from engine.ecs.values import Decoder, Encoder, NotPlainData, Unresolved, pack
from engine.errors import EngineError
from engine.runner.spelling import spelt, unspelt

T = TypeVar("T")
MAGIC = b"Centari\n"
MAX_BYTES = 128 << 20  # also once it is unpacked
CODEC = 2  # Centari 0.1 and 0.2 wrote 1, which leaves every type to the annotations
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, zlib.error)


class Damaged(EngineError):
    """The file is not what it should be, as opposed to being unreadable, newer, outgrown, or another game's."""


class _Envelope(msgspec.Struct, omit_defaults=True, kw_only=True):
    format: str
    version: int
    game: str
    codec: int = 1
    checked: bool = True  # or else the value did not fit its own annotations, and is read as it stands
    entries: dict[str, list[str]] | None = None  # the names in it that were catalogues' entries
    data: Any


def _version(cls: type) -> int:
    return getattr(cls, "VERSION", 1)


def _classes_in(cls: type) -> dict[str, type]:
    """By stored name: the class, and all that its annotations lead to."""
    found, pending = dict[str, type](), list[Any]([cls])
    while pending:
        annotation = pending.pop()
        pending += get_args(annotation)
        if isinstance(annotation, type) and stored_name(annotation) not in found:
            found[stored_name(annotation)] = annotation
            if dataclasses.is_dataclass(annotation):
                pending += annotations(annotation).values()
    return found


@dataclasses.dataclass
class Envelopes:
    """Those of one game."""

    game: str
    catalogues: Catalogues = dataclasses.field(default_factory=Catalogues)

    def encode(self, path: Path, value: Any, *, text: bool) -> bytes:
        """In the plainest spelling from which it comes back the same."""
        cls = getattr(value, "_declared_type", type(value))
        try:
            encoded = Encoder().encode(value)
            packed = pack(encoded)
        except (NotPlainData, RecursionError, UnicodeError) as error:
            raise EngineError(f"{path}: {cls.__name__} cannot be stored: {error}") from None
        entries = self.catalogues.among(Texts(by_key=True).gather(encoded, "")) if self.catalogues.entries else None
        envelope = _Envelope(format=cls.__name__.lower(), version=_version(cls), game=self.game, data=None)
        envelope.codec, envelope.entries = CODEC, entries
        spellings = [(False, True), (True, True), (True, False)]  # whether it names its classes, and is checked
        if any(map(marked_fields, _classes_in(cls).values())):
            del spellings[0]  # only a class's name leads to its marks
        for named, checked in spellings:
            envelope.checked = checked
            envelope.data = spelt(encoded, named=named, text=text)
            try:
                back = self._value(envelope, cls)
                if pack(Encoder().encode(back)) == packed or not envelope.checked:
                    break
            except (*_DAMAGE, NotPlainData) as error:
                if not envelope.checked:
                    raise EngineError(f"{path}: it could not be read back: {error}") from None
        return self._sealed(path, envelope, text)

    def encode_table(self, path: Path, table: dict[str, Any], cls: type, *, text: bool) -> bytes:
        envelope = _Envelope(format=cls.__name__.lower(), version=_version(cls), game=self.game, data=table)
        envelope.codec = CODEC
        return self._sealed(path, envelope, text)

    def decode(self, path: Path, data: bytes, cls: type[T], *, text: bool) -> T:
        envelope = self._opened(path, data, cls, text)
        is_engines = cls.__module__.startswith("engine.")  # which it always migrates, so a misfit is damage
        with _telling_of_damage(path, cls):
            try:
                envelope.checked |= is_engines
                return self._value(envelope, cls)
            except EngineError as error:
                if is_engines and isinstance(error, Misfit):
                    raise ValueError(error) from None
                raise EngineError(f"{path}: this version of the game cannot open it: {error}") from None

    def decode_table(self, path: Path, data: bytes, cls: type, *, text: bool) -> dict[str, Any]:
        """Its data as it is spelt, unchecked."""
        envelope = self._opened(path, data, cls, text)
        with _telling_of_damage(path, cls):
            return msgspec.convert(envelope.data, dict[str, Any])

    def _value(self, envelope: _Envelope, cls: type) -> Any:
        encoded = unspelt(envelope.data, marks=envelope.codec > 1)
        if type(encoded) is list and encoded[0] == "dict" and all(type(key) is str for key in encoded[1::2]):
            encoded = ["record", "", 1, dict(zip(encoded[1::2], encoded[2::2])), []]
        known = _classes_in(cls)
        try:
            renames = self.catalogues.renames(
                lambda: Texts(by_key=True).gather(encoded, cls.__name__),
                envelope.entries,
                lenient=stored_name(cls) == "engine.Scores",  # in which a table that nothing reads does no harm
            )
            encoded = renamed(encoded, cls.__name__, renames, by_key=True) if renames else encoded
        except ValueError as error:
            raise EngineError(str(error)) from None
        if type(encoded) is list and encoded[0] in ("record", "named") and encoded[1]:
            known[encoded[1]] = cls
        decoder = Decoder(known, patient=True)
        value = decoder.decode(encoded)
        if isinstance(value, Unresolved) and not dataclasses.is_dataclass(cls):
            value = dict(value)
        return typed(value, cls, strict=envelope.checked) if envelope.checked or decoder.left_unresolved else value

    def _sealed(self, path: Path, envelope: _Envelope, text: bool) -> bytes:
        plain = msgspec.json.format(msgspec.json.encode(envelope)) + b"\n" if text else msgspec.msgpack.encode(envelope)
        try:
            if len(plain) > MAX_BYTES:
                raise ValueError(f"it would be {len(plain) >> 20} MB, and the most is {MAX_BYTES >> 20} MB")
            (check_json if text else check_packed)(plain)
        except ValueError as error:
            raise EngineError(f"{path}: {error}") from None
        return plain if text else MAGIC + zlib.compress(plain)

    def _opened(self, path: Path, data: bytes, cls: type, text: bool) -> _Envelope:
        with _telling_of_damage(path, cls):
            if text:
                check_json(data)
            envelope = msgspec.convert(json.loads(data) if text else _unpacked(data), _Envelope)
        if not is_known_as(cls, envelope.format):
            raise EngineError(f"{path}: it is a {envelope.format!r} file, not a {cls.__name__.lower()!r} file")
        if envelope.game != self.game:
            raise EngineError(f"{path}: it belongs to the game {envelope.game!r}, not to {self.game!r}")
        if envelope.version > _version(cls) or envelope.codec > CODEC:
            raise EngineError(f"{path}: a newer version of the game wrote it; upgrade to open it")
        return envelope


@contextmanager
def _telling_of_damage(path: Path, cls: type) -> Iterator[None]:
    try:
        yield
    except EngineError:
        raise
    except _DAMAGE as error:
        raise Damaged(f"{path}: this {cls.__name__.lower()} file is damaged: {error}") from None


def _unpacked(data: bytes) -> Any:
    if not data.startswith(MAGIC):
        raise ValueError("it was not written by Centari")
    inflater = zlib.decompressobj()
    packed = inflater.decompress(data[len(MAGIC) :], MAX_BYTES)
    if not inflater.eof:
        raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MB" if inflater.unconsumed_tail else "it is cut off")
    check_packed(packed)
    return msgspec.msgpack.decode(packed)


def write_file(path: Path, game: str, value: Any, catalogues: Catalogues | None = None) -> None:
    write_atomically(path, Envelopes(game, catalogues or Catalogues()).encode(path, value, text=False))


def read_file(path: Path, game: str, cls: type[T], catalogues: Catalogues | None = None) -> T:
    return Envelopes(game, catalogues or Catalogues()).decode(path, read_bytes(path, MAX_BYTES), cls, text=False)
