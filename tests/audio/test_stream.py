"""The mixed samples themselves, against the waves that they should be."""

import numpy as np
import pytest
import soundfile

from engine import EngineError
from engine.audio.mixer import Mixer, Volumes
from engine.audio.stream import RATE, Stream
from engine.content.sounds import Clip, load_music, load_sound
from engine.scene import Effect


def tone(hertz, seconds, rate=32000):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def clip_of(wave):
    return Clip((wave * 32767).astype(np.int16).reshape(len(wave), -1), 32000)


@pytest.fixture
def stream():
    return Stream()


@pytest.fixture
def mixer(stream):
    return Mixer(stream.open, Volumes(1, 1, 1), {"line": Effect(group="speech")})


@pytest.fixture
def listen(mixer, stream):
    def listen(seconds):
        frames = range(round(seconds * 60))
        return np.vstack([mixer.update(1 / 60, None) or stream.read(RATE // 60) for _ in frames]) / 32767

    return listen


@pytest.fixture
def write(tmp_path):
    def write(name, wave, rate=32000):
        soundfile.write(tmp_path / name, wave, rate)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize("pitch", [0.5, 1.0, 3.0])
def test_a_loop_is_the_endless_tone_at_its_pitch_whatever_the_blocks(stream, pitch):
    stream.open(clip_of(tone(400, 0.1)), True, True).adjust(0.8, 1.0, pitch)
    heard = np.vstack([stream.read(frames) for frames in (1, 4799, 0, 7, 19193)]) / 32767
    assert np.abs(heard[:, 1] - 0.8 * tone(400 * pitch, 0.5, RATE))[2000:].max() < 0.001
    assert not heard[:, 0].any()


def test_a_stereo_shot_keeps_its_sides_and_its_attack_and_then_is_gone(stream):
    stream.open(clip_of(np.column_stack([np.full(320, 0.5), np.zeros(320)])), False, False).adjust(1, 0, 1)
    heard = stream.read(1000) / 32767
    assert heard[0] == pytest.approx((0.5, 0), abs=0.001) and not heard[481:].any() and not heard[:, 1].any()
    assert stream.voices[0].over


def test_a_stop_does_not_click(stream):
    (voice := stream.open(clip_of(np.full(100, 0.9)), True, False)).adjust(1, 0, 1)
    before = stream.read(4000)
    voice.stop()
    heard = np.vstack([before, stream.read(4000)]) / 32767
    assert np.abs(np.diff(heard, axis=0)).max() < 0.01 and not heard[-1].any() and voice.over


def test_too_much_is_turned_down_and_not_clipped(stream):
    for _ in range(10):
        stream.open(clip_of(tone(400, 0.1)), True, False).adjust(1, 0, 1)
    heard = stream.read(RATE)[RATE // 2 :, 0] / 32767
    assert np.abs(heard - 2 * tone(400, 0.5, RATE)).max() < 0.05


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e300, 1e300])
def test_absurd_numbers_do_no_harm(stream, bad):
    for given in ((bad, 0, 1), (1, bad, 1), (1, 0, bad)):
        (voice := stream.open(clip_of(np.full(1, 0.5)), True, True)).adjust(*given)
        stream.read(100)
        assert np.isfinite(voice.place) and voice.place >= 0


@pytest.mark.parametrize("suffix", ["wav", "ogg"])
def test_streamed_music_is_the_whole_file_over_and_over_from_any_place(write, tmp_path, suffix):
    write(f"a.{suffix}", np.random.default_rng(0).uniform(-0.3, 0.3, (50_001, 2)))
    whole, reader = load_sound(tmp_path / f"a.{suffix}").samples, load_music(tmp_path / f"a.{suffix}").reader()
    for start, end in [(-1, 900), (890, 60_000), (59_990, 110_000), (31_234, 32_000), (49_000, 51_000)]:
        assert np.array_equal(reader.frames(start, end), whole.take(range(start, end), axis=0, mode="wrap"))


@pytest.mark.parametrize(("seconds", "expected"), [(2.0, 0.75), (2.5, 0.5)])
def test_music_of_the_same_length_takes_up_at_the_same_place(mixer, listen, write, seconds, expected):
    def clock(seconds, rate):
        """Its level says how far it has played."""
        return np.arange(round(seconds * rate)) / rate / 4

    mixer.crossfade, mixer.music = 0.2, write("calm.wav", np.column_stack([clock(2, 32000), np.zeros(64000)]))
    listen(2.25)
    mixer.music = write("battle.wav", np.column_stack([clock(seconds, 44100) * 0, clock(seconds, 44100)]), 44100)
    heard = listen(0.5)
    assert heard[RATE // 10].all() and heard[-1] * 4 == pytest.approx((0, expected), abs=0.001)


def test_a_fade_takes_its_time_and_touches_only_its_group(mixer, listen, write):
    left, right = (write(f"{n}.wav", np.tile(np.eye(2)[n] / 2, (96000, 1))) for n in range(2))
    mixer.play(Effect(sound=left, group="speech"))
    mixer.play(Effect(sound=right))
    mixer.fade("speech", 0.2, seconds=1)
    assert listen(0.5)[-1] == pytest.approx((0.3, 0.5), abs=0.005)
    mixer.fade("speech", 0.2, seconds=1)  # asking again does not slow it
    assert listen(0.6)[-1] == pytest.approx((0.1, 0.5), abs=0.001)
    mixer.fade("effects", 0.5, seconds=0)
    assert listen(0.1)[-1] == pytest.approx((0.05, 0.25), abs=0.001)
    with pytest.raises(EngineError, match="did you mean 'speech'"):
        mixer.fade("speach", 0)


def test_a_missing_or_damaged_file_is_told_once_and_the_rest_plays(mixer, listen, write, tmp_path):
    (tmp_path / "bad.ogg").write_bytes(b"OggS nonsense")
    mixer.music = str(tmp_path / "bad.ogg")
    mixer.play(Effect(sound="gone.wav"))
    mixer.play(Effect(sound=write("good.wav", tone(400, 1))))
    with pytest.warns(UserWarning, match="goes on without it") as told:
        assert listen(0.2).std() > 0.2
    assert len(told) == 2
