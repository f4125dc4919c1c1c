import os

import numpy as np
import pytest
import soundfile
from PIL import Image

from engine import EngineError
from engine.content.files import write_atomically
from engine.content.images import images
from engine.content.sounds import sounds


@pytest.mark.parametrize("suffix", ["png", "bmp", "tga"])
def test_magenta_is_clear(tmp_path, suffix):
    Image.fromarray(np.array([[(255, 0, 255), (254, 0, 255)]], np.uint8)).save(tmp_path / f"key.{suffix}")
    assert np.array(images(f"{tmp_path}/key.{suffix}"))[0, :, 3].tolist() == [0, 255]


def test_a_cut_off_or_huge_image_is_refused(tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "cut.png")
    os.truncate(tmp_path / "cut.png", 900)
    Image.new("1", (9000, 8)).save(tmp_path / "wide.png")
    for name, words in (("cut.png", "truncated"), ("wide.png", "at most 8192")):
        with pytest.raises(EngineError, match=f"{name}.*{words}"):
            images(str(tmp_path / name))


@pytest.mark.parametrize("suffix", ["wav", "ogg"])
def test_sounds_decode_and_cut_off_ones_are_refused(tmp_path, suffix):
    wave = 0.5 * np.sin(np.arange(66150) / 10) + np.random.default_rng(0).normal(0, 0.002, 66150)
    for name in ("whole", "cut"):
        soundfile.write(tmp_path / f"{name}.{suffix}", wave, 22050)
    clip = sounds(f"{tmp_path}/whole.{suffix}")
    assert clip.seconds == 3 and np.abs(clip.samples[:, 0] / 32767 - wave).mean() < 0.01
    os.truncate(tmp_path / f"cut.{suffix}", (tmp_path / f"cut.{suffix}").stat().st_size * 4 // 5)
    with pytest.raises(EngineError, match=f"cut.{suffix}"):
        sounds(f"{tmp_path}/cut.{suffix}")


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "save", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(EngineError, match="No space"):
        write_atomically(tmp_path / "save", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("save", b"old")]
