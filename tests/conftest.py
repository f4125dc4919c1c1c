import os
from pathlib import Path

import pytest

from engine import World

# Hold Mesa to the version that the engine promises. Subprocesses inherit this.
os.environ.setdefault("MESA_GL_VERSION_OVERRIDE", "3.3")
os.environ.setdefault("MESA_GLSL_VERSION_OVERRIDE", "330")

pytest_plugins = ["tests.desktop"]


@pytest.fixture(autouse=True, scope="session")
def cache_of_systems(tmp_path_factory):
    os.environ["CENTARI_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the real player's files."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("XDG_PICTURES_DIR", str(folder / "pictures"))
    return folder


@pytest.fixture
def world():
    """For trying a few systems alone, beside components that others would serve."""
    world = World(seed=1, max_entities=1 << 14)
    world.warn_of_unserved = False
    return world


@pytest.fixture
def testdata():
    """Public models and maps, kept outside the repository."""
    folder = Path(os.environ.get("CENTARI_TESTDATA", Path(__file__).parents[2] / "shared" / "testdata"))
    if not folder.is_dir():
        pytest.skip("set CENTARI_TESTDATA to the folder of public test files")
    return folder
