import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image

import inkstyle
from inkstyle.threads import map_in_order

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
    inkstyle.Reader(str(tmp_path))
    assert fake_engine.models == [None, tmp_path]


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
    with pytest.raises(inkstyle.InputError, match=rf"a\.tif: its page count is 2, .*a\.hocr is {len(words)}"):
        next(pages)


def test_pages_before_a_bad_one_are_still_yielded(write_scan, write_words):
    pages = inkstyle.Reader().pages(write_scan("a.tif", 100, 30), words=write_words("a.hocr", "one", "two"))
    assert next(pages).number == 1
    with pytest.raises(inkstyle.InputError, match=r"a\.tif: page 2: .*not the shape"):
        next(pages)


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
