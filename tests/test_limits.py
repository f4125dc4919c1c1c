"""Small files that ask for a great deal are read, or refused in a line, under a cap on memory and on time."""

import json
import struct
import subprocess
import sys
import zlib

import msgspec
import pytest
import zstandard

PROGRAM = """
import resource, sys
from pathlib import Path
from engine import EngineError, World, load_mesh
from engine.content import read_catalogue
from engine.input import Binding
from engine.runner import Replay
from engine.runner.envelope import read_file
from engine.runner.traces import first_difference
from engine.scene import read_prefabs

READERS = {
    "gltf": load_mesh, "toml": lambda path: read_catalogue(path, Binding), "prefabs": read_prefabs,
    "replay": lambda path: list(read_file(path, "toy", Replay).rounds[0].snapshots()),
    "snapshot": lambda path: World(max_entities=8).restore(path.read_bytes()),
    "trace": lambda path: first_difference(path, path),
}
World().restore(World().snapshot())
held = int(Path("/proc/self/statm").read_text().split()[0]) * 4096
resource.setrlimit(resource.RLIMIT_AS, (held + (1 << 30),) * 2)
for path in map(Path, sys.argv[1:]):
    used = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    resource.setrlimit(resource.RLIMIT_CPU, (int(used) + 30, resource.RLIM_INFINITY))
    try:
        READERS[path.suffix[1:]](path)
        print("read")
    except EngineError as error:
        print(str(error)[-200:])
"""


def gltf(accessor, primitives, nodes=1):
    accessors = [{"componentType": 5126, "count": 3, "type": "VEC3"}, {"componentType": 5126} | accessor]
    parts = {"accessors": accessors, "meshes": [{"primitives": primitives}], "nodes": [{"mesh": 0}] * nodes}
    return json.dumps({"asset": {"version": "2.0"}} | parts)


def replay(packed):
    return b"Centari\n" + zlib.compress(packed, 1)


def huge_keyframe():
    played = {"seed": 0, "options": {}, "keyframes": [{"tick": 0, "data": zstandard.compress(bytes(200 << 20))}]}
    data = {"engine": "0", "rounds": [played]}
    return replay(msgspec.msgpack.encode({"format": "replay", "version": 2, "game": "toy", "data": data}))


def doubling_snapshot():
    from engine import World

    value = ["list", 1]
    for level in range(60, 0, -1):
        value = ["list", value, ["same", level + 1]]
    saved = msgspec.msgpack.decode(World(max_entities=8).snapshot())
    return msgspec.msgpack.encode(saved | {"stats": ["Counter", "a", value]})


def chain(count):
    return '[e0]\ninputs = ["a"]\n' + "".join(f'[e{n}]\nlike = "E{n - 1}"\n' for n in range(1, count))


def doubling_prefabs():
    doubled = "".join(f'[p{n}.children]\na.like = "p{n - 1}"\nb.like = "p{n - 1}"\n' for n in range(1, 13))
    return "[p0]\n" + doubled + "".join(f'[copy{n}]\nlike = "p12"\n' for n in range(5000))


def files():
    wide = {"attributes": {"POSITION": 0} | {f"_{n}": 1 for n in range(50)}}
    return {
        "triangles.gltf": (
            gltf({"count": 15_000_000, "type": "VEC3"}, [{"attributes": {"POSITION": 1}}] * 4),
            "triangles",
        ),
        "copies.gltf": (gltf({"count": 3_000_000, "type": "VEC3"}, [{"attributes": {"POSITION": 1}}], 99), "triangles"),
        "attributes.gltf": (gltf({"count": 15_000_000, "type": "MAT4"}, [wide]), "would come to over"),
        "key.toml": ("a" + ".a" * 30_000 + " = 1", "over 64 parts"),
        "quoted.toml": ('x = { "a"' + " . 'a'" * 30_000 + " = 1 }", "over 64 parts"),
        "lists.toml": ("a = " + "[" * 150 + "]" * 150, "nested over"),
        "long.toml": (chain(20_000), "read"),
        "deep.prefabs": ("[a" + ".children.a" * 1200 + "]", "over 64 parts"),
        "chain.prefabs": ("[p0]\n" + "".join(f'[p{n}]\nlike = "p{n - 1}"\n' for n in range(1, 2000)), "chain of over"),
        "doubling.prefabs": (doubling_prefabs(), "come to over"),
        "wide.replay": (replay(b"\xdd" + struct.pack(">I", 10**8) + b"\x90" * 10**8), "values"),
        "deep.replay": (replay(b"\x91" * 10**6), "nested over"),
        "keyframe.replay": (huge_keyframe(), "unpacks to over"),
        "doubling.snapshot": (doubling_snapshot(), "would come to over"),
        "tick.trace": (zlib.compress(b"Centari trace 1\n\xff\xff\xff\xff", wbits=31), "takes over"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are set as on Linux")
def test_each_is_read_or_refused_within_a_gigabyte_and_thirty_seconds(tmp_path):
    cases = files()
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    ran = subprocess.run([sys.executable, "-c", PROGRAM, *cases], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr[-2000:]
    for (name, (_, words)), line in zip(cases.items(), ran.stdout.splitlines(), strict=True):
        assert words in line, name
