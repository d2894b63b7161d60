"""Real worker processes: crashes, hangs, cancellation and signals."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest
from fakes import COMMAND, CRASHES, HANGS, has_ended, wait_until

import inkstyle
from inkstyle.batch.stream import stream_pages
from inkstyle.batch.tasks import PageReader, Request
from inkstyle.batch.workers import Workers

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def workers(fake_engine, engine_log):
    with closing(Workers(2)) as workers:
        yield workers


def plan(workers, path):
    return workers.submit(PageReader.plan, path, Request()).result()


def test_a_crash_costs_only_its_page(workers, write_scan):
    pages = list(stream_pages(workers, plan(workers, write_scan("a.tif", 10, CRASHES, 20, 30, 40))))
    assert "crashed the worker (Segmentation fault" in str(pages.pop(1))
    assert [page.width for page in pages] == [10, 20, 30, 40]


def test_a_page_that_takes_too_long_is_given_up(workers, write_scan):
    slow, quick = plan(workers, write_scan("a.tif", HANGS, 10))
    with pytest.raises(inkstyle.InputError, match=r"took over 0\.2 s"):
        workers.submit(PageReader.read, slow, time_limit=0.2).result()
    assert workers.submit(PageReader.read, quick).result().width == 10


def test_cancelling_stops_that_task_and_no_other(workers, write_scan, engine_log):
    slow, quick = plan(workers, write_scan("a.tif", HANGS, 10))
    running = workers.submit(PageReader.read, slow)
    pid = engine_log.wait_for(HANGS)
    finished = workers.submit(PageReader.read, quick)
    assert finished.result().width == 10 and not finished.cancel()
    assert running.cancel() and has_ended(pid) and not has_ended(engine_log.wait_for(10))


def test_a_stream_that_is_closed_stops_its_work(workers, write_scan, engine_log):
    with closing(stream_pages(workers, plan(workers, write_scan("a.tif", 10, *[HANGS] * 9)))) as pages:
        assert next(pages).width == 10
        engine_log.wait_for(HANGS)
    assert all(has_ended(pid) for pid, width in engine_log.entries if width == HANGS)


def test_a_worker_is_kept_until_it_dies_and_notices_a_replaced_file(workers, write_scan, engine_log):
    for width in (10, 2000):
        assert workers.submit(PageReader.read, *plan(workers, write_scan("a.png", width))).result().width == width
    (pid,) = {pid for pid, _ in engine_log.entries}
    os.kill(pid, signal.SIGKILL)
    assert workers.submit(PageReader.read, *plan(workers, write_scan("a.png", 30))).result().width == 30


def test_idle_workers_end(fake_engine, engine_log, write_scan):
    with closing(Workers(1, idle_limit=0.05)) as workers:
        workers.submit(PageReader.read, *PageReader().plan(write_scan("a.png", 10), Request())).result()
        assert wait_until(lambda: has_ended(engine_log.wait_for(10)))


def test_a_worker_that_cannot_start_is_not_blamed_on_the_input(workers, write_scan, monkeypatch):
    monkeypatch.setattr("inkstyle.batch.workers.COMMAND", (sys.executable, "-c", "exit(3)"))
    with pytest.raises(inkstyle.SetupError, match="could not start: exit code 3"):
        plan(workers, write_scan("a.png"))


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_stopped_batch_leaves_no_worker_and_can_be_resumed(write_scan, engine_log, tmp_path, name, code):
    write_scan("a.tif", 10, 20, 30, HANGS)
    (temporary := tmp_path / "temporary").mkdir()
    command, env = [*COMMAND, "read", "a.tif", "-o", "a.json", "-j", "1"], os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE) as batch:
        worker = engine_log.wait_for(HANGS)
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*/*-3.json")))
        batch.send_signal(getattr(signal, name))
        assert (batch.communicate(timeout=60)[1].strip(), batch.returncode) == (b"", code)
    wait_until(lambda: has_ended(worker))
    assert not (tmp_path / "a.json").exists() and (name == "SIGKILL" or not any(temporary.iterdir()))
    engine_log.take_widths()
    subprocess.run([*command, "--resume"], cwd=tmp_path, env=env | {"FAKE_CURED": "1"}, check=True)
    assert (engine_log.take_widths(), len(inkstyle.Document.load(tmp_path / "a.json").pages)) == ([HANGS], 4)


def test_a_hanging_page_holds_up_no_other_input(write_scan, engine_log, tmp_path):
    for index, width in enumerate([HANGS, *range(10, 20)]):
        write_scan(f"in/{index}.png", width)
    with subprocess.Popen([*COMMAND, "read", "in", "-o", "out/", "-j", "2"], cwd=tmp_path) as batch:
        try:
            assert wait_until(lambda: len(list(tmp_path.glob("out/*.md"))) == 10)
        finally:
            batch.terminate()
