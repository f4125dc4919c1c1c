import pytest

from engine.content import cache_until_edited, read_text


@pytest.mark.parametrize("is_through_the_engine", [True, False])
def test_the_result_is_that_of_the_files_as_they_are_now(tmp_path, is_through_the_engine):
    runs = []

    @cache_until_edited
    def read(name):
        runs.append(name)
        return read_text(tmp_path / name) if is_through_the_engine else (tmp_path / name).read_text()

    (tmp_path / "a").write_text("1")
    (tmp_path / "b").write_text("2")
    found = [read("a"), read("a")]
    (tmp_path / "a").write_text("3")
    assert [*found, read("a"), read("b"), read("b")] == list("11322")
    assert len(runs) == (3 if is_through_the_engine else 5)
