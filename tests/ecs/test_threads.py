import threading

import pytest

from engine import EngineError, Playtest
from engine.kernel import in_parallel, threads
from games.squad import SquadCommander


@pytest.fixture
def use_threads(monkeypatch):
    def use(count):
        monkeypatch.setenv(threads.VARIABLE, str(count))
        threads.thread_count.cache_clear()
        threads._pool.cache_clear()

    yield use
    threads.thread_count.cache_clear()
    threads._pool.cache_clear()


def test_the_slices_cover_the_count_in_order_and_a_short_loop_stays_on_its_thread(use_threads):
    use_threads(3)
    assert in_parallel(lambda part: (part.start, part.stop), 10, least=2) == [(0, 3), (3, 6), (6, 10)]
    assert in_parallel(lambda part: threading.current_thread(), 3, least=2) == [threading.current_thread()]
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda part: 1 / (part.start - 3), 10, least=2)
    use_threads("many")
    with pytest.raises(EngineError, match="CENTARI_THREADS"):
        in_parallel(lambda part: None, 10, least=2)


@pytest.mark.parametrize(("ships", "ticks"), [(2000, 20), pytest.param(10_000, 700, marks=pytest.mark.slow)])
def test_no_hash_changes_with_the_number_of_threads(use_threads, ships, ticks):
    def played(count):
        use_threads(count)
        play = Playtest(SquadCommander(), ships=ships)
        play.step(ticks)
        return play.world.state_hash()

    assert played(1) == played(5)
