from engine.render.emission import merged
from engine.scene import Cue


def test_cues_that_differ_only_in_place_become_one():
    cues = [Cue("spark", (1, 0, 0)), Cue("smoke", (2, 0, 0)), Cue("spark", (3, 0, 0)), Cue("spark", (4, 0, 0), scale=2)]
    sparks, smoke, large = merged(cues)
    assert sparks.position[:, 0].tolist() == [1, 3] and (smoke, large) == (cues[1], cues[3])
