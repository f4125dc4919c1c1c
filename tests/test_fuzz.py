import pytest

from tests import fuzz


@pytest.mark.parametrize(("name", "seed"), [("a.tmj", 700), ("a.navmesh", 74)])
def test_what_the_fuzzer_once_found_is_refused(tmp_path, name, seed):
    assert list(fuzz.fuzz(name, [seed], tmp_path)) == [None]


@pytest.mark.slow
@pytest.mark.parametrize("name", fuzz.TARGETS)
def test_damage_is_read_or_refused(tmp_path, name):
    assert list(filter(None, fuzz.fuzz(name, range(1, 100), tmp_path))) == []
