import pytest

from engine import Transform
from engine.audio.mixer import VOICES, Mixer, Volumes
from engine.scene import AudioSource, Effect

SOUND = "common/accept.wav"


class Output:
    def __init__(self, clip, loop, placed):
        self.loop, self.stopped = loop, False

    def adjust(self, gain, pan, pitch):
        self.gain, self.pan, self.pitch = gain, pan, pitch

    def stop(self):
        self.stopped = True


@pytest.fixture
def outputs():
    return []


@pytest.fixture
def mixer(outputs):
    return Mixer(lambda *given: outputs.append(Output(*given)) or outputs[-1], Volumes(0.5, 0.4, 1.0))


def test_a_full_pool_gives_way_only_to_a_more_important_sound(mixer, outputs):
    for priority in [1] * VOICES + [0, 2]:
        mixer.play(Effect(sound=SOUND, priority=priority))
        mixer.update(0, None)
    assert len(mixer.voices) == VOICES and len(outputs) == VOICES + 1
    assert [output.stopped for output in outputs] == [True] + [False] * VOICES
    mixer.update(5, None)
    assert not mixer.voices and all(output.stopped for output in outputs)


def test_gain_falls_with_distance_and_pan_follows_the_side(mixer, outputs):
    mixer.play(Effect(sound=SOUND, reach=10), (-40, 0, 0))
    mixer.update(0, None)
    assert outputs[0].gain == pytest.approx(0.5 * 10 / 40) and outputs[0].pan < -0.9


def test_a_hum_keeps_one_voice_until_its_entity_goes(mixer, outputs, world):
    engine = world.spawn(Transform(), hum := AudioSource(SOUND))
    for hum.pitch in (1.0, 1.5):
        mixer.update(9, world)
    assert [(output.loop, output.pitch, output.stopped) for output in outputs] == [(True, 1.5, False)]
    world.despawn(engine)
    mixer.update(0, world)
    assert outputs[0].stopped


def test_music_crossfades_at_its_own_volume(mixer, outputs):
    for mixer.music, seconds in ((SOUND, 1.0), ("common/back.wav", 0.4)):
        mixer.update(seconds, None)
    assert [output.gain for output in outputs] == pytest.approx([0.1, 0.1])
    mixer.update(0.5, None)
    assert outputs[0].stopped and outputs[1].gain == pytest.approx(0.2)
