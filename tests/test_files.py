import os
from pathlib import Path

import pytest

from inkstyle.errors import OutputError
from inkstyle.files import write_atomically


def test_replaces_the_file_with_ordinary_permissions(tmp_path):
    target = tmp_path / "out.txt"
    target.write_bytes(b"old")
    ordinary = target.stat().st_mode
    write_atomically(target, b"new")
    assert (target.read_bytes(), target.stat().st_mode) == (b"new", ordinary)
    assert list(tmp_path.iterdir()) == [target]


def test_a_failure_keeps_the_old_file_and_leaves_nothing_behind(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    target = tmp_path / "out.txt"
    target.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", full_disk)
    with pytest.raises(OutputError, match=r"out\.txt.*No space left"):
        write_atomically(target, b"new")
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("name", ["missing/out.txt", "."])
def test_an_impossible_path_is_an_output_error(tmp_path, name):
    with pytest.raises(OutputError, match="cannot be written"):
        write_atomically(tmp_path / name, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and symbolic links")
def test_pipes_and_links_are_written_through(tmp_path):
    pipe, link = tmp_path / "pipe", tmp_path / "link"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"piped")
        assert reader.read() == b"piped"
    link.symlink_to("target")
    write_atomically(link, b"linked")
    assert (tmp_path / "target").read_bytes() == b"linked"


def test_a_private_file_stays_private(tmp_path):
    target = tmp_path / "out.txt"
    target.touch(0o600)
    write_atomically(target, iter([b"in ", b"pieces"]))
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"in pieces", 0o600)


def test_a_read_only_file_is_not_replaced(tmp_path):
    target = tmp_path / "out.txt"
    target.touch(0o444)
    with pytest.raises(OutputError, match="read-only"):
        write_atomically(target, b"new")
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (b"", [target])


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_a_descriptor_that_appends_keeps_what_is_there(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"old ")
    with log.open("ab") as stream:
        write_atomically(f"/dev/fd/{stream.fileno()}", b"new")
    assert log.read_bytes() == b"old new"
