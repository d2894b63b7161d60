import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from fakes import COMMAND, DOUBTS, RAISES, has_ended
from PIL import Image

import inkstyle
from inkstyle.errors import PageWarning
from inkstyle.threads import cpu_quotas, map_in_order, usable_cores

pytestmark = pytest.mark.usefixtures("fake_engine")


def test_every_kind_of_source(write_scan):
    path = write_scan("scan.png")
    with Image.open(path) as image:
        documents = [inkstyle.read(source) for source in (path, str(path), path.read_bytes(), image, np.array(image))]
    assert [document.source for document in documents] == [str(path), str(path), None, None, None]
    assert all(document.words[0].text == "width100" for document in documents)


def test_the_default_reader_is_made_once(fake_engine, write_scan, tmp_path):
    inkstyle.read(write_scan("a.png"))
    inkstyle.read(write_scan("b.png"))
    inkstyle.Reader(str(tmp_path), jobs=3).read(write_scan("c.png"))
    assert [(each.model, each.threads) for each in fake_engine.settings] == [(None, usable_cores()), (tmp_path, 3)]


def test_each_page_gets_its_own_words_at_its_own_scale(write_scan, write_words):
    document = inkstyle.read(write_scan("a.tif", 100, 100), words=write_words("a.hocr", "one", "two"), dpi=150)
    assert [(page.number, page.dpi, page.lines[0].text) for page in document.pages] == [
        (1, 150, "one"),
        (2, 150, "two"),
    ]
    assert document.words[0].box == (10, 10, 40, 20)


@pytest.mark.parametrize("words", [["one"], ["one", "two", "three"]])
def test_page_counts_must_agree_before_any_page_is_read(write_scan, write_words, words):
    pages = inkstyle.Reader().pages(write_scan("a.tif", 100, 100), words=write_words("a.hocr", *words))
    with pytest.raises(inkstyle.InputError, match=rf"a\.tif: its page count is 2, .* is {len(words)}"):
        next(pages)


def test_a_bad_page_is_a_warning_unless_no_page_can_be_read(write_scan):
    path = write_scan("a.tif", RAISES, 100, DOUBTS)
    with pytest.warns(PageWarning) as warned:
        pages = inkstyle.read(path).pages
    assert [(bool(page.blocks), bool(page.problems)) for page in pages] == [(False, True), (True, False), (True, True)]
    assert [str(each.message).split(": ")[1] for each in warned] == ["page 1", "page 3"]
    assert {each.filename for each in warned} == {__file__}
    with pytest.raises(inkstyle.InputError, match=r"a\.tif: page 1: .*nonsense") as raised:
        inkstyle.read(path, pages=1)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_chosen_pages_take_the_words_of_the_whole_input_or_their_own(write_scan, write_words):
    path = write_scan("a.tif", 100, 100, 100)
    for words in (["one", "two", "three"], ["two", "three"]):
        document = inkstyle.read(path, pages=[3, 2], words=write_words("a.hocr", *words))
        assert [(page.number, page.lines[0].text) for page in document.pages] == [(2, "two"), (3, "three")]


def test_words_may_be_pairs(write_scan):
    (word,) = inkstyle.read(write_scan("a.png"), words=zip(["given"], [(10, 10, 40, 20)], strict=True)).words
    assert (word.text, word.box) == ("given", (10, 10, 40, 20))


def test_a_misspelt_option_is_not_ignored(write_scan):
    with pytest.raises(TypeError, match="page"):
        inkstyle.read(write_scan("a.png"), page=1)


def test_saving_never_replaces_the_input_or_its_words(write_scan, write_words, tmp_path, monkeypatch):
    path, words = write_scan("a.png"), write_words("a.hocr", "one")
    before = path.read_bytes(), words.read_bytes()
    monkeypatch.chdir(tmp_path)
    document = inkstyle.read("a.png", words="a.hocr")
    with Image.open(path) as image:
        from_image = inkstyle.read(image)
    monkeypatch.chdir(tmp_path.parent)
    for result, target in ((document, path), (document, words), (from_image, path)):
        with pytest.raises(inkstyle.UsageError, match="is an input"):
            result.save(target)
    assert (path.read_bytes(), words.read_bytes()) == before


def test_a_format_of_one_page_is_saved_as_numbered_files(write_scan, tmp_path):
    inkstyle.read(write_scan("a.tif", 100, 200, 300), pages="2-").save(tmp_path / "a.page.xml")
    assert b'imageWidth="300"' in (tmp_path / "a-0003.page.xml").read_bytes()
    assert sorted(path.name for path in tmp_path.glob("*.xml")) == ["a-0002.page.xml", "a-0003.page.xml"]


def test_long_inputs_from_several_threads_share_the_workers(write_scan, engine_log):
    path = write_scan("a.tif", *range(10, 16))
    with closing(inkstyle.Reader(jobs=2)) as reader, ThreadPoolExecutor() as threads:
        documents = list(threads.map(reader.read, [path, path.read_bytes(), path]))
    assert all([page.width for page in document.pages] == list(range(10, 16)) for document in documents)
    processes = {pid for pid, _ in engine_log.entries}
    assert len(processes) <= 2 and os.getpid() not in processes and all(map(has_ended, processes))


def test_a_script_needs_no_main_guard(write_scan, tmp_path):
    write_scan("a.tif", *range(10, 15))
    (tmp_path / "script.py").write_text(
        f"import inkstyle, inkstyle.batch.workers as workers; workers.COMMAND = {COMMAND!r}; print('once')\n"
        "print(len(inkstyle.Reader(jobs=2).read('a.tif').words))"
    )
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert (result.stdout, result.stderr) == ("once\n10\n", "")


def test_a_containers_quota_limits_the_cores(tmp_path):
    files = {
        "cgroup": "0::/pod/box\n3:cpu,cpuacct:/old\n2:memory:/pod",
        "pod/box/cpu.max": "max 100000",
        "pod/cpu.max": "250000 100000",
        "cpu,cpuacct/old/cpu.cfs_quota_us": "50000",
        "cpu,cpuacct/old/cpu.cfs_period_us": "100000",
        "cpu,cpuacct/cpu.cfs_quota_us": "-1",
        "cpu,cpuacct/cpu.cfs_period_us": "100000",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cpu_quotas(tmp_path / "cgroup", tmp_path)) == [3, 1]


def test_work_is_concurrent_and_results_are_in_order():
    second_is_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_is_done.wait(30)
        second_is_done.set()
        return item

    assert list(map_in_order(work, range(9), workers=2)) == list(range(9))


def test_read_ahead_is_bounded():
    items = iter(range(100))
    results = map_in_order(str, items, workers=2)
    assert (next(results), next(items)) == ("0", 4)


def test_every_export_exists():
    assert all(getattr(inkstyle, name) for name in inkstyle.__all__)
    assert not hasattr(inkstyle, "nothing")


def test_importing_and_help_load_nothing_heavy():
    code = """
import atexit, sys
atexit.register(lambda: print(sorted({"numpy", "PIL", "onnxruntime", "torch", "inkstyle.document"} & set(sys.modules))))
import inkstyle
assert "pydantic" not in sys.modules
from inkstyle.cli import main
main(["read", "--help"])
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert output.splitlines()[-1] == "[]"
