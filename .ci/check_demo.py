"""Checks that an installed `dicewatch` runs the demo: usage `check_demo.py PATH-TO-DICEWATCH`."""

import json
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request

PATIENCE = 90  # seconds


def check(url: str) -> None:
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch(path: str, body: bytes | None = None) -> bytes:
        with browser.open(url.rstrip("/") + path, body, PATIENCE) as response:
            return response.read()

    assets = re.findall(r'"(/static/[^"]+)"', fetch("/").decode())
    if not assets or not all(map(fetch, assets)):
        sys.exit("The page's scripts and styles are missing.")
    while not fetch("/api/picture.jpg"):
        time.sleep(0.2)
    fetch("/api/demo/throw", b"{}")
    while not json.loads(fetch("/api/moves"))["moves"]:
        if json.loads(fetch("/api/state"))["question"]:
            break  # read and asked about, which also proves the whole chain
        time.sleep(0.2)


def main(dicewatch: str) -> None:
    flags = ["--source", "demo", "--host", "127.0.0.1", "--port", "0"]
    flags += ["--game", "beetle", "--players", "Ann,Bob"]
    with tempfile.TemporaryDirectory() as folder:
        command = [dicewatch, *flags, "--data-dir", folder]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            deadline = threading.Timer(PATIENCE, server.kill)  # which fails the next request
            deadline.start()
            try:
                address = re.search(r"http://\S+", server.stdout.readline())
                if address is None:
                    sys.exit("dicewatch did not print its address.")
                check(address[0])
            finally:
                deadline.cancel()
                server.terminate()
    print("The installed wheel runs the demo.")


if __name__ == "__main__":
    main(sys.argv[1])
