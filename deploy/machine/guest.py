"""The virtual machine: starting it, running commands in it, asking its page, pulling its plug."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

PROJECT = Path(__file__).parents[2]
MACHINE = Path(os.environ.get("MACHINE", PROJECT / "build/machine")).absolute()
PATIENCE = 1800  # seconds: under emulation, on a busy host, everything is slow
KERNEL_FLAGS = """root=/dev/vda rootfstype=ext4 rw console=ttyS0 quiet net.ifnames=0
    mitigations=off cryptomgr.notests init_on_alloc=0 systemd.mask=modprobe@drm.service """
# For twenty boots in a row: the service and what it needs, with no udev and no NetworkManager.
LEAN_FLAGS = """fstab=no systemd.wants=dicewatch.service systemd.mask=systemd-udevd.service
    systemd.mask=systemd-udev-trigger.service systemd.mask=systemd-udev-load-credentials.service
    systemd.run="/bin/sh -c 'qemu-ga -p /dev/vport*'" """


def eventually(condition, seconds=PATIENCE / 3):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(2)
    return result


def overlay(base, name):
    """A disk that begins as `base` and leaves it as it is."""
    kind = "raw" if base.suffix == ".img" else "qcow2"
    create = ["qemu-img", "create", "-q", "-f", "qcow2", "-F", kind, "-b", base, MACHINE / name]
    subprocess.run(create, check=True)
    return MACHINE / name


def pack_source():
    """The guest's /source: this working copy, and the wheels that it needs."""
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listed, cwd=PROJECT, text=True).split("\0")
    with tempfile.TemporaryDirectory(dir=MACHINE) as folder:
        for name in filter(lambda name: (PROJECT / name).is_file(), names):
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, Path(folder, name))
        shutil.copytree(MACHINE / "root/wheels", Path(folder, "wheels"), copy_function=os.link)
        (MACHINE / "source.img").unlink(missing_ok=True)
        make = ["mke2fs", "-q", "-t", "ext4", "-d", folder, MACHINE / "source.img", "1G"]
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL)


class Guest:
    def __init__(self, disk):
        self.disk, self.code, self._qemu = disk, None, None

    @property
    def is_on(self):
        return self._qemu is not None and self._qemu.poll() is None

    def switch_on(self, lean=False):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._agent, theirs = socket.socketpair()
        # With -icount, the guest's clock counts instructions: it is a 1 GHz machine however busy
        # the host is. With restrict=on it can reach nothing, and only its page can be reached.
        flags = f"""
            -machine q35 -accel tcg -icount shift=0 -cpu Nehalem -smp 1 -m 1024
            -nodefaults -display none -no-reboot -serial file:console.log
            -kernel kernel -initrd initrd
            -drive if=virtio,format=qcow2,file={self.disk.name}
            -drive if=virtio,format=raw,readonly=on,file=source.img
            -nic user,model=virtio,restrict=on,hostfwd=tcp:127.0.0.1:{self._port}-:8000
            -device virtio-rng -device virtio-serial -chardev socket,id=agent,fd={theirs.fileno()}
            -device virtserialport,chardev=agent,name=org.qemu.guest_agent.0"""
        kernel = " ".join((KERNEL_FLAGS + LEAN_FLAGS * lean).split())
        with theirs:
            self._qemu = subprocess.Popen(
                ["qemu-system-x86_64", *flags.split(), "-append", kernel],
                cwd=MACHINE,
                pass_fds=[theirs.fileno()],
            )
        self._agent.settimeout(PATIENCE)
        self._answers = self._agent.makefile("rb")
        if lean:
            self.run(
                "modprobe virtio_net; ip address add 10.0.2.15/24 dev eth0; ip link set eth0 up"
            )
        self.run("systemctl start dicewatch")  # it is starting already, and this waits for it
        if not lean:
            self.run("nm-online --quiet --timeout 120")
        self.code = json.loads(self.run("cat /var/lib/dicewatch/codes.json"))["owner"]

    def pull_the_plug(self):
        """Whatever the guest has not yet sent to its disk is lost."""
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()
            self._answers.close()
            self._agent.close()

    def run(self, script):
        """Run it as root, and give its output. It must succeed."""
        shell = {
            "path": "/bin/bash",
            "arg": [
                "-ec",
                f"exec 2>&1; PATH+=:/usr/local/bin:/usr/sbin; set -o pipefail; {script}",
            ],
        }
        pid = self._tell_agent("guest-exec", shell | {"capture-output": True})["pid"]
        deadline, pause = time.monotonic() + PATIENCE, 0.1
        while not (done := self._tell_agent("guest-exec-status", {"pid": pid}))["exited"]:
            assert time.monotonic() < deadline, f"{script} does not end"
            time.sleep(pause := min(2 * pause, 2))
        output = base64.b64decode(done.get("out-data", "")).decode(errors="replace")
        assert done.get("exitcode") == 0, f"{script} failed:\n{output}"
        return output.strip()

    def fetch(self, path, body=None):
        """As the owner's phone would. Gives the status and the content."""
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=300)) as connection:
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
            headers = {"Authorization": f"Bearer {self.code}"}
            connection.request(method, path, content, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def ask(self, path, body=None):
        status, content = self.fetch(path, body)
        assert status == 200, content
        return json.loads(content)

    def camera(self):
        """What the page says of the camera, or nothing while the service is away."""
        try:
            return self.ask("/api/state")["camera"]
        except (OSError, HTTPException):
            return {}

    def moves(self):
        """Those of the present game, oldest first."""
        found, query = [], ""
        while moves := self.ask(f"/api/moves?count=200{query}")["moves"]:
            found += [each["move"] for each in moves]
            query = f"&before={moves[-1]['number']}"
        return found[::-1]

    def _tell_agent(self, command, arguments):
        self._agent.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
        line = self._answers.readline()
        assert line, f"The machine is off. See {MACHINE / 'console.log'}."
        return json.loads(line)["return"]
