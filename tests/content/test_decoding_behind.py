import numpy as np
import pytest
from PIL import Image

from engine import EngineError
from engine.content import Assets, images
from engine.content.images import check_image, decoding_behind

PIXELS = np.random.default_rng(0).integers(0, 255, (200, 300, 3), np.uint8)


def test_a_large_picture_is_there_within_the_block_and_after_it(tmp_path):
    for name in ("first.png", "second.png"):
        Image.fromarray(PIXELS).save(tmp_path / name)
    with Assets([tmp_path]):
        with decoding_behind():
            check_image("first.png")
            check_image("second.png")
            assert not images.files
            assert (np.asarray(images("first.png"))[..., :3] == PIXELS).all()
        assert (np.asarray(images.files["second.png"].item)[..., :3] == PIXELS).all()


def test_a_missing_one_is_refused_at_once_and_a_damaged_one_at_the_end(tmp_path):
    Image.fromarray(PIXELS).save(file := tmp_path / "cut.png")
    file.write_bytes(file.read_bytes()[:100_000])
    with Assets([tmp_path]), pytest.raises(EngineError, match=r"cut\.png: cannot be read"), decoding_behind():
        check_image("cut.png")
        with pytest.raises(EngineError, match="no such file"):
            check_image("gone.png")
