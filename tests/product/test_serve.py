"""`dicewatch serve` as its owner meets it: a process that starts, is killed, and starts again."""

import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress
from http.client import HTTPException

import pytest

from pi_app.app import open_table
from tests.tables import Client, eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def launch(tmp_path, pytestconfig):
    processes = []

    def launch(*flags):
        defaults = ["--source", "demo", "--host", "127.0.0.1", "--port", "0"]
        defaults += ["--data-dir", tmp_path / "data"]
        process = subprocess.Popen(
            [sys.executable, "-m", "pi_app", "serve", *defaults, *flags],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=pytestconfig.rootpath,
        )
        processes.append(process)
        return process

    yield launch
    for process in processes:
        process.kill()
        process.communicate()


def client_of(process):
    line = process.stdout.readline()
    assert "http://127.0.0.1:" in line, process.communicate()
    return Client(line.split()[-1])


def refusal(process):
    _, errors = process.communicate(timeout=60)
    assert len(errors.splitlines()) == 1, errors
    return process.returncode, errors


def test_after_kill_9_every_announced_move_is_there(launch):
    process = launch("--game", "hazard", "--players", "Ann", "--silent")
    client, announced = client_of(process), []

    def throw_for_ever():
        with suppress(OSError, HTTPException, ValueError):
            while True:
                announced.append(client.move("3 4")["scores"]["Ann"])

    thrower = threading.Thread(target=throw_for_ever)
    thrower.start()
    eventually(lambda: len(announced) > 40)
    assert client.get("/api/pins")["buzzer"]["pulses"] == 0
    process.kill()
    thrower.join()

    process = launch()
    assert client_of(process).get()["scores"]["Ann"] - announced[-1] in (0, 1)
    process.terminate()
    assert process.wait(timeout=30) == 0


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_a_disk_that_takes_no_more_gives_a_message_and_loses_nothing(launch):
    process = launch("--game", "hazard", "--players", "Ann")
    client = client_of(process)
    client.move("3 4")
    limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    status, answer = client.ask("/api/move", {"move": "3 4"})
    assert status == 507 and "Nothing was saved" in answer["error"]
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
    assert client.move("3 4")["scores"] == {"Ann": 2}


def test_a_busy_port(launch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, why = refusal(launch("--port", str(taken.getsockname()[1])))
    assert status == 1 and "choose another --port" in why


def test_a_data_folder_in_use(launch, tmp_path):
    with closing(open_table(tmp_path / "data")):
        status, why = refusal(launch())
    assert status == 1 and "Another dicewatch" in why


def test_a_source_that_is_not_there(launch, tmp_path):
    status, why = refusal(launch("--source", tmp_path / "lost.mp4"))
    assert status == 1 and "lost.mp4" in why


def test_a_game_without_players(launch):
    status, why = refusal(launch("--game", "hazard"))
    assert status == 2 and "--players" in why


def test_flags_override_the_settings_file(launch, tmp_path):
    (tmp_path / "own.toml").write_text("[lights]\nbrightness = 30\n[page]\nport = 1")
    client = client_of(launch("--settings", tmp_path / "own.toml"))
    assert client.get("/api/appliance")["brightness"] == 30


def test_a_fault_in_the_settings(launch, tmp_path):
    (tmp_path / "own.toml").write_text("[page]\nprot = 80")
    status, why = refusal(launch("--settings", tmp_path / "own.toml"))
    assert status == 1 and "Did you mean [page] port?" in why


def test_with_no_camera_the_service_plays_by_hand_feeds_the_watchdog_and_shuts_down(
    launch, tmp_path, monkeypatch
):
    name = f"dicewatch-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    monkeypatch.setenv("DICEWATCH_SHUTDOWN_REQUEST", str(tmp_path / "shutdown"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(60)
        process = launch("--service", "--source", "usb:99", "--game", "hazard", "--players", "Ann")
        client = client_of(process)
        assert systemd.recv(99) == b"READY=1"
        assert "No camera at usb:99" in eventually(lambda: client.get()["camera"]["problem"])
        eventually(lambda: client.get("/api/pins")["red"]["on"])
        assert client.move("3 4")["scores"] == {"Ann": 1}
        assert [systemd.recv(99) for _ in range(2)] == [b"WATCHDOG=1"] * 2
    assert client.ask("/api/shutdown", {})[0] == 200 and (tmp_path / "shutdown").exists()
    process.send_signal(signal.SIGHUP)
    assert "code" not in "".join(process.communicate(timeout=30)) and process.returncode == 0
