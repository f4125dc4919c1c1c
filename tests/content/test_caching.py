import pytest

from engine.content import cache_until_edited, read_text
from engine.content.files import FilesRead, only_shown, tracking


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


def test_whoever_tracks_files_learns_of_them_each_time_and_of_which_are_only_shown(tmp_path):
    rules, picture = tmp_path / "rules", tmp_path / "picture"
    rules.write_text("1")
    picture.write_text("2")

    @cache_until_edited
    def read():
        with only_shown():
            read_text(picture)
        return read_text(rules)

    for _ in range(2):
        with tracking(opened := FilesRead()):
            read()
        assert (opened, opened.only_shown) == ({rules, picture}, {picture})
