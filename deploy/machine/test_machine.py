"""The appliance on a whole virtual machine. After `upgrade`, each stage can run by itself."""

import json
import random
import threading
import time
from contextlib import suppress
from http.client import HTTPException

import cv2
import numpy as np

from deploy.machine.guest import MACHINE, Guest, eventually, overlay

BOARD = "/source/deploy/machine/board"
HAZARD = {"game": "hazard", "players": ["Ann", "Bob"]}
POWER_CUTS = 20
KEPT = "cat /etc/dicewatch/{settings.toml,hotspot.json}; dicewatch code | grep -F code="
INSTALL = "PIP_NO_INDEX=1 PIP_FIND_LINKS=/source/wheels PIP_COMPILE=0 /source/deploy/install.sh"


def main_pid(guest):
    return guest.run("systemctl show --property MainPID --value dicewatch")


def log(guest, unit="dicewatch"):
    return guest.run(f"journalctl --boot --unit {unit} --output cat")


def watching(guest):
    camera = guest.camera()
    return camera and not camera["problem"] and guest.fetch("/api/picture.jpg")[0] == 200


def picture(guest):
    return cv2.imdecode(np.frombuffer(guest.fetch("/api/picture.jpg")[1], np.uint8), 1)


def game_of(state):
    return {key: state[key] for key in ("game", "players", "turn", "scores", "moves")}


def test_upgrade_from_the_released_version_in_mid_game():
    (MACHINE / "upgraded.qcow2").unlink(missing_ok=True)
    guest = Guest(overlay(MACHINE / "released.img", "upgrading.qcow2"))
    try:
        guest.switch_on()
        # So that it does not look for picamera2 every 2 s, which is slow under emulation.
        guest.run("""sed -i 's/^source = .*/source = "usb:0"/' /etc/dicewatch/settings.toml""")
        guest.run("systemctl restart dicewatch")
        guest.ask("/api/game", HAZARD)
        for move in ("3 4", "1 1", "2 2"):  # Ann wins and loses, and Bob's chance is four
            before = guest.ask("/api/move", {"move": move})
        kept, old = guest.run(KEPT), guest.run("readlink /opt/dicewatch/current")

        print(guest.run(INSTALL))

        assert guest.run("echo /opt/dicewatch/venv-*") != old
        assert guest.run(KEPT) == kept
        assert game_of(guest.ask("/api/state")) == game_of(before)
        assert guest.ask("/api/move", {"move": "1 3"})["scores"] == {"Ann": 1, "Bob": 1}
        assert guest.run("systemctl is-system-running") == "running"
        guest.run("sync")
    finally:
        guest.pull_the_plug()
    guest.disk.rename(MACHINE / "upgraded.qcow2")


def test_v4l2_camera_is_found_read_removed_and_found_again(guest):
    assert "No camera" in eventually(lambda: guest.camera().get("problem"))
    guest.run("modprobe vivid node_types=0x1 num_inputs=1 input_types=0; udevadm settle")
    eventually(lambda: watching(guest))
    bars = picture(guest)[-100].reshape(8, -1, 3)[:, 50] > 100
    colours = ["".join("bgr"[each] for each in np.flatnonzero(bar)) for bar in bars]
    assert colours == ["bgr", "gr", "bg", "g", "br", "r", "b", ""]
    (found,) = guest.ask("/api/cameras")["cameras"][1:-1]
    assert found["name"] == "vivid"
    assert guest.ask("/api/camera", found) == {"chosen": found["source"]}
    eventually(lambda: watching(guest) and guest.camera()["name"] == "vivid")

    pid, driver = main_pid(guest), "/sys/bus/platform/drivers/vivid"
    guest.run(f"echo vivid.0 >{driver}/unbind")
    eventually(lambda: guest.camera()["problem"])
    guest.ask("/api/game", HAZARD)
    assert guest.ask("/api/move", {"move": "3 4"})["scores"]["Ann"] == 1
    guest.run(f"echo vivid.0 >{driver}/bind")
    eventually(lambda: watching(guest))
    assert main_pid(guest) == pid
    guest.run(f"echo vivid.0 >{driver}/unbind; rm /var/lib/dicewatch/camera.json")
    print(log(guest))


def test_picamera2_delivers_dice(guest):
    extra = "/run/systemd/system/dicewatch.service.d/board.conf"
    guest.run(f"""
        install -D {BOARD}/virtual.yaml /usr/share/libcamera/pipeline/virtual/virtual.yaml
        mkdir -p $(dirname {extra})
        printf '[Service]\\nEnvironment=PYTHONPATH={BOARD}\\n' >{extra}
        systemctl daemon-reload; systemctl restart dicewatch""")
    assert {"source": "pi", "name": "Pi camera"} in guest.ask("/api/cameras")["cameras"]
    guest.ask("/api/camera", {"source": "pi"})
    eventually(lambda: watching(guest))
    blue, _, red = picture(guest)[130:195, 280:340].mean((0, 1))
    assert red > 1.5 * blue, "the d12 is red"

    # This stops the service, which must let the camera go, and starts it again.
    print(found := guest.run(f"PYTHONPATH={BOARD} dicewatch doctor --silent || true"))
    assert "Pi camera: 640×480" in found and "Read 2 10 5 6 in" in found
    eventually(lambda: watching(guest))
    assert guest.camera()["name"] == "Pi camera"
    print(said := log(guest))
    assert "Failed with result" not in said
    guest.run(f"""
        rm {extra} /var/lib/dicewatch/camera.json
        systemctl daemon-reload; systemctl restart dicewatch""")


def radio(guest):
    return guest.run("nmcli --get-values GENERAL.CONNECTION device show wlan0")


def add_radios(guest):
    """The table has the first. A phone and a router each have one, in a network of their own."""
    guest.run("""
        [ ! -e /run/netns/phone ] || exit 0
        modprobe mac80211_hwsim radios=3; udevadm settle
        ip netns add phone; iw phy phy1 set netns name phone
        ip netns add router; iw phy phy2 set netns name router""")


def test_hotspot_rises_and_a_second_radio_opens_the_page(guest):
    ours = json.loads(guest.run("cat /etc/dicewatch/hotspot.json"))
    add_radios(guest)
    eventually(lambda: "until Wi-Fi has a country" in log(guest, "dicewatch-hotspot"))
    assert radio(guest) == ""

    guest.run("nmcli radio wifi off; iw reg set GB; sleep 45")
    assert guest.run("nmcli radio wifi") == "disabled"

    guest.run("nmcli radio wifi on")
    eventually(lambda: radio(guest) == "dicewatch-hotspot")
    guest.run(f"""
        wpa_passphrase {ours["name"]} {ours["password"]} >/run/phone.conf
        ip netns exec phone wpa_supplicant -B -i wlan1 -c /run/phone.conf -C /run/phone
        ip netns exec phone udhcpc -i wlan1 -n -q -t 30 -s {BOARD}/lease.sh""")
    curl = "ip netns exec phone curl -sSL -b /dev/null -w '\\n%{http_code}'"
    site = f"http://{ours['address']}:8000"
    assert guest.run(f"{curl} {site}/").endswith("\n401")
    page = guest.run(f"{curl} {site}/?code={guest.code}")
    assert page.endswith("\n200") and 'data-role="owner"' in page
    assert ours["name"] in guest.run(f"{curl} {site}/card?code={guest.code}")
    assert guest.run(f"{curl} --insecure https://{ours['address']}:8443/camera").endswith("\n401")
    guest.run("ip netns exec phone wpa_cli -p /run/phone terminate")
    print(log(guest, "dicewatch-hotspot"))


def test_router_is_rejoined_within_a_minute_of_its_return(guest):
    add_radios(guest)
    guest.run("""
        iw reg set GB
        nmcli connection add type wifi con-name Venue ssid 'Café Venue' ifname wlan0 \\
            wifi-sec.key-mgmt wpa-psk wifi-sec.psk open-sesame ipv4.addresses 192.168.7.2/24 \\
            ipv4.method manual""")
    eventually(lambda: radio(guest) == "dicewatch-hotspot")
    guest.run("sleep 40")
    assert radio(guest) == "dicewatch-hotspot", "it stays up while no known network is in reach"
    guest.run("""
        wpa_passphrase 'Café Venue' open-sesame |
            sed 's/^}/mode=2\\nfrequency=2437\\nkey_mgmt=WPA-PSK\\nproto=RSN\\n}/' >/run/router.conf
        ip netns exec router wpa_supplicant -B -i wlan2 -c /run/router.conf""")
    joined = "nmcli --get-values GENERAL.STATE connection show Venue | grep -qx activated"
    seconds = guest.run(f"until {joined} || ((SECONDS > 99)); do sleep 1; done; echo $SECONDS")
    print(log(guest, "dicewatch-hotspot"), f"Rejoined after {seconds} s.")
    assert int(seconds) <= 60


def test_hall_is_installed_and_silences_and_counts_its_table(guest):
    def hall(path, body=None):
        data = "" if body is None else f"--data '{json.dumps(body)}'"
        curl = "curl --silent --retry 30 --retry-delay 2 --retry-connrefused"
        return json.loads(guest.run(f"{curl} {data} 127.0.0.1:8100{path}"))

    url = guest.run(f"{INSTALL} --hall").splitlines()[-1].replace("dicepi.local", "localhost")
    guest.run(f"""
        sed -i '/^\\[mqtt\\]/,/^url/s|^url.*|{url}|' /etc/dicewatch/settings.toml
        systemctl restart dicewatch""")
    guest.ask("/api/game", HAZARD | {"options": {"first-to": 1}})
    guest.ask("/api/move", {"move": "3 4"})
    assert eventually(lambda: hall("/api/results")["standings"])[0]["player"] == "Ann"
    hall("/api/silent", {"silent": True})
    eventually(lambda: guest.ask("/api/state")["silenced_by"])

    guest.run("sync")
    guest.pull_the_plug()
    guest.switch_on()
    assert guest.ask("/api/state")["silenced_by"]
    eventually(lambda: [table["online"] for table in hall("/api/tables")["tables"]] == [True])
    assert [row["games"] for row in hall("/api/results")["standings"]] == [1, 1]
    assert "Traceback" not in log(guest) + log(guest, "dicewatch-hall")
    guest.run("""
        /source/deploy/hall.sh remove
        sed -i 's/^url = .*/url = "none"/' /etc/dicewatch/settings.toml
        systemctl restart dicewatch""")


def test_watchdog_restarts_a_frozen_service(guest):
    guest.ask("/api/game", HAZARD)
    before, pid = guest.ask("/api/move", {"move": "3 4"}), main_pid(guest)
    guest.run("sleep 35")
    assert main_pid(guest) == pid, "a service that is well, with no camera, is left alone"
    guest.run(f"kill -STOP {pid}")
    eventually(lambda: main_pid(guest) not in (pid, "0") and guest.camera())
    assert "Watchdog timeout" in log(guest)
    assert game_of(guest.ask("/api/state")) == game_of(before)


def test_log_outlasts_the_plug_and_reaches_the_report(guest):
    mark = f"dicewatch[{main_pid(guest)}]: dicewatch is at"
    guest.run("sleep 20")  # it goes to the disk every 15 s
    guest.pull_the_plug()
    guest.switch_on(lean=True)
    print(guest.run("cd /tmp; dicewatch doctor --silent --report || true"))
    eventually(guest.camera)  # doctor paused the service
    assert mark in guest.run(
        "cd /tmp; python3 -m zipfile -e dicewatch-report.zip .; cat report.txt"
    )


def test_shutdown_from_the_page(guest):
    guest.ask("/api/shutdown", {})
    eventually(lambda: not guest.is_on)
    assert "reboot: Power down" in (MACHINE / "console.log").read_text(errors="replace")


def test_power_cuts_lose_no_announced_move(machine):
    luck, announced, unsaved_lost = random.Random(21), [], 0

    def play():
        with suppress(OSError, HTTPException):
            while True:
                move = f"{luck.randint(1, 6)} {luck.randint(1, 6)}"
                sent.append(move)
                machine.ask("/api/move", {"move": move})
                announced.append(move)

    if not machine.is_on:
        machine.switch_on(lean=True)
    machine.ask("/api/game", HAZARD)
    for cut in range(POWER_CUTS):
        machine.run(f"echo unsaved >/root/control-{cut}")
        sent, enough = [], len(announced) + luck.randint(3, 12)
        player = threading.Thread(target=play)
        player.start()
        while len(announced) < enough:
            assert player.is_alive()
            time.sleep(0.01)
        time.sleep(luck.uniform(0, 0.3))
        machine.pull_the_plug()
        player.join()

        machine.switch_on(lean=True)
        stored = machine.moves()
        # The move that was on its way may count too, though nobody heard that it did.
        assert stored in (announced, announced + sent[-1:]), f"after cut {cut + 1}"
        announced[:] = stored
        unsaved_lost += machine.run(f"cat /root/control-{cut} || true") != "unsaved"
        print(f"cut {cut + 1}: all {len(stored)} moves kept, {unsaved_lost} unsynced files lost")
    assert unsaved_lost, "a real cut loses what was not synced"
