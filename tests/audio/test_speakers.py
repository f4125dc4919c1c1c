"""The real mixed output, which OpenAL Soft writes to a file."""

import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from engine import App
from engine.content.assets import find
from engine.content.sounds import load_sound

PLAY = """
import sys, time
from engine import Transform, World
from engine.platform import speakers
from engine.app.loop.sound import Sound
from engine.audio.mixer import Volumes
from engine.scene import AudioSource
speakers._LEAST_LEAD = 0.5  # so that a busy machine leaves no gap
sound = Sound({}, mute=False)
sound.volumes = Volumes(1, 1, 1)
if not (mixer := sound.mixer):
    sys.exit(3)
world = World()
world.spawn(Transform((20, 0, 0)), AudioSource(sys.argv[1], pitch=1.5))
for _ in range(30):
    mixer.update(0.05, world)
    time.sleep(0.05)
mixer.close()
"""


def test_a_loop_is_heard_on_its_side_at_its_pitch_with_no_gap(tmp_path):
    soundfile.write(tmp_path / "tone.wav", 0.5 * np.sin(2 * np.pi * 400 * np.arange(4410) / 44100), 44100)
    settings = f"[general]\ndrivers=wave\nsample-type=int16\nchannels=stereo\n[wave]\nfile={tmp_path}/out.wav\n"
    (tmp_path / "alsoft.conf").write_text(settings)
    env = os.environ | {"ALSOFT_CONF": str(tmp_path / "alsoft.conf"), "ALSOFT_DRIVERS": "wave"}
    ran = subprocess.run([sys.executable, "-c", PLAY, tmp_path / "tone.wav"], env=env, capture_output=True, text=True)
    if ran.returncode == 3:
        pytest.skip("needs OpenAL Soft")
    assert ran.returncode == 0, ran.stderr
    raw = (tmp_path / "out.wav").read_bytes()
    rate, data = int.from_bytes(raw[24:28], "little"), raw[raw.index(b"data") + 8 :]
    left, right = np.frombuffer(data[: len(data) // 4 * 4], "<i2").reshape(-1, 2).T / 32768
    start = np.argmax(np.abs(right) > 0.05) + rate // 20
    left, right = left[start : start + rate // 2], right[start : start + rate // 2]  # seven times round the loop
    assert right.std() > 3 * left.std()
    assert np.abs(np.fft.rfft(right)).argmax() * 2 == pytest.approx(600, abs=4)
    periods = np.abs(right[: len(right) // 100 * 100]).reshape(-1, 100).max(axis=1)
    assert periods.min() > 0.9 * periods.max()


FAILING = """
import time, warnings
from engine.app.loop.sound import Sound
from engine.audio.mixer import Volumes
sound = Sound({}, mute=False)
sound.volumes = Volumes()
if not (mixer := sound.mixer):
    raise SystemExit(3)
mixer.update(0, None)
with warnings.catch_warnings(record=True) as told:
    for _ in range(3):
        mixer._device._fill = lambda seconds: 1 / 0
        mixer.update(0, None)
        broken = mixer._device._output is None
        del mixer._device._fill
        mixer._device._next_try = 0.0
        mixer.update(0, None)
        print(broken, mixer._device._output is not None)
print(*[warning.message for warning in told])
"""


@pytest.mark.slow
def test_a_device_that_fails_is_told_of_once_and_opened_again():
    env = os.environ | {"ALSOFT_DRIVERS": "null"}
    ran = subprocess.run([sys.executable, "-c", FAILING], env=env, capture_output=True, text=True)
    if ran.returncode == 3:
        pytest.skip("needs OpenAL Soft")
    assert ran.stdout == "True True\n" * 3 + "the sound has failed, and will be tried again: division by zero\n"


def test_a_failure_in_sound_support_is_only_a_warning(monkeypatch):
    monkeypatch.setitem(sys.modules, "engine.platform.speakers", None)
    monkeypatch.delattr("engine.platform.speakers", raising=False)
    with pytest.warns(UserWarning, match="there will be no sound"):
        assert App().mixer is None


def test_sounds_load_as_silence_where_libsndfile_cannot(monkeypatch):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.warns(UserWarning, match="libsndfile"):
        assert not load_sound(find("common/accept.wav")).samples.any()
