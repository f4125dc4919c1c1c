import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine import EngineError
from engine.content import files
from engine.content.assets import find
from engine.content.files import FilesRead, check_writable, read_bytes, tracking, write_atomically


def test_a_link_and_the_permissions_outlast_a_write(tmp_path):
    (kept := tmp_path / "kept").write_bytes(b"old")
    kept.chmod(0o600)
    (link := tmp_path / "link").symlink_to(kept)
    write_atomically(link, b"new")
    assert link.is_symlink() and kept.read_bytes() == b"new" and kept.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.iterdir()) == [kept, link]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        check_writable(pipe)
        write_atomically(pipe, b"new")
        assert reader.read() == b"new" and pipe.is_fifo()


def test_output_that_is_sent_to_a_log_is_added_to_it(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_STREAMS", [tmp_path])
    (tmp_path / "log").write_bytes(b"old ")
    (tmp_path / "stdout").symlink_to("log")
    write_atomically(tmp_path / "stdout", b"new")
    assert (tmp_path / "log").read_bytes() == b"old new"


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "map").write_bytes(b"old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # chmod would not stop root
    with pytest.raises(EngineError, match=r"map: .*read-only"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"


def test_a_pipe_is_held_to_the_limit_too():
    ends = os.pipe()
    with os.fdopen(ends[0], "rb"), os.fdopen(ends[1], "wb", 0) as writer:
        writer.write(bytes(100))
        with pytest.raises(EngineError, match="over the limit"):
            read_bytes(Path(f"/dev/fd/{ends[0]}"), 10)


def test_a_folder_is_not_called_a_missing_file(tmp_path):
    with pytest.raises(EngineError, match="it is a folder"):
        find(tmp_path)


def test_tracking_notes_only_what_its_own_thread_reads(tmp_path):
    for name in ("mine", "theirs", "untracked"):
        (tmp_path / name).write_bytes(b"")
    mine, theirs, turn = FilesRead(), FilesRead(), threading.Barrier(2, timeout=10)

    def read_beside():
        read_bytes(tmp_path / "untracked")
        with tracking(theirs):
            turn.wait()
            read_bytes(tmp_path / "theirs")
            turn.wait()

    with tracking(mine), ThreadPoolExecutor(1) as pool:
        other = pool.submit(read_beside)
        turn.wait()  # both blocks are open from here to the next
        read_bytes(tmp_path / "mine")
        turn.wait()
        other.result()
    assert (mine, theirs) == ({tmp_path / "mine"}, {tmp_path / "theirs"})
