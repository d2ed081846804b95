"""deploy/hotspot.sh against stand-ins for nmcli, iw and sleep. No network is touched."""

import json
import subprocess
from pathlib import Path

import pytest

from pi_app.appliance import hotspot

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "deploy/hotspot.sh"
# Shell functions, which come before any real program. Each tick takes the next of the states.
STAND_INS = """
tick=0
sleep() { tick=$((tick + 1)); read -r now <&3; }
iw() {
    case "$*" in
    "reg get") printf 'global\\ncountry %s: DFS\\nphy#0\\ncountry 99: DFS\\n' "$COUNTRY" ;;
    *scan*) ((tick < ROUTER)) || printf '\\tSSID: %s\\n' Homely 'Caf\\xc3\\xa9' Home ;;
    *) [ "$PHONES" != unknown ] && printf "$PHONES" ;;
    esac
}
nmcli() {
    case "$*" in
    *"device status") printf '%s\\n' ethernet:eth0:connected:Wired "$now" wifi-p2p:p::  ;;
    *"connection show") printf '802-11-wireless:1:%s\\n' dicewatch-hotspot ${KNOWN:+Wi-Fi} ;;
    *"show uuid 1") echo "$KNOWN" ;;
    connection* | radio*) echo "$((tick * 10)) s: $2" >&2 ;;
    esac
}
exec 3<&0
. "$0"
"""
HOME, NOTHING = "wifi:wlan0:connected:Home", "wifi:wlan0:disconnected:"
JOINING = "wifi:wlan0:connecting (configuring):Home"
OURS = "wifi:wlan0:connected:dicewatch-hotspot"


def run(states, phones="", known="Home", country="GB", router=0):
    """The known network is on the air from the tick `router`."""
    return subprocess.run(
        ["bash", "-c", STAND_INS, SCRIPT],
        input="".join(f"{state}\n" for state in states),
        env={"PATH": "/usr/bin:/bin", "PHONES": phones, "KNOWN": known, "COUNTRY": country}
        | {"ROUTER": str(router)},
        capture_output=True,
        text=True,
        timeout=60,
    )


@pytest.mark.parametrize(
    ("states", "phones", "known", "done"),
    [
        ([HOME] * 10, "", "Home", []),
        ([NOTHING] * 3 + [OURS] * 3, "", "Away", ["30 s: up"]),
        ([NOTHING] * 4, "", "Home", ["30 s: up", "40 s: up"]),
        ([HOME, NOTHING, NOTHING, HOME, NOTHING, NOTHING], "", "Home", []),
        ([NOTHING] + [JOINING] * 6 + [HOME], "", "Home", []),
        ([JOINING] * 9, "", "Home", ["90 s: up"]),
        (["loopback:lo:connected:lo"] * 5, "", "", []),
        (["wifi:wlan0:unavailable:"] * 5 + [NOTHING] * 3, "", "", ["80 s: up"]),
        (["wifi:wlan0:unmanaged:"] * 5, "", "", []),
        ([OURS] * 100, "", "Hom", []),
        ([OURS, HOME, OURS], "", "Café", ["10 s: down", "30 s: down"]),
        ([OURS] * 100, "", "Home", ["10 s: down", "50 s: down", "210 s: down", "850 s: down"]),
        ([OURS] * 61, "Station 02:00:00:00:00:01", "Home", []),
        ([OURS] * 61, "unknown", "Home", []),
        ([OURS] * 61, "", "", []),
    ],
)
def test_the_hotspot_starts_only_when_needed_and_never_drops_a_phone(states, phones, known, done):
    assert run(states, phones, known).stderr.splitlines() == done


def test_after_a_power_cut_it_leaves_the_hotspot_as_soon_as_the_router_is_back():
    ran = run([NOTHING] * 3 + [OURS] * 9 + [JOINING, HOME], router=12)
    assert ran.stderr.splitlines() == ["30 s: up", "120 s: down"]


def test_with_no_country_there_is_no_hotspot_and_the_log_says_so_once():
    ran = run([NOTHING] * 10, country="00")
    assert ran.stderr == ""
    assert ran.stdout.count("--country GB") == 1


def test_the_installers_record_gives_a_qr_code_and_a_spoilt_one_a_warning(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(hotspot, "RECORD", tmp_path / "hotspot.json")
    assert hotspot.installed() is None and not caplog.text
    record = {"format": 1, "name": "dice;tray", "password": "abcd-efgh", "address": "10.42.0.1"}
    hotspot.RECORD.write_text(json.dumps(record))
    assert hotspot.installed().qr_text == r"WIFI:T:WPA;S:dice\;tray;P:abcd-efgh;;"
    hotspot.RECORD.write_text(json.dumps(record | {"format": 2}))
    assert hotspot.installed() is None and "Run the installer again" in caplog.text
