"""A Mosquitto of our own on loopback, for the demo, the tests and the benchmark."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

# Packages put it where an ordinary user's PATH does not look.
FOLDERS = ("/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin")
INSTALL = "Install it with `sudo apt install mosquitto` or `brew install mosquitto`."


class MosquittoError(Exception):
    """Mosquitto cannot be started. The message says what to do."""


def find_program() -> str | None:
    return shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), *FOLDERS]))


class Mosquitto:
    """Starts at once, on a free port, and can be closed and started again on the same one."""

    def __init__(self, folder: Path, settings: str = "allow_anonymous true") -> None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port: int = spare.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._file, self._log = folder / "mosquitto.conf", folder / "mosquitto.log"
        self._file.write_text(
            f"user {getpass.getuser()}\n"  # or under root it could not read its own folder
            f"set_tcp_nodelay true\nlistener {self.port} 127.0.0.1\n{settings}\n"
        )
        self.start()

    def start(self) -> None:
        program = find_program()
        if program is None:
            raise MosquittoError(f"Mosquitto is not installed. {INSTALL}")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen([program, "-c", self._file], stdout=log, stderr=log)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        raise MosquittoError(f"Mosquitto did not start: {self._log.read_text().strip()}")

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
