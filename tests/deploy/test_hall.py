"""deploy/hall.sh on a scratch folder, with stand-ins for systemd, and its broker for real."""

import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from pi_app.hall.mosquitto import Mosquitto
from pi_app.mqtt.connection import BrokerConnection
from pi_app.settings import Broker
from tests.brokers import need_mosquitto
from tests.tables import eventually

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "deploy/hall.sh"
STAND_INS = 'systemctl() { :; }; chown() { :; }; dicewatch() { :; }; . "$0"'


def run(root, step):
    need_mosquitto()
    command = ["bash", "-c", STAND_INS, SCRIPT, step]
    environment = {"PATH": "/usr/bin:/bin", "DICEWATCH_ROOT": root}
    return subprocess.check_output(command, env=environment, text=True)


def printed_broker(root):
    return Broker.parse(re.search(r'url = "(.*)"', run(root, "show"))[1])


def gets_in(url):
    with closing(BrokerConnection(Broker.parse(url), "test", ["a"], print, lambda: None)) as link:
        link.open()
        eventually(lambda: link.connected or link.problem)
        return link.connected


def test_the_installed_broker_takes_the_printed_password_and_no_other(tmp_path):
    run(tmp_path, "add")
    password = printed_broker(tmp_path).password
    settings = (tmp_path / "etc/mosquitto/conf.d/dicewatch.conf").read_text()
    with closing(Mosquitto(tmp_path, settings.replace("listener 1883\n", ""))) as mosquitto:
        logins = [f"dicewatch:{password}@", "dicewatch:wrong@", ""]
        tried = [gets_in(mosquitto.url.replace("//", f"//{login}")) for login in logins]
    assert tried == [True, False, False]


def test_the_password_is_private_and_outlives_upgrades_and_removal(tmp_path):
    run(tmp_path, "add")
    password = printed_broker(tmp_path).password
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    (holder,) = [file for file in files if password in file.read_text()]
    assert len(password) == 20 and holder.stat().st_mode & 0o077 == 0
    run(tmp_path, "remove")
    assert not (tmp_path / "etc/mosquitto/conf.d/dicewatch.conf").exists()
    run(tmp_path, "add")
    assert printed_broker(tmp_path).password == password
