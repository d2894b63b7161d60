"""Resuming, and what a batch leaves behind."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from fakes import RAISES

import inkstyle

BATCH = "a.png b.tif -o out/ --format json"


@pytest.fixture
def interrupted(read_command, write_scan, fake_engine, engine_log):
    """A batch that stopped on the last page of its second input."""

    def stop(image):
        if image.width == 25:
            raise KeyboardInterrupt

    write_scan("a.png", 10)
    write_scan("b.tif", *range(20, 26))
    fake_engine.on_page = stop
    assert read_command(f"{BATCH} -j 1")[0] == 130
    fake_engine.on_page = lambda image: None
    engine_log.take_widths()


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def widths(path):
    return [page.width for page in inkstyle.Document.load(path).pages]


def test_resuming_continues_in_the_middle_of_a_file(interrupted, read_command, engine_log):
    assert [path.name for path in Path("out").glob("[!.]*")] == ["a.json"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path("out").glob(".*")} == {0o700}
    assert read_command(f"{BATCH} --resume") == (0, "", "")
    assert engine_log.take_widths() == [24, 25]
    assert (widths("out/b.json"), names_in("out")) == (list(range(20, 26)), ["a.json", "b.json"])


@pytest.mark.parametrize("options", ["", "--resume --dpi 150", "--resume --ocr", "--resume --model m"])
def test_nothing_is_reused_without_resume_or_with_other_options(interrupted, read_command, engine_log, options):
    assert read_command(f"{BATCH} {options}")[0] == 0
    assert len(engine_log.take_widths()) == 7 and names_in("out") == ["a.json", "b.json"]


def test_a_changed_input_is_read_again_whatever_its_date(interrupted, read_command, write_scan):
    for name, new_widths in (("a.png", [11]), ("b.tif", range(30, 36))):
        before = Path(name).stat()
        os.utime(write_scan(name, *new_widths), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read_command(f"{BATCH} --resume")[0] == 0
    assert widths("out/a.json") + widths("out/b.json") == [11, *range(30, 36)]


def test_changed_words_and_models_are_noticed(read_command, write_scan, write_words):
    write_scan("a.png")
    Path("model").mkdir()
    for word in ("old", "newer"):
        write_words("a.hocr", word)
        Path("model/word").write_text(word)
        for option in ("words a.hocr", "model model"):
            assert read_command(f"a.png --{option} -o {option[0]}.md --resume")[0] == 0
            assert word in Path(f"{option[0]}.md").read_text()


def test_what_a_power_cut_left_half_written_is_made_again(interrupted, read_command, engine_log):
    next(Path("out").glob(".*/*-2.json")).write_text('{"numb')
    Path("out/a.json").write_text("")
    assert read_command(f"{BATCH} --resume")[0] == 0
    assert (sorted(engine_log.take_widths()), widths("out/a.json")) == ([10, 21, 24, 25], [10])


def test_an_interrupted_batch_needs_no_cache(interrupted, read_command, engine_log, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("a.png/impossible").absolute()))
    assert read_command(f"{BATCH} --resume") == (0, "", "")
    assert engine_log.take_widths() == [24, 25]


def test_after_a_whole_batch_only_failures_and_new_inputs_are_read(read_command, write_scan, engine_log):
    write_scan("in/a.png", 10)
    write_scan("in/b.tif", 20, RAISES)
    assert read_command("in -o out/")[0] == 1
    engine_log.take_widths()
    write_scan("in/c.png", 30)
    code, _, err = read_command("in -o out/ --resume")
    assert (code, sorted(engine_log.take_widths())) == (1, [20, 30, RAISES]) and "b.tif: page 2" in err
    assert names_in("out") == ["a.md", "b.md", "c.md"]


def test_pages_are_not_spooled_through_a_link(interrupted, read_command):
    Path("elsewhere").mkdir()
    for spool in Path("out").glob(".*"):
        shutil.rmtree(spool)
        spool.symlink_to("../elsewhere")
    code, _, err = read_command(BATCH)
    assert (code, names_in("elsewhere")) == (1, []) and "is not ours" in err
