"""Seeded damage to each kind of file that has no such test beside its reader: it is read, or refused in one line."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from engine import EngineError, Playtest, load_mesh
from engine.content.images import decode_image
from engine.content.sounds import load_sound
from engine.kits.tiles import read_campaign, read_map
from engine.kits.tiles.painter import Painter
from engine.runner.replays import Round
from tests.app.sample import Sample

pytestmark = pytest.mark.filterwarnings("ignore")

SAMPLES = Path(__file__).parent / "samples" / "version-1"
WORDS = ["", "null", "-1", "0", "0.5", "x", '""', "[]", "{}", "true", "nan", "1e999", "4000000000", "9" * 30]
TMX = """<map orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4" backgroundcolor="#102030">
<properties><property name="level" type="int" value="2"/></properties>
<tileset firstgid="1" name="two" tilewidth="4" tileheight="4" tilecount="2" columns="2">
<image source="two.png" width="8" height="4" trans="ff00ff"/>
<tile id="0"><animation><frame tileid="1" duration="100"/></animation></tile></tileset>
<group id="3" name="all" opacity="1" offsetx="1">
<layer id="1" name="floor" width="2" height="1"><data encoding="csv">1,2</data></layer></group>
<objectgroup id="2" name="things"><object id="1" gid="2" x="0" y="4" width="4" height="4" rotation="0"/>
<object id="2" x="1" y="1"><polygon points="0,0 1,0 1,1"/></object></objectgroup></map>"""
MTL = "newmtl red\nKd 1 0 0\nKs 0.5\nKe 0 0 1\nNs 20\nd 0.5\nmap_Kd -s 1 1 1 two.png\n"


def edits(text, count):
    """The text cut off, or with one word or number changed."""
    rng, words = np.random.default_rng(0), list(re.finditer(r'"[\w.]+"(?=[,\]\n])|[\w.]+', text))
    for trial in range(count):
        start, end = words[rng.integers(len(words))].span()
        yield text[:start] + (rng.choice(WORDS) + text[end:] if trial % 10 else "")


def refusals(path, contents, read):
    count = 0
    for content in contents:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            read(path)
        except EngineError as error:
            count += 1
            assert path.name in str(error) and "\n" not in str(error)
    return count


@pytest.fixture
def folder(tmp_path):
    Image.new("RGB", (8, 4), "teal").save(tmp_path / "two.png")
    (tmp_path / "map.tmx").write_text(TMX)
    return tmp_path


def test_xml_maps(folder):
    refused = refusals(folder / "map.tmx", edits(TMX, 200), lambda p: Painter(read_map(p)).picture((0, 0, 8, 4)))
    assert 30 < refused < 200


def test_campaigns(folder):
    text = 'version = 1\ntitle = "Deep"\nmaps = ["map.tmx"]\n'
    assert 0 < refusals(folder / "deep.toml", edits(text, 80), read_campaign) < 80


def test_materials(folder):
    def read(_):
        (part,) = load_mesh(folder / "a.obj").parts
        assert np.isfinite([part.material.shininess, part.material.specular]).all()
        assert all(np.isfinite(array).all() for array in part.vertex_arrays)

    (folder / "a.obj").write_text("mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert not refusals(folder / "a.mtl", edits(MTL, 150), read)


@pytest.mark.parametrize("kind", ["png", "jpeg", "bmp", "gif", "webp", "tga", "wav", "ogg"])
def test_pictures_and_sounds(folder, kind):
    rng, file, sound = np.random.default_rng(0), io.BytesIO(), kind in ("wav", "ogg")
    if sound:
        soundfile.write(file, np.zeros(200), 22050, format=kind)
    else:
        Image.open(folder / "two.png").save(file, kind)
    data = file.getvalue()
    places = rng.integers(min(len(data), 60), size=30).tolist()
    broken = [data[:n] + rng.bytes(1) + data[n + 1 :] * (n % 4 > 0) for n in places]
    assert refusals(folder / "a", broken, load_sound if sound else lambda path: decode_image(path.read_bytes(), path))


@pytest.mark.parametrize("name", ["settings.json", "scores.json"])
def test_the_players_files_never_stop_play_and_are_never_lost(tmp_path, capsys, name):
    for n, text in enumerate(edits((SAMPLES / name).read_text(), 20)):
        (folder := tmp_path / str(n)).mkdir()
        (folder / name).write_text(text)
        app = Playtest(Sample(), folder=folder).app
        app.best()
        app.step()
        assert [path.read_text() for path in folder.iterdir()] == [text]
        assert all(name in line for line in capsys.readouterr().err.splitlines())


def test_a_replays_actions():
    for text in edits('{"left":0.5,"fire":1.0}\n\n{}\n', 100):
        try:
            assert all(np.isfinite(list(held.values())).all() for held in Round(0, {}, tape=text.encode()).actions())
        except EngineError as error:
            assert "damaged" in str(error)
