"""A real dask scheduler and two workers on loopback. The workers run in another folder than the inputs' paths need."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from fakes import COMMAND, CRASHES, SLOW, wait_until

pytest.importorskip("distributed")

LOOPBACK = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"


@pytest.fixture
def cluster(tmp_path_factory, engine_log):
    folder = tmp_path_factory.mktemp("cluster")
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", "scheduler.json"]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder, "--preload", COMMAND[1])
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], started
    finally:
        for process in started:
            process.kill()
            process.wait()


def start_reading(folder, *arguments):
    command = [*COMMAND, "read", "a.tif", "b.png", "--format", "json", "--model", "model", *arguments]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)


def test_results_equal_a_local_runs_though_a_worker_is_killed(cluster, write_scan, engine_log, tmp_path):
    address, _ = cluster
    write_scan("a.tif", *[SLOW] * 12, CRASHES, 10)
    write_scan("b.png", 20)
    (tmp_path / "model").mkdir()
    (tmp_path / "model/word").write_text("shipped")
    with start_reading(tmp_path, "-o", "remote/", "--cluster", address) as remote:
        victim = psutil.Process(engine_log.wait_for(SLOW)).parent()
        assert victim.pid in [process.pid for process in cluster[1]]
        victim.kill()
        remote_errors = remote.communicate(timeout=120)[1].replace(f"inkstyle: waiting for workers at {address}\n", "")
    with start_reading(tmp_path, "-o", "local/", "--jobs", "4") as local:
        assert (local.communicate()[1], local.returncode) == (remote_errors, remote.returncode)
    assert remote.returncode == 1 and remote_errors.startswith("inkstyle: a.tif: page 13: reading it crashed")
    for name in ("a.json", "b.json"):
        assert (tmp_path / "remote" / name).read_text() == (tmp_path / "local" / name).read_text()
    assert "shipped" in (tmp_path / "remote/b.json").read_text()


def test_losing_the_scheduler_ends_the_batch_clearly(cluster, write_scan, engine_log, tmp_path):
    address, (scheduler, *_) = cluster
    write_scan("a.tif", *[SLOW] * 100)
    write_scan("b.png")
    (tmp_path / "model").mkdir()
    with start_reading(tmp_path, "-o", "remote/", "--cluster", address) as remote:
        engine_log.wait_for(SLOW)
        scheduler.kill()
        errors = remote.communicate(timeout=120)[1]
    assert remote.returncode == 1 and "the cluster failed" in errors and "Traceback" not in errors
    assert not Path(tmp_path, "remote/a.json").exists()


def test_an_address_without_a_scheduler_is_named(read_command, write_scan, monkeypatch):
    monkeypatch.setattr("inkstyle.batch.cluster.CONNECT_SECONDS", 0.2)
    write_scan("a.png")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        assert read_command(f"a.png --cluster {address}") == (1, "", f"inkstyle: no scheduler answers at {address}\n")
