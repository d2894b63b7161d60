import threading

import pytest

import inkstyle
from inkstyle.batch import read_many


def test_results_and_progress_follow_the_inputs(fake_engine, write_scan, tmp_path):
    sources = [write_scan("a.tif", 10, 20), tmp_path / "missing.png", write_scan("c.png", 30)]
    progress = []
    first, second, third = read_many(inkstyle.Reader(), sources, on_progress=progress.append)
    assert [[page.width for page in document.pages] for document in (first, third)] == [[10, 20], [30]]
    assert isinstance(second, inkstyle.InputError)
    assert progress == [0.5, 1, 2, 3]


def test_pages_of_different_inputs_run_together(fake_engine, write_scan):
    both_running = threading.Barrier(2)
    fake_engine.on_page = lambda image: both_running.wait(30)
    results = read_many(inkstyle.Reader(), [write_scan("a.png"), write_scan("b.png")], workers=2)
    assert [type(result) for result in results] == [inkstyle.Document] * 2


def test_a_crash_ends_its_input_and_no_other(fake_engine, write_scan):
    seen = []

    def crash_on_second_page(image):
        seen.append(image.number)
        if image.number == 2:
            raise ZeroDivisionError("nonsense")

    fake_engine.on_page = crash_on_second_page
    failure, document = read_many(inkstyle.Reader(), [write_scan("a.tif", *[10] * 20), write_scan("b.png")], workers=1)
    assert "a.tif" in str(failure) and isinstance(failure.__cause__, ZeroDivisionError)
    assert [page.width for page in document.pages] == [100]
    assert max(seen) < 5


def test_a_missing_model_ends_the_batch(fake_engine, write_scan):
    def no_model(image):
        raise inkstyle.SetupError("no model")

    fake_engine.on_page = no_model
    with pytest.raises(inkstyle.SetupError):
        next(read_many(inkstyle.Reader(), [write_scan("a.png"), write_scan("b.png")]))
