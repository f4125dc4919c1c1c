import pytest

from engine.ui import Canvas


@pytest.fixture
def canvas():
    canvas = Canvas()
    canvas.begin((960, 720))
    return canvas
