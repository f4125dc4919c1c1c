"""All that a match's simulation depends on, as a digest for each part, so that a difference can be named."""

import hashlib
import json
import tomllib
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import msgspec
import numpy as np

from engine.animation import Animator
from engine.collision import CollisionMesh
from engine.collision.meshes import mesh_codes
from engine.content.assets import places
from engine.content.files import FilesRead, read_bytes
from engine.content.library import meshes
from engine.ecs import World, name_of
from engine.kernel import machine
from engine.net.code_digests import ReachedCode
from engine.net.messages import RowCodec
from engine.physics import Physics
from engine.runner import Runner
from engine.scene import Model

Manifest = dict[str, bytes]  # by words that name the part
_PROCESSOR = "kind of processor"
_JSON, _XML = (".json", ".tmj", ".tsj"), (".tmx", ".tsx")


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:8]


def _meaning(path: Path) -> bytes:
    """A data file's, whatever its comments, spacing and line ends."""
    data, suffix = read_bytes(path), path.suffix.lower()
    with suppress(ValueError, RecursionError):  # it may have been edited since it was read
        if suffix == ".toml":
            return ascii(tomllib.loads(data.decode("utf-8-sig").replace("\r\n", "\n"))).encode()
        if suffix in _JSON:
            return ascii(json.loads(data)).encode()
        if suffix in (*_XML, ".txt", ".csv"):
            return "\n".join(data.decode("utf-8-sig").strip().splitlines()).encode()
    return data


def _files(runner: Runner, read: FilesRead) -> Manifest:
    """Those of the player's own folder, such as ghosts and scores, are not among them."""
    with runner.assets:
        folders = [folder.absolute() for folder in places()]
    found, own = Manifest(), runner.game.storage.folder
    for path in sorted(file.absolute() for file in read - read.only_shown):
        name = next((path.relative_to(one).as_posix() for one in folders if path.is_relative_to(one)), path.name)
        is_the_players = own is not None and path.is_relative_to(own.absolute())
        if path.is_file() and not is_the_players and name != f"{runner.game.name}/controls.toml":
            found[name] = _digest(_meaning(path))
    return found


def processor() -> str:
    kind = machine.processor()
    return {"amd64": "x86-64", "x86_64": "x86-64", "arm64": "ARM", "aarch64": "ARM"}.get(kind, kind)


def game_manifest(runner: Runner) -> Manifest:
    """Its code, the data that it has loaded, and the names of its actions."""
    game, code = runner.game, ReachedCode(runner.game)
    found = {f"code for {name}": digest for name, digest in code.digests.items()} | _files(runner, runner.data_files)
    found["set of actions"] = _digest(ascii(RowCodec(runner.bindings).layout).encode())
    if game.commands:
        shapes = [(cls.__name__, [(one.name, str(one.type)) for one in fields(cls)]) for cls in game.commands]
        found["set of commands"] = _digest(ascii(sorted(shapes)).encode())
    found["max_players or max_entities"] = _digest(f"{game.max_players} {game.max_entities}".encode())
    if any(isinstance(named, type) and issubclass(named, Physics) for named in code.others):
        found[_PROCESSOR] = processor().encode()[:16]
    return found


def round_manifest(runner: Runner, world: World) -> Manifest:
    """The files that rounds were set up from, and the shapes that this one collides with or moves by."""
    found = _files(runner, runner.round_files)
    solid = mesh_codes(world, world.rows(CollisionMesh))
    animated = world.columns(Model).mesh[world.rows(Model, Animator)]
    for name in map(name_of, np.union1d(solid, animated).tolist()):
        mesh = meshes(name, world.assets)
        lengths = [(clip.name, clip.duration) for clip in mesh.clips]
        found[f"model {name}"] = _digest(mesh.triangles.astype(np.float32).tobytes() + ascii(lengths).encode())
    return found


def digest_of(manifest: Manifest) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(sorted(manifest.items()))).digest()[:16]


def difference(hosts: Manifest, own: Manifest) -> str:
    """Words for the guest. They are empty if there is none."""
    names = sorted(name for name in hosts.keys() | own.keys() if hosts.get(name) != own.get(name))
    if names == [_PROCESSOR] and _PROCESSOR in hosts and _PROCESSOR in own:
        theirs = hosts[_PROCESSOR].decode(errors="replace")
        return f"rigid bodies move differently on its {theirs} processor and on your {processor()} one"
    if not names:
        return ""
    name = min(names, key=lambda one: one not in hosts or one not in own)  # one that both have says most
    more = f", and {len(names) - 1} more things differ" if len(names) > 1 else ""
    if name not in own:
        return f"it has {name}, which you have not{more}"
    return f"its {name} differs from yours{more}" if name in hosts else f"you have {name}, which it has not{more}"
