"""`dicewatch hall` and `dicewatch serve --mqtt`, as processes."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from pi_app.cli import cli
from tests.brokers import need_mosquitto
from tests.tables import Client, eventually

pytestmark = pytest.mark.slow


@contextmanager
def dicewatch(folder, *words):
    place = ["--host", "127.0.0.1", "--port", "0", "--data-dir", folder]
    command = [sys.executable, "-m", "pi_app", *words, *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, Client(process.stdout.readline().split()[-1])
        finally:
            process.terminate()


def test_a_table_that_is_frozen_or_killed_is_offline_within_ten_seconds(tmp_path, mosquitto):
    with (
        dicewatch(tmp_path, "hall", "--mqtt", mosquitto.url) as (_, hall),
        dicewatch(tmp_path, "--source", "demo", "--name", "Red", "--mqtt", mosquitto.url) as served,
    ):
        process, table = served

        def shows(online):
            tables = hall.get("/api/tables")["tables"]
            return [(each["name"], each["online"]) for each in tables] == [("Red", online)]

        eventually(lambda: shows(online=True))
        assert hall.get("/api/tables")["tables"][0]["state"]["address"] == table.url
        process.send_signal(signal.SIGSTOP)  # like a pulled plug, this closes no connection
        try:
            eventually(lambda: shows(online=False), seconds=10)
        finally:
            process.send_signal(signal.SIGCONT)
        eventually(lambda: shows(online=True))
        process.kill()
        eventually(lambda: shows(online=False), seconds=10)


def test_the_demo_plays_by_itself_and_keeps_nothing(tmp_path):
    need_mosquitto()
    with dicewatch(tmp_path, "hall", "--demo") as (process, hall):

        def moves():
            return [table["state"]["moves"] for table in hall.get("/api/tables")["tables"]]

        eventually(lambda: len(moves()) == 6 and sum(moves()) > 1)
    assert process.returncode == 0 and not list(tmp_path.iterdir())


def test_wrong_usage_is_explained_without_the_password(tmp_path):
    for flags, why in [([], "--mqtt URL"), (["--mqtt", "http://a:sesame@b"], "must start with")]:
        ran = CliRunner().invoke(cli, ["hall", "--data-dir", tmp_path, *flags])
        assert ran.exit_code == 2 and why in ran.output and "sesame" not in ran.output
