"""Who may ask, how much, and what becomes of work that goes wrong."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest
from fakes import COMMAND, CRASHES, HANGS, has_ended, wait_until
from serving import KEY, form, post, refusal, scan, serving, wait_for_requests

from inkstyle.cli import main
from inkstyle.service.app import create_app
from inkstyle.service.config import Config
from inkstyle.service.job import Jobs


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


@contextmanager
def connection(client, head, body=b"", path="read"):
    """A request that need not be whole, and that ends by hanging up."""
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as line:
        head = {"Host": "localhost", "Content-Type": "multipart/form-data; boundary=b"} | head
        fields = "".join(f"{name}: {value}\r\n" for name, value in head.items())
        line.sendall(f"POST /v1/{path} HTTP/1.1\r\n{fields}\r\n".encode() + body)
        yield line


def part(data):
    return b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.tif"\r\n\r\n%b\r\n--b--\r\n' % data


def sending(client, data, path="read"):
    return connection(client, {"Content-Length": len(part(data))}, part(data), path)


def test_foreign_hosts_and_origins_are_refused_on_loopback():
    with serving() as client:
        own = str(client.base_url)
        for host in "example.test", "localhost.example.test", "127.0.0.1.example.test:80", "localhost@example.test":
            assert client.get("/", headers={"Host": host}).status_code == 403
        for origin in "http://example.test", "null", "http://127.0.0.1:1", f"{own}.example.test":
            assert post(client, headers={"Origin": origin}, file=scan()).status_code == 403
        for host in "localhost", "LOCALHOST:9", "[::1]:8000", "127.0.0.1":
            assert client.get("/", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200
        assert client.get("/").headers["content-security-policy"].startswith("default-src 'self'")
        assert client.get("/static/%2e%2e/app.py").status_code == client.get("/docs").status_code == 404


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a key"),
        (["--host", ""], "needs a key"),
        (["--host", "::"], "needs a key"),
        (["--api-key", "short"], "16 or more"),
    ],
)
def test_the_server_does_not_start_without_a_good_key(arguments, cause, capsys, monkeypatch):
    monkeypatch.delenv("INKSTYLE_API_KEY", raising=False)
    monkeypatch.setattr("inkstyle.service.server.listen", lambda *_: pytest.fail("it would have listened"))
    with pytest.raises(SystemExit) as stop:
        main(["serve", *arguments])
    assert stop.value.code == 2 and cause in capsys.readouterr().err


def test_another_address_takes_any_host_but_only_its_key(fake_engine):
    async def statuses(app):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://example.test") as client:
            keys = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Bearer {KEY}"}]
            answers = [await client.post("/v1/read", headers=key, **form(file=scan())) for key in keys]
            return [answer.status_code for answer in [*answers, await client.get("/healthz")]]

    with closing(Jobs(Config(host="0.0.0.0", api_key=KEY))) as jobs:
        assert asyncio.run(statuses(create_app(jobs))) == [401, 401, 200, 200]


def test_a_port_in_use_and_a_wrong_model_stop_the_start(capsys, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["--port", str(taken.getsockname()[1])], "already in use"),
            (["--port", "0", "-j", "1", "--model", str(tmp_path)], tmp_path.name),
        ]:
            with pytest.raises(SystemExit) as stop:
                main(["serve", *arguments])
            assert stop.value.code == 1 and cause in capsys.readouterr().err


def test_an_oversized_upload_is_refused_before_it_is_read():
    with serving(max_upload=10**6) as client:
        with connection(client, {"Content-Length": 10**10}) as line:
            assert line.recv(12) == b"HTTP/1.1 413"
        endless = part(bytes(10**6))[:-9]
        with connection(client, {"Transfer-Encoding": "chunked"}, b"%x\r\n%b\r\n" % (len(endless), endless)) as line:
            assert line.recv(12) == b"HTTP/1.1 413"
        assert "limit of 1 MB" in refusal(post(client, file=bytes(2 * 10**6)))[1]


def test_a_full_queue_says_when_to_try_again():
    with serving(queue=1) as client:
        with sending(client, scan(HANGS)):
            wait_for_requests(client, 1)
            answer = post(client, file=scan())
            assert (answer.status_code, answer.headers["retry-after"]) == (503, "2")
        wait_for_requests(client, 0)
        assert post(client, file=scan()).status_code == 200


def test_a_client_that_stalls_loses_its_place():
    with serving(patience=0.2) as client, connection(client, {"Content-Length": 100}) as line:
        assert line.recv(12) == b"HTTP/1.1 408"
        wait_for_requests(client, 0)


@pytest.mark.parametrize("path", ["read", "read/stream"])
def test_hanging_up_stops_the_work_and_removes_the_upload(path, engine_log, temporary):
    with serving() as client:
        with sending(client, scan(10, HANGS, 20), path):
            worker = engine_log.wait_for(HANGS)
            assert any(temporary.iterdir())
        wait_for_requests(client, 0)
        assert has_ended(worker) and engine_log.take_widths() == [10, HANGS] and not any(temporary.iterdir())


def test_a_worker_is_kept_until_it_hangs_or_crashes_and_is_then_replaced(engine_log, temporary):
    with serving(timeout=2) as client:
        assert post(client, file=scan(10)).is_success and post(client, file=scan(20)).is_success
        assert engine_log.wait_for(10) == engine_log.wait_for(20)
        assert "took over 2 s" in refusal(post(client, file=scan(HANGS), timeout=1000))[1]
        assert has_ended(engine_log.wait_for(HANGS))
        status, detail = refusal(post(client, file=scan(CRASHES)))
        assert status == 422 and "crashed the worker" in detail
        assert post(client, file=scan(30)).is_success
        wait_for_requests(client, 0)
        assert not any(temporary.iterdir())


def test_clients_at_once_each_get_their_own_answer():
    def answer(width):
        response = post(client, file=scan(width, width) if width % 10 else b"junk")
        return response.status_code if response.is_error else [page["width"] for page in response.json()["pages"]]

    with serving(jobs=2) as client, ThreadPoolExecutor(16) as clients:
        widths = range(100, 140)
        assert list(clients.map(answer, widths)) == [[width] * 2 if width % 10 else 422 for width in widths]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_stopped_server_leaves_nothing_and_has_logged_nothing(name, code, engine_log, temporary):
    command, env = [*COMMAND, "serve", "--port", "0", "-j", "1"], os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = server.stdout.readline().split()[2]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                assert address.startswith("http://127.0.0.1:") and post(client, file=scan()).is_success
                with connection(client, {"Content-Length": 6}, b"secret") as line:
                    assert line.recv(12) == b"HTTP/1.1 400"
                with sending(client, scan(HANGS)) as line:
                    worker = engine_log.wait_for(HANGS)
                    server.send_signal(getattr(signal, name))
                    assert line.recv(12) == b"HTTP/1.1 503"
            assert (server.communicate(timeout=60)[0].strip(), server.returncode) == ("", code)
        finally:
            server.kill()
    assert wait_until(lambda: has_ended(worker)) and not any(temporary.iterdir())


def test_neither_the_help_nor_a_worker_imports_the_web_framework():
    code = "import sys, inkstyle.cli, inkstyle.service.exporting; sys.exit('starlette' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
