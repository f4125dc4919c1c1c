"""Damages files and network messages at random, until a reader fails in any way but a quick, clear refusal."""

import argparse
import copy
import faulthandler
import itertools
import json
import random
import re
import resource
import struct
import sys
import tempfile
import time
import tomllib
import traceback
import warnings
import zlib
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest import mock

import msgspec
import tomlkit
from PIL import Image

from engine import App, EngineError, Playtest, World, load_mesh
from engine.app.shell.records import Save
from engine.content import ASSETS, images, read_catalogue, read_data
from engine.content.words import Translation
from engine.input import Binding
from engine.kits.racing import Track
from engine.kits.tiles import read_map
from engine.levels import LevelPlugin, change_level
from engine.navigation import NavMesh
from engine.net.link import Link
from engine.runner import Replay
from engine.runner.envelope import MAGIC, read_file
from engine.scene import Effect
from engine.ui import RichText
from tests.app.sample import Sample
from tests.content.test_models import ELL, PLG
from tests.net.conftest import Table
from tests.test_damaged_files import MTL, TMX, WORDS

SAMPLES = Path(__file__).parent / "samples"
RELEASE = Path(__file__).parent / "release" / "0.2.0"
MEMORY, PATIENCE = 6 << 30, 10  # bytes of address space; seconds of work for one input
VALUES = [
    0,
    1,
    -1,
    2,
    255,
    65536,
    2**31,
    2**40,
    -(2**62),
    0.5,
    -0.0,
    1e30,
    -1e300,
    1e-300,
    "",
    "x",
    "é" * 300,
    True,
    [],
    {},
]
LEVEL = """prefabs = []
environment = { hour = 12, haze_distance = 50, zenith = "#203040" }
[entities]
floor = { Model.mesh = "cube", CollisionMesh = true, Transform = { position = [0, -1, 0], scale = [9, 1, 9] } }
door = { angles = [90, 0, 0], Collider = { radius = 0.5, box = [1, 1, 1] }, children.lamp.Light = { radius = 3 } }
eye = { Camera.fov = 50, ThirdPersonCamera = { target = "door", distance = 4 }, Text3D.text = "Hello" }
"""
TERRAIN = """version = 1
size = 9
heights = "two.png"
lowest = 0
paint = "two.png"
layers = [{ color = "red" }]
tile = 2
"""


def damaged_bytes(data, rng):
    for _ in range(rng.randint(1, 4)):
        at, length = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 4, 40])
        new = rng.choice([rng.randbytes(length), b"", b"\xff" * length, bytes(length), data[at : at + length] * 3])
        data = data[:at] + new + data[at + length :]
    return data


def damaged_text(data, rng):
    if rng.random() < 0.2:
        return damaged_bytes(data, rng)
    for _ in range(rng.randint(1, 3)):
        words = list(re.finditer(rb"[\w.-]+", data))
        start, end = rng.choice(words).span()
        data = data[:start] + rng.choice([rng.choice(WORDS).encode(), rng.choice(words)[0]]) + data[end:]
    return data


def damaged_tree(tree, rng):
    """Plain data with a few values changed, repeated or taken out, so that it still gets past the outer parser."""
    tree = copy.deepcopy(tree)
    for _ in range(rng.randint(1, 2)):
        places, pending = [], [tree]
        for holder in pending:
            keys = list(holder) if isinstance(holder, dict) else range(min(len(holder), 24))
            places += [(holder, key) for key in keys]
            pending += [holder[key] for key in keys if isinstance(holder[key], dict | list)]
        if not places:
            break
        (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
        value, chance = holder[key], rng.random()
        if chance < 0.15:
            del holder[key]
        elif chance < 0.3:
            holder[key] = copy.deepcopy(other[other_key])
        elif chance < 0.7 and isinstance(value, msgspec.msgpack.Ext):
            holder[key] = msgspec.msgpack.Ext(value.code, damaged_bytes(bytes(value.data), rng))
        elif chance < 0.7 and isinstance(value, bytes):
            holder[key] = damaged_bytes(value, rng)
        elif chance < 0.6 and type(value) is int:
            holder[key] = value + rng.choice([-1, 1, 7]) if abs(value) < 2**62 else 0
        else:
            holder[key] = copy.deepcopy(rng.choice(VALUES))
    return tree


def damaged_toml(data, rng):
    if rng.random() < 0.2:
        return damaged_text(data, rng)
    return tomlkit.dumps(damaged_tree(tomllib.loads(data.decode()), rng)).encode()


def damaged_json(data, rng):
    return json.dumps(damaged_tree(json.loads(data), rng)).encode()


def damaged_pack(data, rng):
    return msgspec.msgpack.encode(damaged_tree(msgspec.msgpack.decode(data), rng))


def damaged_envelope(data, rng):
    return MAGIC + zlib.compress(damaged_pack(zlib.decompress(data[len(MAGIC) :]), rng), 1)


def damaged_glb(data, rng):
    (length,) = struct.unpack_from("<I", data, 12)
    text, rest = data[20 : 20 + length], data[20 + length :]
    if rng.random() < 0.8:
        text = damaged_json(text, rng)
        text += b" " * (-len(text) % 4)
    else:
        rest = damaged_bytes(rest, rng)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest


def read_posed(path):
    if (mesh := load_mesh(path)).clips:
        mesh.posed(0, 0.3)


def read_hdr(path):
    images.load(path)


def read_level(path):
    app = App(headless=True, max_entities=64)
    app.add(LevelPlugin())
    change_level(app.world, str(path))
    app.step()


def read_snapshot(path):
    world = World(max_entities=64)
    world.restore(path.read_bytes())
    world.state_hash()


def read_rich_text(path):
    canvas = App(headless=True, max_entities=1).canvas
    RichText(path.read_text(errors="replace")).height(canvas, 200)


def read_navmesh(path):
    NavMesh.load(path).find_path((0, 0, 0), (3, 0, 3))


def read_replay(path):
    for played in read_file(path, "rally", Replay).rounds:
        list(itertools.islice(played.actions(), 200))


def a_snapshot():
    play = Playtest(Sample())
    play.hold("fire", "right")
    play.step(3)
    return play.world.snapshot()


def an_hdr():
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + (b"\2\2\0\10" + b"\x88\x80" * 4) * 2


def file_targets():
    """For each name of a file: what it holds when it is sound, how that is damaged, and how it is read."""
    rally = RELEASE / "files" / "rally"
    return {
        "a.obj": (ELL.encode, damaged_text, load_mesh),
        "a.mtl": (MTL.encode, damaged_text, lambda path: load_mesh(path.with_name("with mtl.obj"))),
        "a.plg": (PLG.encode, damaged_text, load_mesh),
        "a.glb": ((ASSETS / "examples/knight.glb").read_bytes, damaged_glb, read_posed),
        "a.hdr": (an_hdr, damaged_bytes, read_hdr),
        "a.terrain": (TERRAIN.encode, damaged_toml, load_mesh),
        "a.tmx": (TMX.encode, damaged_text, read_map),
        "a.tmj": ((SAMPLES / "keep.tmj").read_bytes, damaged_json, read_map),
        "level.toml": (LEVEL.encode, damaged_toml, read_level),
        "controls.toml": (
            (ASSETS / "krk/controls.toml").read_bytes,
            damaged_toml,
            lambda path: read_catalogue(path, Binding),
        ),
        "effects.toml": (
            (ASSETS / "rally/effects.toml").read_bytes,
            damaged_toml,
            lambda path: read_catalogue(path, Effect),
        ),
        "track.toml": ((SAMPLES / "rally-track.toml").read_bytes, damaged_toml, lambda path: read_data(path, Track)),
        "fr.toml": (
            (ASSETS / "common/languages/fr.toml").read_bytes,
            damaged_toml,
            lambda path: Translation("fr", [path]),
        ),
        "rich.txt": (lambda: b"[b]a [i]b[/i][/b] [color=gold]c[/color] [icon=glow] [[d", damaged_text, read_rich_text),
        "a.navmesh": ((RELEASE / "world/yard.navmesh").read_bytes, damaged_bytes, read_navmesh),
        "a.snapshot": (a_snapshot, damaged_pack, read_snapshot),
        "a.save": ((rally / "quick.save").read_bytes, damaged_envelope, lambda path: read_file(path, "rally", Save)),
        "a.replay": ((rally / "bot.replay").read_bytes, damaged_envelope, read_replay),
    }


def fuzz_a_match(seed):
    """Each peer's sealed messages are damaged now and then. Either may end the match, but neither may fail."""
    rng, seal = random.Random(seed), Link.seal

    def tampering(link, plain):
        if rng.random() < 0.15:
            try:
                plain = damaged_pack(plain, rng)
            except (msgspec.MsgspecError, TypeError, OverflowError):
                plain = damaged_bytes(plain, rng)
        return seal(link, plain)

    with ExitStack() as stack:
        table = Table(stack)
        table.join()
        with mock.patch.object(Link, "seal", tampering):
            table.step(20)
            if table.host.all_ready:
                table.host.start()
            table.step(90)


def trial_of(name, folder):
    """A function of a seed."""
    if name == "match":
        return fuzz_a_match
    make, damage, read = file_targets()[name]
    sound, path = make(), folder / name

    def trial(seed):
        path.write_bytes(damage(sound, random.Random(seed)) if seed else sound)
        read(path)

    return trial


def fuzz(name, seeds, folder):
    """Yields each seed that gives a fault, with its traceback, and None for each other."""
    Image.new("RGB", (8, 4), "teal").save(folder / "two.png")
    (folder / "with mtl.obj").write_text("mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with warnings.catch_warnings(action="ignore"), chdir(folder):
        (trial := trial_of(name, folder))(0)
        for seed in seeds:
            started, fault = time.process_time(), None
            try:
                trial(seed)
            except EngineError:
                pass
            except Exception:
                fault = traceback.format_exc(-3)
            if time.process_time() - started > PATIENCE:
                fault = f"it took over {PATIENCE} seconds"
            yield fault and f"{name}, seed {seed}: {fault}"


TARGETS = [*file_targets(), "match"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=1800, help="of the processor's time, for each")
    parser.add_argument("--first-seed", type=int, default=1)
    flags, faults = parser.parse_args(), {}
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for name in flags.names or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            end, count = time.process_time() + flags.seconds, 0
            for fault in fuzz(name, itertools.count(flags.first_seed), Path(scratch)):
                count += 1
                if fault and faults.setdefault(re.sub(r"\d+", "", fault)[:400], fault) is fault:
                    print(fault, flush=True)
                if time.process_time() > end:
                    break
        print(f"{name}: {count:,} inputs", flush=True)
    sys.exit(bool(faults))
